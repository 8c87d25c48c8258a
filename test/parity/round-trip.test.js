// A shop is recorded through the proxy, and its rewrites are held to that recording.

import { randomBytes, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { connect } from "@nats-io/transport-node";
import { expect, onTestFinished, test } from "vitest";
import { startRecorder } from "../../src/parity/record/recorder.js";
import { openRecording } from "../../src/parity/recording/reader.js";
import { startNatsServer } from "../../src/systems/nats.js";
import { need } from "../support/needs.js";
import { exchange, opened, recordingText, replayOn, serve } from "../support/parity.js";
import { project, tempFolder } from "../support/project.js";

const ANY_PORT = { host: "127.0.0.1", port: 0 };
const PASSWORD = "correct horse";
const rules = {
  masks: [
    { route: "POST /orders", path: "$.body.id", as: "id" },
    { path: "$..createdAt", as: "timestamp" },
  ],
};

/** `emit(step, order)` sends its events. */
function shop(firstId, emit) {
  const [token, session, orders] = [randomUUID(), randomBytes(18).toString("hex"), new Map()];
  return serve(async ({ method, url, headers, text }) => {
    const sent = text && JSON.parse(text);
    if (url === "/login")
      return sent.password === PASSWORD
        ? { body: { token }, headers: { "set-cookie": `sid=${session}; HttpOnly` } }
        : { status: 401 };
    if (headers.authorization !== `Bearer ${token}` || headers.cookie !== `sid=${session}`)
      return { status: 401 };
    if (url === "/orders") {
      const order = { id: firstId + orders.size, ...sent, createdAt: new Date().toISOString() };
      orders.set(String(order.id), order);
      await emit("created", order);
      return { status: 201, body: order, headers: { location: `http://${headers.host}/orders/${order.id}` } };
    }
    const order = orders.get(url.split("/")[2]);
    if (!order) return { status: 404 };
    if (method === "POST") await emit("paid", order);
    return {
      bytes: gzipSync(JSON.stringify(order)),
      headers: { "content-type": "application/json", "content-encoding": "gzip" },
    };
  });
}

async function recordShop(emit, options = {}) {
  const path = join(tempFolder(), "shop.jsonl");
  const { origin } = await shop(1, emit);
  const recorder = await startRecorder({
    target: { url: new URL(origin) },
    listen: ANY_PORT,
    out: { path, file: "shop.jsonl" },
    ...options,
  });
  const headers = { "content-type": "application/json" };
  const post = (url, body) =>
    fetch(recorder.origin + url, { method: "POST", headers, body: JSON.stringify(body) });
  const login = await post("/login", { password: PASSWORD });
  Object.assign(headers, {
    authorization: `Bearer ${(await login.json()).token}`,
    cookie: login.headers.get("set-cookie").split(";")[0],
  });
  const { id } = await (
    await post("/orders", { quantity: 1, callback: `${recorder.webhooks}/hooks` })
  ).json();
  await (await post(`/orders/${id}/pay`, {})).text();
  await (await fetch(`${recorder.origin}/orders/${id}`, { headers })).text();
  await recorder.stop();
  for (const secret of [PASSWORD, headers.authorization.slice(7), headers.cookie.slice(4)])
    expect(readFileSync(path, "utf8")).not.toContain(secret);
  return openRecording(path, "shop.jsonl");
}

const env = { LACKMUS_SECRET_PASSWORD: PASSWORD };
const WAITS = { waitMs: 400, settleMs: 20 };
const hook = (step, { id, callback }, more) =>
  fetch(`${callback}/${step}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ orderId: id, ...more }),
  });

test("a rewrite with its own tokens, cookies, ids and clock is green", async () => {
  const recording = await recordShop(() => {});
  expect(await replayOn(await shop(501, () => {}), recording, { rules, env })).toMatchObject({
    found: [],
    verdict: "green",
    unusedMasks: [],
  });
});

test.for([
  ["the same", hook, []],
  [
    "none for a payment",
    (step, order) => step === "created" && hook(step, order),
    ["POST /orders/:id/pay $.events[*]"],
  ],
  [
    "a field more",
    (step, order) => hook(step, order, { secret: true }),
    ["POST /orders $.events[*].body.secret", "POST /orders/:id/pay $.events[*].body.secret"],
  ],
  [
    "both at the first request",
    (step, order) => step === "created" && hook(step, order).then(() => hook("paid", order)),
    ["POST /orders $.events[*]", "POST /orders/:id/pay $.events[*]"],
  ],
])("webhooks go to the replay, not to the recorded receiver: %s", async ([_, emit, found]) => {
  const recording = await recordShop(hook, { webhooks: ANY_PORT, settleMs: 0 });
  const result = await replayOn(await shop(501, emit), recording, {
    rules,
    env,
    ...WAITS,
    harness: { webhook: ANY_PORT },
  });
  expect(result.found).toEqual(found);
});

test("NATS messages are compared in their order, with the new ids in their subjects", async (context) => {
  need(context, "nats");
  const server = await startNatsServer();
  const connection = await connect({ servers: server.url });
  onTestFinished(() => connection.close().then(server.stop));
  const publishing =
    (stepsFor) =>
    (step, { id }) => {
      for (const each of stepsFor(step)) connection.publish(`orders.${id}.${each}`, JSON.stringify({ id }));
      return connection.flush();
    };
  const both = (step) => [step, "changed"];
  const recording = await recordShop(publishing(both), { nats: { url: server.url, subjects: ["orders.>"] } });
  const check = async (stepsFor) =>
    (
      await replayOn(await shop(501, publishing(stepsFor)), recording, {
        rules,
        env,
        ...WAITS,
        harness: { nats: server.url },
      })
    ).found;
  expect(await check(both)).toEqual([]);
  expect(await check((step) => both(step).reverse())).toEqual([
    "POST /orders $.events[*].subject",
    "POST /orders/:id/pay $.events[*].subject",
  ]);
  await expect(replayOn(await shop(1), recording, { env })).rejects.toThrow("Give --nats URL");
});

test("an event is awaited after the answer, and one after the last request differs", async () => {
  const sent = { body: { callback: "http://127.0.0.1:2" } };
  const system = await serve(({ text }) => {
    setTimeout(() => fetch(`${JSON.parse(text).callback}/late`).catch(() => {}), 30);
    return {};
  });
  const event = { event: { method: "GET", url: "/late", headers: {}, status: 200 } };
  const check = (...events) =>
    replayOn(
      system,
      opened(recordingText([exchange("POST /a", {}, sent), ...events], { webhooks: sent.body.callback })),
      {
        waitMs: 1000,
        harness: { webhook: ANY_PORT },
      },
    );
  expect((await check(event)).verdict).toBe("green");
  expect(await check()).toMatchObject({
    verdict: "red",
    exchanges: 1,
    differing: 1,
    found: ["POST /a $.events[*]"],
  });
});

test("a started system gets a NATS server and a webhook URL of its own", async (context) => {
  need(context, "nats");
  const { root } = project({
    "server.cjs": `
      const { hostname, port } = new URL(process.env.NATS_URL);
      const nats = require("node:net").connect(port, hostname).resume();
      nats.write('CONNECT {"verbose":false}\\r\\n');
      require("node:http").createServer(async (request, response) => {
        if (request.method === "POST") nats.write("PUB made 1\\r\\n7\\r\\n");
        response.end(request.method === "POST" ? String((await fetch(process.env.WEBHOOK_URL + "/made")).status) : "");
      }).listen(process.env.PORT, "127.0.0.1");`,
  });
  const lines = [
    exchange("POST /a", { bytes: "503" }),
    { event: { method: "GET", url: "/made", headers: {}, status: 503 } },
    exchange("GET /b"),
    { event: { subject: "made", headers: {}, body: { json: 7 } }, back: 1 },
  ];
  const recording = opened(recordingText(lines, { webhooks: "http://127.0.0.1:2", subjects: [">"] }));
  expect(
    await replayOn({}, recording, { ...WAITS, harness: { root, start: "node server.cjs" } }),
  ).toMatchObject({ found: [], verdict: "green" });
});
