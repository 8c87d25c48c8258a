// The clocks of real processes, as a twin with .onTime() sets them.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { httpFake, httpService, postgres, redis, stdioSystem } from "../../src/index.js";
import { START } from "../../src/systems/clock/instants.js";
import { connect } from "../../src/systems/postgres/connection.js";
import { Driver } from "../../src/twin/driver.js";
import { mathProject, TWIN } from "../support/guarded.js";
import { has, need } from "../support/needs.js";
import { FIXTURES, project, tempFolder } from "../support/project.js";
import { fixtureCommand } from "../support/systems.js";

const LATER = Date.UTC(2031, 1, 28, 23, 59, 59, 999);
const NODE = fixtureCommand("clock-service.js");
const PYTHON = "python3 clock-service.py";

const driverOf = (system) => new Driver(system, { root: FIXTURES, note() {}, needsClock: true }, 20_000);

async function onClock(system) {
  const driver = driverOf(system);
  onTestFinished(() => driver.stop());
  await driver.start();
  await driver.setTime(LATER);
  return driver;
}

beforeEach((context) => need(context, "cc"));

test("each instance of a Node service stands at the instant, also behind a shell, after a restart and a reset", async () => {
  const driver = await onClock(httpService({ command: `true; ${NODE}; true`, instances: 2, reset() {} }));
  const read = async (instance) => (await driver.control.on(instance, () => driver.handle.get("/"))).body;
  expect([...(await read(0)), ...(await read(1))]).toEqual(Array(4).fill(LATER));
  await driver.restart();
  expect(await read(1)).toEqual([LATER, LATER]);
  await driver.reset();
  expect(await read(0)).toEqual([START, START]);
});

test("Python stands at the instant, and still sleeps and waits", async (context) => {
  need(context, "python3");
  const { handle } = await onClock(stdioSystem({ command: PYTHON }));
  expect(await handle.call("wait")).toEqual([true, true, true, true]);
  expect(await handle.call("now")).toEqual({
    time: LATER,
    datetime: LATER,
    sqlite: Math.floor(LATER / 1000),
  });
});

test("a key in Redis expires by the instants", async (context) => {
  need(context, "redis");
  const driver = await onClock(redis());
  await driver.handle.command("SET", "key", "value", "PX", 60_000);
  await driver.setTime(LATER + 59_999);
  expect(await driver.handle.command("PTTL", "key")).toBe(1);
  await driver.setTime(LATER + 60_001);
  expect(await driver.handle.command("GET", "key")).toBe(null);
});

const TIMES = "select now() a, current_timestamp b, clock_timestamp() c, statement_timestamp() d";
const timesIn = ([row]) => Object.values(row).map(Number);

describe("Postgres", () => {
  const driver = driverOf(postgres({ server: "local" }));
  let clients = [];
  beforeEach((context) => need(context, "postgres"));
  beforeAll(async () => {
    if (!has("postgres") || !has("cc")) return;
    await driver.start();
    await driver.setTime(LATER);
    clients = await Promise.all([connect(driver.handle.url), connect(driver.handle.url)]);
  });
  afterAll(() => driver.stop());
  const codeOf = (query) =>
    query.then(
      () => "done",
      ({ code }) => code,
    );
  const lock = (client, key) => codeOf(client.query(`select pg_advisory_xact_lock(${key})`));

  test("stands at the instant, to the microsecond, also after pg_sleep()", async () => {
    await clients[0].query("select pg_sleep(0.02)");
    expect(timesIn((await clients[0].query(TIMES)).rows)).toEqual(Array(4).fill(LATER));
    const exact = "select clock_timestamp() = '2031-02-28 23:59:59.999+00' as is from pg_sleep(0.01)";
    expect((await clients[0].query(exact)).rows).toEqual([{ is: true }]);
  });

  test("detects a deadlock, before a longer timeout is due", async () => {
    for (const [key, client] of clients.entries()) {
      await client.query("begin; set local deadlock_timeout = 20; set local lock_timeout = '1min'");
      await lock(client, key);
    }
    const endings = await Promise.all(clients.map((client, key) => lock(client, 1 - key)));
    for (const client of clients) await client.query("rollback");
    expect(endings.sort()).toEqual(["40P01", "done"]);
  });

  test.each([
    ["lock_timeout", "55P03"],
    ["statement_timeout", "57014"],
  ])("keeps its %s", async (setting, code) => {
    await clients[0].query("begin; select pg_advisory_xact_lock(1)");
    await clients[1].query(`begin; set local ${setting} = 200`);
    const ending = await lock(clients[1], 1);
    for (const client of clients) await client.query("rollback");
    expect(ending).toBe(code);
    expect(timesIn((await clients[1].query(TIMES)).rows)).toEqual(Array(4).fill(LATER));
  });
});

describe("without a C compiler", () => {
  beforeEach(() => {
    vi.stubEnv("PATH", tempFolder());
    return () => vi.unstubAllEnvs();
  });
  const env = { PATH: process.env.PATH };

  test("Node still stands at the instant", async () => {
    const { handle } = await onClock(httpService({ command: NODE, env }));
    expect((await handle.get("/")).body).toEqual([LATER, LATER]);
  });

  test("so does PGlite", async () => {
    const { handle } = await onClock(postgres({ server: "pglite" }));
    expect(timesIn(await handle.query(TIMES)).slice(0, 2)).toEqual([LATER, LATER]);
  });

  test("Python is refused", async (context) => {
    need(context, "python3");
    await expect(onClock(stdioSystem({ command: PYTHON, env }))).rejects.toThrow(
      /the clock of "python3.*" cannot be set: that needs a C compiler/,
    );
  });
});

describe("a program that does not load the library", () => {
  const command = (file) => `true; env -u LD_PRELOAD ${file}`;

  test("is refused, though its shell has loaded it", async () => {
    await expect(onClock(httpService({ command: command(NODE) }))).rejects.toThrow(
      /written in Go, is linked statically/,
    );
  });

  test("may read the clock's file itself", async () => {
    const file = join(tempFolder(), "own.cjs");
    writeFileSync(
      file,
      `const { openSync, readSync } = require("fs");
      const [clock, digits] = [openSync(process.env.LACKMUS_CLOCK), Buffer.alloc(13)];
      const now = () => readSync(clock, digits, 0, 13, 0) && String(digits);
      require("http").createServer((_, response) => response.end(now())).listen(process.env.PORT, "127.0.0.1");`,
    );
    const { handle } = await onClock(httpService({ command: command(`node "${file}"`) }));
    expect(String((await handle.get("/")).body)).toBe(String(LATER));
  });
});

test("a Go program is refused, also one that loads the library", async (context) => {
  need(context, "go");
  const { root } = project({
    "main.go": `package main
      import "C"
      import ("bufio"; "encoding/json"; "os")
      func main() {
        for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
          var request struct{ Id int }
          json.Unmarshal(lines.Bytes(), &request)
          json.NewEncoder(os.Stdout).Encode(map[string]any{"jsonrpc": "2.0", "id": request.Id, "result": 1})
        }
      }`,
  });
  execFileSync("go", ["build", "-ldflags=-s -w", "main.go"], { cwd: root });
  await expect(onClock(stdioSystem({ command: "./main", cwd: root }))).rejects.toThrow(
    /"main" cannot be set: it is written in Go/,
  );
});

test("a fake is told the instant", async () => {
  const { handle } = await onClock(httpFake({ state: () => ({}), answer: (_, { now }) => ({ body: now }) }));
  expect(await (await fetch(handle.url)).json()).toBe(LATER);
});

test("in the sandbox, a service and its database are on the clock, and bubblewrap loads no library", async (context) => {
  for (const program of ["bwrap", "postgres"]) need(context, program);
  const user = mathProject({
    "lackmus.json": { specs: [], checks: { twin: { ...TWIN, steps: 3 } } },
    "twin/time.twin.js": `
      import { readFileSync } from "node:fs";
      import { httpService, postgres, twin } from "lackmus";
      let handle;
      const own = postgres({ server: "local" });
      const database = { ...own, start: async (context) => (handle = await own.start(context)) };
      const children = () => readFileSync(\`/proc/self/task/\${process.pid}/children\`, "utf8").trim().split(" ");
      export default twin("time", { model: () => ({}), system: httpService({ command: ${JSON.stringify(NODE)}, database, reset() {} }) })
        .onTime((model, now) => (model.now = now))
        .operation("ask", { model: ({ now }) => [now, now], real: async (api) => (await api.get("/")).body })
        .observe("database", { model: ({ now }) => now, real: async () => Number((await handle.query("select now()"))[0].now) })
        .observe("outside", { model: () => false, real: () => children().some((pid) => readFileSync(\`/proc/\${pid}/maps\`).includes("clock.so")) });`,
  });
  const result = await user.json("gate", "--sandbox", "required");
  expect(result, result.text).toMatchObject({ code: 0, guard: { level: "sandbox", alarms: [] } });
});

test("a named Postgres server is refused before anything is sent to it", async () => {
  const server = vi.fn();
  await expect(onClock(postgres({ server }))).rejects.toThrow(/Lackmus did not start that server/);
  expect(server).not.toHaveBeenCalled();
});
