import { once } from "node:events";
import { connect as connectTo, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { postgres } from "../../src/index.js";
import { connect, withConnection } from "../../src/systems/postgres/connection.js";
import { findLocalPostgres } from "../../src/systems/postgres/local-binaries.js";
import { PostgresProxy, whyNoProxy, withPort } from "../../src/systems/postgres/proxy.js";
import { frame, MessageReader, typeOf } from "../../src/systems/postgres/wire.js";
import { pass, Traffic } from "../../src/systems/traffic.js";
import { need } from "../support/needs.js";
import { tempFolder } from "../support/project.js";
import { started } from "../support/systems.js";

test("messages are whole, however their bytes are cut", () => {
  const bytes = Buffer.from("Q\0\0\0\x07ab\0S\0\0\0\x04");
  for (let size = 1; size <= bytes.length; size++) {
    const [reader, messages] = [new MessageReader(), []];
    for (let at = 0; at < bytes.length; at += size) {
      reader.add(bytes.subarray(at, at + size));
      for (let message = reader.take(); message; message = reader.take()) messages.push(String(message));
    }
    expect(messages).toEqual(["Q\0\0\0\x07ab\0", "S\0\0\0\x04"]);
  }
});

test.each([
  ["pglite", "", /PGlite/],
  ["server", "?sslmode=verify-full", /encrypted/],
  ["server", "?sslmode=prefer", /^$/],
])("before %s%s, a proxy is refused with %s", (engine, query, why) => {
  expect(whyNoProxy({ engine, url: `postgres://host/db${query}` }) ?? "").toMatch(why);
});

test.each([
  [
    "postgres://me:secret@db.test:5433/shop?sslmode=disable",
    "postgres://me:secret@127.0.0.1:7/shop?sslmode=disable",
  ],
  ["postgres:///shop?host=/tmp&port=5433&user=me", "postgres://127.0.0.1:7/shop?user=me"],
  ["postgres://me@%2Ftmp/shop", "postgres://me@127.0.0.1:7/shop"],
])("%s leads to the proxy as %s", (url, proxied) => expect(withPort(url, 7)).toBe(proxied));

describe("on Postgres", () => {
  const system = postgres({ server: "local" });
  const traffic = new Traffic();
  let database;
  let proxy;
  beforeAll(async () => {
    if (!findLocalPostgres()) return;
    database = await system.start();
    proxy = await PostgresProxy.start(database, traffic);
  });
  beforeEach(async (context) => {
    need(context, "postgres");
    traffic.interceptor = pass;
    await database.query("drop table if exists t; create table t (n int)");
  });
  afterAll(async () => {
    await proxy?.stop();
    if (database) await system.stop(database);
  });

  async function client() {
    const made = await connect(proxy.env.DATABASE_URL);
    onTestFinished(() => made.end());
    return made;
  }
  const rows = async () => (await database.query("select n from t order by n")).map(({ n }) => n);
  function at(pattern, treat) {
    traffic.interceptor = (trip) => (pattern.test(trip.text) ? treat(trip) : pass(trip));
  }
  const refused = async (trip) => {
    await trip.refuse();
    trip.deliver();
  };

  test("each statement is a round trip, also one that was prepared earlier, and long values pass", async () => {
    const [db, seen] = [await client(), []];
    at(/./, (trip) => seen.push(trip.text) && pass(trip));
    const long = "é".repeat(1_000_000);
    await db.query("select 1");
    for (const value of ["a", long])
      expect((await db.query({ name: "echo", text: "select $1::text as v", values: [value] })).rows).toEqual([
        { v: value },
      ]);
    expect(seen).toEqual(["select 1", "select $1::text as v", "select $1::text as v"]);
  });

  test.each([[undefined], [[2]]])(
    "a refused statement aborts its transaction (values: %j)",
    async (values) => {
      const db = await client();
      await db.query("begin; insert into t values (1)");
      at(/^insert/, refused);
      await expect(db.query(`insert into t values (${values ? "$1" : 2})`, values)).rejects.toMatchObject({
        code: "58030",
      });
      await expect(db.query("select 1")).rejects.toMatchObject({ code: "25P02" });
      expect(proxy.hasOpenTransaction).toBe(true);
      await db.query("commit");
      expect([await rows(), proxy.hasOpenTransaction]).toEqual([[], false]);
    },
  );

  test("a refused commit ends its transaction with nothing written", async () => {
    const db = await client();
    await db.query("begin; insert into t values (1)");
    at(/^commit/, refused);
    await expect(db.query("commit")).rejects.toThrow("Lackmus made this statement fail");
    expect((await db.query("select n from t")).rows).toEqual([]);
  });

  test.each([
    ["before", [], (trip) => trip.cut()],
    ["after", [1], (trip) => trip.send().then(trip.cut)],
  ])("a connection that is cut %s its commit leaves %j", async (_, left, treat) => {
    const db = await client();
    await db.query("begin; insert into t values (1)");
    at(/^commit/, treat);
    await expect(db.query("commit")).rejects.toThrow("terminated");
    await expect.poll(() => proxy.isBusy).toBe(false);
    expect([await rows(), proxy.hasOpenTransaction]).toEqual([left, false]);
  });

  test("a statement that waits for a lock is told from one that is slow", async () => {
    const [first, second] = [await client(), await client()];
    await first.query("begin; lock table t");
    const slow = second.query("select pg_sleep(0.2)");
    await expect.poll(() => proxy.isBusy, { interval: 1 }).toBe(true);
    expect(await proxy.isWaitingForLock()).toBe(false);
    await slow;
    const blocked = second.query("select from t");
    await expect.poll(() => proxy.isWaitingForLock()).toBe(true);
    await first.query("commit");
    await blocked;
  });

  /** Sends messages as other drivers do. `next(type)` gives the types of the replies up to one of that type. */
  async function onTheWire() {
    const { stream } = (await connect(proxy.env.DATABASE_URL)).connection;
    onTestFinished(() => stream.destroy());
    const reader = new MessageReader();
    stream.removeAllListeners("data").on("data", (chunk) => reader.add(chunk));
    const next = async (type) => {
      const message = reader.take();
      if (!message) return once(stream, "data").then(() => next(type));
      const shown = typeOf(message) === "Z" ? `Z${message.toString("latin1", 5)}` : typeOf(message);
      return typeOf(message) === type ? shown : shown + (await next(type));
    };
    return { next, send: (...messages) => stream.write(Buffer.concat(messages.flat())) };
  }
  const executing = (sql) => [
    frame("P", `\0${sql}\0\0\0`),
    frame("B", "\0".repeat(8)),
    frame("E", "\0".repeat(5)),
  ];
  const [FLUSH, SYNC] = [frame("H"), frame("S")];

  test("rows that come before the server asks for them are copied, unless the copy is refused", async () => {
    const { send, next } = await onTheWire();
    const copy = (n) => send(frame("Q", "copy t from stdin\0"), frame("d", `${n}\n`), frame("c"));
    at(/^copy/, refused);
    copy(1);
    expect(await next("Z")).toBe("EZI");
    traffic.interceptor = pass;
    copy(2);
    expect([await next("Z"), await rows()]).toEqual(["GCZI", [2]]);
  });

  test("a statement before a Flush is a round trip, whose transaction lasts until the Sync", async () => {
    const [{ send, next }, seen] = [await onTheWire(), []];
    at(/./, (trip) => seen.push(trip.text) && pass(trip));
    send(executing("insert into t values (1)"), frame("D", "P\0"), FLUSH, FLUSH);
    expect([await next("n"), seen, proxy.hasOpenTransaction]).toEqual([
      "12Cn",
      ["insert into t values (1)"],
      true,
    ]);
    send(SYNC);
    expect([await next("Z"), await rows()]).toEqual(["ZI", [1]]);
  });

  test.each([
    ["insert into t values (2)", "ZE"],
    ["commit", "ZI"],
  ])("after %s is refused before a Flush, the server skips to the Sync", async (sql, ready) => {
    const { send, next } = await onTheWire();
    send(frame("Q", "begin; insert into t values (1)\0"));
    await next("Z");
    at(/^commit|2/, refused);
    send(executing(sql), FLUSH, executing("insert into t values (3)"), FLUSH, SYNC);
    expect([await next("Z"), await rows()]).toEqual([`12E${ready}`, []]);
  });

  test("a statement may wait for a lock while it is only prepared", async () => {
    const [holder, { send, next }] = [await client(), await onTheWire()];
    await holder.query("begin; lock table t");
    send(frame("P", "\0select from t\0\0\0"), FLUSH);
    await expect.poll(() => proxy.isWaitingForLock()).toBe(true);
    await holder.query("commit");
    expect(await next("1")).toBe("1");
  });

  test("a named server on a Unix socket gets a proxy too", async () => {
    const [folder, url] = [tempFolder(), new URL(database.url)];
    const socket = createServer((near) => pipeline(near, connectTo(url.port, url.hostname), near, () => {}));
    await once(socket.listen(join(folder, ".s.PGSQL.1")), "listening");
    onTestFinished(() => void socket.close());
    const server = `postgres://${url.username}:${url.password}@${encodeURIComponent(folder)}:1/postgres`;
    const { handle: named } = await started(postgres({ server }));
    const before = await PostgresProxy.start(named, new Traffic());
    onTestFinished(() => before.stop());
    expect(before.env).toMatchObject({ PGHOST: "127.0.0.1", PGPORT: expect.stringMatching(/^\d{4,}$/) });
    const {
      rows: [{ name }],
    } = await withConnection(before.env.DATABASE_URL, (db) => db.query("select current_database() as name"));
    expect(name).toBe(named.env.PGDATABASE);
  });

  test("a notification reaches an idle listener", async () => {
    const db = await client();
    await db.query("listen news");
    const heard = new Promise((resolve) => db.once("notification", resolve));
    await database.query("notify news, 'hello'");
    expect((await heard).payload).toBe("hello");
  });
});
