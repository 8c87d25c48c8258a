import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connect, headers } from "@nats-io/transport-node";
import { beforeEach, describe, expect, test } from "vitest";
import { dataFolder, httpService, nats, redis } from "../../src/index.js";
import { replyAt, sendToRedis } from "../../src/systems/dependencies/redis-protocol.js";
import { TAKE_PROBLEM } from "../../src/systems/system.js";
import { need } from "../support/needs.js";
import { project } from "../support/project.js";
import { fixtureCommand, started, startedOnce } from "../support/systems.js";

test("a reply of Redis is read only when all of it has arrived", () => {
  const bytes = Buffer.from("*5\r\n+OK\r\n:-7\r\n$-1\r\n*1\r\n$4\r\na\r\nb\r\n-ERR no\r\n");
  for (let end = 0; end < bytes.length; end++) expect(replyAt(bytes.subarray(0, end), 0)).toBeUndefined();
  expect(replyAt(bytes, 0)).toEqual({
    reply: [Buffer.from("OK"), -7, null, [Buffer.from("a\r\nb")], new Error("ERR no")],
    end: bytes.length,
  });
});

describe("redis()", () => {
  const system = redis();
  const running = startedOnce(system);
  let cache;
  beforeEach(async (context) => {
    need(context, "redis");
    cache = (await running()).handle;
    await system.reset(cache);
  });
  const send = (...commands) =>
    sendToRedis(
      Number(new URL(cache.url).port),
      commands.map((each) => each.split(" ")),
    );

  test("sends commands, and a reset empties it", async () => {
    const [long, bytes] = ["é".repeat(200_000), Buffer.from([255, 0])];
    expect(await cache.command("RPUSH", "list", long, 2, bytes)).toBe(3);
    expect(await cache.command("LRANGE", "list", 0, -1)).toEqual([long, "2", bytes]);
    await expect(cache.command("GET", "list")).rejects.toThrow("WRONGTYPE");
    await expect(cache.command(["GET", "list"])).rejects.toThrow("takes strings");
    await system.reset(cache);
    expect(await cache.command("GET", "list")).toBeNull();
  });

  test("a checkpoint keeps every database, lifetimes, and a worker that waits on a stream", async () => {
    await send(
      "SET kept 1",
      "SET brief 1 EX 1000",
      "XGROUP CREATE jobs workers $ MKSTREAM",
      "SELECT 3",
      "SET far 1",
    );
    const restore = await system.checkpoint(cache);
    const job = send("XREADGROUP GROUP workers me BLOCK 0 STREAMS jobs >");
    await expect.poll(() => cache.command("INFO", "clients"), { interval: 1 }).toContain("blocked_clients:1");
    await send("INCR kept", "DEL brief", "SET new 1", "SELECT 3", "DEL far");
    expect(await restore()).toBe(true);
    expect((await send("MGET kept brief new", "TTL kept", "SELECT 3", "GET far")).map(String)).toEqual([
      "1,1,",
      "-1",
      "OK",
      "1",
    ]);
    expect(await cache.command("TTL", "brief")).toBeGreaterThan(0);
    await send("XADD jobs 1-1 name sweep");
    expect(String(await job)).toBe("jobs,1-1,name,sweep");
  });

  test("a server that has gone is a problem of the run", async () => {
    const { handle } = await started(system);
    expect(system[TAKE_PROBLEM](handle)).toBeUndefined();
    await handle.command("SHUTDOWN").catch(() => {});
    await expect
      .poll(() => system[TAKE_PROBLEM](handle)?.message)
      .toContain("redis-server exited with code 0");
  });
});

describe("nats()", () => {
  const system = nats({ subjects: ["orders.>", "*.paid"] });
  const running = startedOnce(system);
  let bus;
  let client;
  beforeEach(async (context) => {
    need(context, "nats");
    bus = (await running()).handle;
    await system.reset(bus);
    client = await connect({ servers: bus.url, reconnect: false });
    return () => client.close();
  });
  const ask = async (subject, body, options) =>
    (await client.request(subject, JSON.stringify(body), { timeout: 30_000, ...options })).json();
  const createStream = () => ask("$JS.API.STREAM.CREATE.jobs", { name: "jobs", subjects: ["jobs"] });
  const withId = { headers: headers() };
  withId.headers.set("Nats-Msg-Id", "1");

  test("hears each message of others on its subjects once, until a reset", async () => {
    const next = client.subscribe("orders.cancel")[Symbol.asyncIterator]().next();
    client.publish("orders.paid", '{"id":1}', withId);
    client.publish("users.new", "unheard");
    client.publish("orders.sent", "plain");
    await client.flush();
    await bus.publish("orders.cancel", { id: 1 });
    expect((await next).value.json()).toEqual({ id: 1 });
    expect(await bus.messages()).toEqual([
      { subject: "orders.paid", headers: { "Nats-Msg-Id": "1" }, body: { id: 1 } },
      { subject: "orders.sent", headers: {}, body: "plain" },
    ]);
    await system.reset(bus);
    expect(await bus.messages()).toEqual([]);
  });

  test("a reset forgets streams, with their numbers and the ids of their messages", async () => {
    for (const _ of [1, 2]) {
      await createStream();
      expect(await ask("jobs", {}, withId)).toEqual({ stream: "jobs", seq: 1 });
      await system.reset(bus);
    }
  });

  test("a checkpoint holds until a stream changes", async () => {
    await createStream();
    const publish = (subject) => client.publish(subject) ?? client.flush();
    await publish("orders.boot");
    const restore = await system.checkpoint(bus);
    await publish("orders.later");
    expect([await restore(), await bus.messages()]).toMatchObject([true, [{ subject: "orders.boot" }]]);
    await ask("jobs", {});
    expect(await restore()).toBe(false);
  });

  test("needs subjects to hear messages", async () => {
    expect(() => nats({ subjects: ["a b"] })).toThrow('"subjects" of nats() is not valid');
    await expect((await started(nats())).handle.messages()).rejects.toThrow("listens to no subject");
  });
});

test("a data folder is kept by a restart, replaced by a reset even with `reset`, and removed at the end", async () => {
  const DATA = dataFolder({
    url: (path) => `file:${path}/app.db`,
    prepare: (path) => writeFileSync(join(path, "app.db"), "seed"),
  });
  const system = httpService({ command: fixtureCommand("relay.js"), dependencies: { DATA }, reset() {} });
  const { handle: api, reset, stop } = await started(system);
  const file = async () => new URL((await api.get("/")).body.env.DATA);
  const elsewhere = project({ "kept.txt": "" });
  const first = api.dependencies.DATA.path;
  writeFileSync(await file(), "changed");
  symlinkSync(elsewhere.root, join(first, "link"));
  await system.restart(api);
  expect(readFileSync(await file(), "utf8")).toBe("changed");
  await reset();
  const second = api.dependencies.DATA.path;
  expect([readFileSync(await file(), "utf8"), readdirSync(second)]).toEqual(["seed", ["app.db"]]);
  await stop();
  expect([existsSync(first), existsSync(second), elsewhere.has("kept.txt")]).toEqual([false, false, true]);
});
