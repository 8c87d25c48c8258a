import { once } from "node:events";
import { createServer } from "node:http";
import { connect, headers } from "@nats-io/transport-node";
import { describe, expect, onTestFinished, test } from "vitest";
import { listenForCalls } from "../../src/parity/events/calls.js";
import { listenToNats } from "../../src/parity/events/nats.js";
import { Forwarder } from "../../src/parity/record/forwarder.js";
import { MAX_BODY_BYTES } from "../../src/parity/recording/format.js";
import { startNatsServer } from "../../src/systems/nats.js";
import { freePort, listenOnLoopback } from "../../src/systems/ports.js";
import { need } from "../support/needs.js";
import { project } from "../support/project.js";
import { dial, message } from "../support/wire.js";

describe("webhooks", () => {
  async function tapWith({ forward, answer = new Forwarder(forward, () => {}).answer }) {
    const events = [];
    const tap = await listenForCalls({ host: "127.0.0.1", port: 0 }, answer, (e) => events.push(e));
    onTestFinished(() => tap.close());
    const post = (path, body) =>
      fetch(tap.origin + path, { method: "POST", body, headers: { "X-Sig": "s" } });
    return { tap, events, post };
  }

  async function receiver(handle) {
    const server = createServer(handle);
    onTestFinished(() => server.close().closeAllConnections());
    return { server, forward: new URL(`http://127.0.0.1:${await listenOnLoopback(server)}/in/`) };
  }

  test("one is heard before its sender has the answer", async () => {
    const { events, post } = await tapWith({
      answer: async ({ url }) => ({ status: url === "/gone" ? 410 : 200 }),
    });
    expect((await post("/hook?a=1", Buffer.of(255, 0))).status).toBe(200);
    expect(events).toMatchObject([
      { method: "POST", url: "/hook?a=1", status: 200, headers: { "x-sig": "s" }, body: Buffer.of(255, 0) },
    ]);
    expect((await post("/gone", "")).status).toBe(410);
  });

  test("one is handed on, and the receiver's answer comes back", async () => {
    const { forward } = await receiver(async (request, response) => {
      const body = (await request.toArray()).join("");
      response
        .writeHead(202)
        .end(`${request.headers.host}${request.url} ${request.headers["x-sig"]} ${body}`);
    });
    const { events, post } = await tapWith({ forward });
    expect(await (await post("/hook", "paid")).text()).toBe(`${forward.host}/in/hook s paid`);
    expect(events).toMatchObject([{ url: "/hook", status: 202, body: Buffer.from("paid") }]);
  });

  test("one is heard though its receiver is down, and a huge body is cut", async () => {
    const { events, post } = await tapWith({ forward: new URL(`http://127.0.0.1:${await freePort()}`) });
    expect((await post("/hook", Buffer.alloc(MAX_BODY_BYTES + 200_000))).status).toBe(502);
    expect(events.map(({ status, body }) => [status, body.length])).toEqual([[502, MAX_BODY_BYTES + 1]]);
  });

  test("one is heard whole though its receiver breaks off in the body", async () => {
    const { server, forward } = await receiver();
    const { tap, events } = await tapWith({ forward });
    const sender = dial(tap.origin);
    sender.send(message("POST / HTTP/1.0", ["Content-Length: 4"], "pa"));
    const [{ socket }] = await once(server, "request");
    await once(socket.on("error", () => {}).end(), "end");
    sender.send("id");
    await sender.read();
    expect(events).toMatchObject([{ status: 502, body: Buffer.from("paid") }]);
  });

  test("one whose receiver never answers is heard at the close", async () => {
    const { server, forward } = await receiver();
    const { tap, events, post } = await tapWith({ forward });
    post("/hook", "paid").catch(() => {});
    await (await once(server, "request"))[0].toArray();
    await tap.close();
    expect(events).toMatchObject([{ status: 502, body: Buffer.from("paid") }]);
  });
});

describe("NATS", () => {
  async function serverFor(context, args) {
    need(context, "nats");
    const server = await startNatsServer(args);
    onTestFinished(server.stop);
    return server;
  }

  test("each message comes once and in order; inboxes and system subjects only by name", async (context) => {
    const { url, stop } = await serverFor(context);
    const events = [];
    const subjects = ["orders.*", ">", "*.paid", "$KV.stock.>", ">"];
    const tap = await listenToNats({ url, subjects }, (event) => events.push(event));
    const system = await connect({ servers: url });
    const trace = headers();
    trace.append("Trace", "é");
    trace.append("Trace", "b");
    system.publish("orders.paid", Buffer.of(255), { headers: trace });
    for (const subject of ["_INBOX.paid", "$JS.x", "$KV.stock.1", "orders.a.b", "orders"])
      system.publish(subject);
    await system.drain();
    await tap.flush();
    expect(events.map(({ subject }) => subject)).toEqual([
      "orders.paid",
      "$KV.stock.1",
      "orders.a.b",
      "orders",
    ]);
    expect(events[0]).toMatchObject({ headers: { trace: ["\xc3\xa9", "b"] }, body: Buffer.of(255) });

    await stop();
    await expect(tap.flush()).rejects.toThrow("may be missing: the connection was lost");
    await tap.close();
  });

  test("credentials come from the URL and are never shown; a forbidden subject is an error", async (context) => {
    const user = '{ user: ada, password: "p@ss", permissions: { subscribe: "orders.>" } }';
    const files = project({ "nats.conf": `authorization { users: [${user}] }` });
    const { url } = await serverFor(context, ["--config", files.path("nats.conf")]);
    const listen = (login, subject) =>
      listenToNats({ url: url.replace("//", `//${login}@`), subjects: [subject] }, () => {});
    await (await listen("ada:p%40ss", "orders.>")).close();
    await expect(listen("ada:p%40ss", "users.>")).rejects.toThrow("Permissions Violation");
    for (const login of ["ada:hunter2", "ada:hunter2/"]) {
      const { message } = await listen(login, ">").catch((error) => error);
      expect(message).toMatch(/Authorization Violation|URL is not valid/);
      expect(message).not.toContain("hunter2");
    }
  });

  test.for(["", "a..b", "a b", ">.a", "a*"])("%j is not a subject", async (subject) => {
    const url = `127.0.0.1:${await freePort()}`;
    await expect(listenToNats({ url, subjects: [subject] }, () => {})).rejects.toThrow(
      "is not a NATS subject",
    );
  });
});
