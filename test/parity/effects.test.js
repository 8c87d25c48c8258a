import { readFileSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterEach, describe, expect, test, vi } from "vitest";
import { accept } from "../../src/parity/accept/accept.js";
import { calibrate } from "../../src/parity/calibrate/calibrate.js";
import { Comparer } from "../../src/parity/comparison/comparer.js";
import { alignEffects } from "../../src/parity/comparison/effects.js";
import { Origins } from "../../src/parity/comparison/origins.js";
import { netRows } from "../../src/parity/events/rows.js";
import { startRecorder } from "../../src/parity/record/recorder.js";
import { Exclusion } from "../../src/parity/rules/exclusion.js";
import { pathText } from "../../src/parity/rules/paths.js";
import { Settling } from "../../src/parity/settling.js";
import { shellQuote } from "../../src/support/text.js";
import { freePort } from "../../src/systems/ports.js";
import { ChangeLog } from "../../src/systems/postgres/change-log.js";
import { postgres } from "../../src/systems/postgres/postgres.js";
import { need } from "../support/needs.js";
import {
  exchange,
  imported,
  opened,
  optionsFor,
  recorded,
  recordingText,
  replayOn,
  rulesOf,
  serve,
} from "../support/parity.js";
import { FIXTURES, tempFolder } from "../support/project.js";
import { started, startedOnce } from "../support/systems.js";

const WAITS = { waitMs: 300, settleMs: 50 };

const recordedFrom = (target, drive, options) =>
  recorded({ origin: "http://unused.test" }, drive, { target: { root: FIXTURES, ...target }, ...options });

function replayOf(recording, start, { harness, ...options } = {}) {
  return replayOn({}, recording, {
    ...WAITS,
    ...options,
    harness: { root: FIXTURES, start, realClock: true, ...harness },
  });
}

async function send(origin, call, body) {
  const [method, path] = call.split(" ");
  const headers = { "content-type": "application/json" };
  return (await fetch(origin + path, { method, headers, body: JSON.stringify(body) })).json();
}

describe("calls to a dependency", () => {
  const KEY = "T0k3nOfTheProvider9x7";
  const PATH = "/v1/Xk3q9ZtB7wLm2RdP";
  const rules = { masks: [{ route: "POST /orders", path: "$.body.id", as: "id" }] };
  let made;

  async function recording() {
    if (made) return made;
    const provider = await serve(({ url, text }) => {
      const path = url.slice(PATH.length);
      if (path === "/slow") return undefined;
      if (path === "/login") return { body: { access_token: KEY } };
      if (path !== "/payouts") return { body: { path, ...(text && JSON.parse(text)) } };
      const bytes = gzipSync(JSON.stringify({ next: `${provider.origin}${PATH}/payouts?page=2` }));
      return { headers: { "content-type": "application/json", "content-encoding": "gzip" }, bytes };
    });
    const drive = async ({ origin }) => {
      const { id } = await send(origin, "POST /orders");
      await send(origin, "GET /health");
      const calls = [`GET /orders/${id}`, "GET /rates", "POST /receipts", "GET /payouts", "GET /slow"];
      await Promise.all(calls.map((call) => send(origin, call)));
    };
    const dependencies = { PAY_URL: new URL(provider.origin + PATH) };
    made = (
      await recordedFrom({ command: "node effects/checkout.js" }, drive, {
        dependencies,
        exclusion: new Exclusion(["GET /health"]),
      })
    ).text;
    expect(provider.requests.map(({ url }) => url)).toContain(`${PATH}/payouts?page=2`);
    return made;
  }

  test("are answered from the recording, with ids carried both ways, in any order", async () => {
    const text = await recording();
    for (const leftOut of [KEY, PATH, "/ping"]) expect(text).not.toContain(leftOut);
    const real = await serve(() => ({ status: 500 }));
    const harness = { env: { PAY_URL: real.origin } };
    const result = await replayOf(opened(text), "node effects/checkout.js other-order", { rules, harness });
    expect(result).toMatchObject({ found: [], problems: [], verdict: "green", exchanges: 6 });
    expect(real.requests).toEqual([]);
  });

  test("one that is changed, added or missing differs, also at the start", async () => {
    const start = "node effects/checkout.js other-client other-amount extra-call no-receipt";
    const { found } = await replayOf(opened(await recording()), start, { rules });
    expect(found.sort()).toEqual([
      "GET /rates $.calls.PAY_URL['POST /v1/hidden/track'][*]",
      "POST /orders $.calls.PAY_URL['POST /v1/hidden/charges'][*].body.cents",
      "POST /orders $.startup.PAY_URL['POST /v1/hidden/login'][*].body.client",
      "POST /receipts $.calls.PAY_URL['POST /v1/hidden/mails'][*]",
    ]);
  });

  test("such differences can be accepted, and then have to stay", async () => {
    const [start, path] = [
      "node effects/checkout.js other-client other-amount no-receipt",
      join(tempFolder(), "r.json"),
    ];
    writeFileSync(path, JSON.stringify(rules));
    const harness = { root: FIXTURES, start: `${start} extra-call`, realClock: true };
    const options = {
      ...optionsFor(undefined, { ...WAITS, harness }),
      rulesFile: { path, file: "r.json" },
      reason: "x",
    };
    expect((await accept([opened(await recording())], options)).verdict).toBe("green");
    const { found } = await replayOf(opened(await recording()), start, { rules: readFileSync(path, "utf8") });
    expect(found).toEqual([expect.stringContaining("GET /rates $.calls.PAY_URL")]);
  });

  test("a started system that goes down, and a dependency that is, are reported", async () => {
    const dependencies = { PAY_URL: new URL(`http://127.0.0.1:${await freePort()}`) };
    const code = `require("http").createServer(async ({ url }, answer) =>
      url === "/" ? answer.end() : fetch(process.env.PAY_URL).then(() => { throw "no provider"; })).listen(process.env.PORT, "127.0.0.1")`;
    const path = join(tempFolder(), "r.jsonl");
    const recorder = await startRecorder({
      target: { root: FIXTURES, command: `node -e ${shellQuote(code)}` },
      ...{ dependencies, listen: { host: "127.0.0.1", port: 0 }, out: { path, file: "r.jsonl" } },
    });
    await fetch(`${recorder.origin}/pay`);
    const { warnings, problems } = await recorder.stop();
    expect(warnings[0]).toContain("A call got 502");
    expect(problems[0].message).toMatch(/went down.*no provider/s);
  });

  test("a running system, which would call the real one, is sent nothing", async () => {
    const system = await serve(() => ({}));
    await expect(replayOn(system, opened(await recording()))).rejects.toThrow("Give --start COMMAND");
    expect(system.requests).toEqual([]);
  });
});

describe("changed rows", () => {
  const PASSWORD = "c0rrect-horse";
  const migrations = "effects/schema.sql";
  const env = { LACKMUS_SECRET_PASSWORD: PASSWORD };
  const masks = [
    { path: "$..created_at", as: "timestamp" },
    { route: "POST /users", path: "$.body.id", as: "id" },
    { path: "$.rows.notes.inserted[*].id", as: "id" },
  ];
  const server = startedOnce(postgres({ server: "local" }));
  let made;
  afterEach(() => vi.unstubAllEnvs());

  async function recording(context) {
    need(context, "postgres");
    vi.stubEnv("LACKMUS_POSTGRES", (await server()).handle.url);
    const drive = async ({ origin }) => {
      const { id } = await send(origin, "POST /users", { name: "Ada", password: PASSWORD });
      await send(origin, `POST /users/${id}/notes`, { titles: ["a", "b"] });
      await send(origin, `GET /users/${id}`);
      await send(origin, `DELETE /users/${id}`);
    };
    made ??= (await recordedFrom({ command: "node effects/users.js", migrations }, drive)).text;
    return made;
  }

  const replayed = async (context, changes, rules) =>
    replayOf(opened(await recording(context)), `node effects/users.js ${changes}`, {
      rules,
      env,
      harness: { migrations },
    });

  test("are recorded with those of triggers and cascades, and without secrets", async (context) => {
    const text = await recording(context);
    expect(text).not.toMatch(/horse|scrypt|never/);
    const rows = [...opened(text).turns()].map(({ events }) => events[0].body.json);
    expect(rows[2]).toMatchObject({ audit: { inserted: [{ what: "read" }] } });
    expect(text).toMatch(/"lateMs":\d+,.*"what":"read"/);
    expect(rows[3]).toMatchObject({
      users: { deleted: [{ name: "Ada" }] },
      notes: { deleted: [{ title: "a" }, { title: "b" }] },
      audit: { inserted: [{ what: "deleted Ada" }] },
    });
  });

  test("other ids, other statements and renamed tables can be equal", async (context) => {
    const tables = { notes: { now: "memos", columns: { title: "heading" } } };
    const result = await replayed(context, "other-ids other-statements renamed", { masks, tables });
    expect(result).toMatchObject({ found: [], problems: [], verdict: "green" });
  });

  test("a dropped trigger and a lost write differ, and a password in clear does so under any mask", async (context) => {
    const rules = { masks: [{ path: "$.rows.users", as: "ignored" }] };
    const result = await replayed(context, "no-audit no-late-write in-clear", rules);
    expect(result.found).toEqual([
      "POST /users $.inClear['users.digest']",
      "GET /users/:id $.rows.audit.inserted[*]",
      "DELETE /users/:id $.rows.audit.inserted[*]",
    ]);
    expect(JSON.stringify(result)).not.toContain("horse");
  });

  test("those that cannot be seen leave a replay unknown, until a rule lets them go", async (context) => {
    const text = await recording(context);
    const on = async (rules) => {
      const answers = [...opened(text).turns()].map(({ response }) => ({ body: response.body.json }));
      return replayOn(await serve(() => answers.shift()), opened(text), { rules, env, waitMs: 1 });
    };
    expect(await on({})).toMatchObject({
      verdict: "unknown",
      problems: [{ fix: expect.stringContaining("$.rows") }],
    });
    expect(await on({ masks: [{ path: "$.rows", as: "ignored" }] })).toMatchObject({
      verdict: "green",
      unusedMasks: [],
    });
  });

  test("a year later, the system and its database have the recorded date", async (context) => {
    need(context, "cc");
    const year = new Date().getUTCFullYear();
    const text = (await recording(context))
      .replaceAll(`"${year}-`, `"${year - 4}-`)
      .replace(/,"lastLine":"[^"]+"/, "");
    vi.unstubAllEnvs();
    const harness = { root: FIXTURES, start: "node effects/users.js", migrations };
    const result = await calibrate([opened(text)], optionsFor(undefined, { ...WAITS, env, harness }));
    expect(result).toMatchObject({ unexplained: [], problems: [], verdict: "green" });
    expect(result.masks).toMatchObject([{ path: "$.rows.users.*[*].created_at", as: "timestamp" }]);
  });

  test("the log has new tables, partitions, a truncate and JSON in text, and keeps lastval()", async (context) => {
    need(context, "postgres");
    const { handle: database } = await started(postgres({ server: (await server()).handle.url, migrations }));
    const log = new ChangeLog(database.url);
    await log.clear();
    const rowsOf = async (sql) => (await database.query(sql)) && netRows(await log.take());
    expect(
      await database.query("insert into users (name, digest) values ('a', 'b'); select lastval()"),
    ).toEqual([{ lastval: "1" }]);
    await log.take();
    expect(await rowsOf("update users set name = 'z'")).toMatchObject({
      users: { updated: [{ id: 1, name: "z" }] },
    });
    expect(await rowsOf("update users set name = 'z'")).toEqual({});
    const made = await rowsOf(`create schema t; create table t."Log" (n int) partition by list (n);
      create table t.part partition of t."Log" default; insert into t."Log" values (1), (1)`);
    expect(made).toEqual({ "t.Log": { inserted: [{ n: 1 }, { n: 1 }] } });
    expect(await rowsOf('truncate t."Log"')).toEqual({ "t.Log": { deleted: [{ n: 1 }, { n: 1 }] } });
    expect(await rowsOf(`insert into audit (what) values ('{ "a": [1] }'), ('[draft')`)).toMatchObject({
      audit: { inserted: [{ what: { a: [1] } }, { what: "[draft" }] },
    });
    await log.close();
  });
});

test("each request has its recorded Host, unless the old system never saw that", async () => {
  const system = await serve(({ headers }) => ({
    body: { tenant: /^\w+(?=\.shop)/.exec(headers.host)?.[0] },
  }));
  const drive = async ({ origin }) => {
    for (const host of ["north.shop.test", "south.shop.test", new URL(origin).host])
      await new Promise((done) =>
        get(origin, { headers: { host } }, (answer) => answer.resume().on("end", done)),
      );
  };
  for (const hostHeader of ["keep", "target"]) {
    const recording = await recorded(system, drive, { hostHeader });
    expect(recording.text.includes('"tenant":"south"')).toBe(hostHeader === "keep");
    expect(await replayOn(system, recording)).toMatchObject({ verdict: "green" });
  }
  const steps = ["north", "south"].map((tenant) => [
    "GET /",
    { body: { tenant } },
    { headers: { host: `${tenant}.shop.test` } },
  ]);
  expect(await replayOn(system, imported(steps))).toMatchObject({ verdict: "green" });
});

describe("a started system's clock", () => {
  const THEN = Date.UTC(2024, 1, 28, 23, 59, 59);
  const rules = { masks: [{ path: "$.body.at", as: "timestamp" }] };
  const answerAt = (ms) => ({ body: { at: new Date(ms), day: new Date(ms).toISOString().slice(0, 10) } });
  const lines = [0, 3_600_000].map((sinceFirstMs) => ({
    ...exchange("GET /now", answerAt(THEN - 60_000 + sinceFirstMs + 7)),
    time: { start: new Date(THEN - 60_000 + sinceFirstMs), tookMs: 10, sinceFirstMs },
  }));
  /** `at` is the source of the moment that it gives. */
  const foundWith = async (at, before = "") => {
    const code = `require("http").createServer((_, answer) => answer.setHeader("content-type", "application/json")
      .end(JSON.stringify({ at: ${at}, day: new Date().toISOString().slice(0, 10) }))).listen(process.env.PORT, "127.0.0.1")`;
    const harness = { root: FIXTURES, start: `${before} node -e ${shellQuote(code)}` };
    return replayOn({}, opened(recordingText(lines)), { rules, harness });
  };

  test("shows each request's recorded time, past midnight too", async () => {
    expect(await foundWith("new Date()")).toMatchObject({ verdict: "green", notes: [] });
  });

  test("does not let a recorded moment pass for the present", async () => {
    const { differences } = await foundWith(`new Date(${THEN - 60_000 + 7})`);
    expect(differences).toMatchObject([{ path: "$.body.at", example: { line: 2 } }]);
  });

  test("is the real one where it cannot be set, and the result says so", async () => {
    const { found, notes } = await foundWith("new Date()", "env -u LD_PRELOAD -u NODE_OPTIONS");
    expect(found).toEqual(["GET /now $.body.day"]);
    expect(notes.join()).toContain("ran on today's date");
  });
});

test("calls of one route are paired before their documents are opened", () => {
  const call = (name, more = "") => ({
    headers: { "content-type": "text/xml" },
    path: `/${name}`,
    body: `<a ${more}><b>${name}</b></a>`,
  });
  const answerWith = (...list) => ({ calls: { SOAP: { "POST /:id": list } } });
  const old = answerWith(call("1", 'x="1" y="2"'), call("2"));
  const now = answerWith(call("2", 'z="3"'), call("1", 'y="2" x="1"'));
  alignEffects(old, now);
  const comparer = new Comparer(rulesOf(), new Origins([]));
  const { differences } = comparer.compare(comparer.contextOf(exchange("POST /")), old, now);
  expect(differences.map(({ location }) => pathText(location, true))).toEqual([
    "$.calls.SOAP['POST /:id'][1].body.css(a).@z",
  ]);
});

test("a route is waited after three times, and always once something has come late there", () => {
  const settling = new Settling();
  const fourTimes = (route) => [1, 2, 3, 4].map(() => settling.isDue(route));
  for (let file = 0; file < 500; file++) settling.isDue(`GET /static/${file}.css`);
  expect(fourTimes("POST /orders")).toEqual([true, true, true, false]);
  settling.noteLate("POST /orders");
  expect(fourTimes("POST /orders")).not.toContain(false);
});
