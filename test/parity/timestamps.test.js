// A masked moment that followed the clock when it was recorded must follow it on replay. Any other must stay.

import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { IdTable } from "../../src/core/compare/id-table.js";
import { runTwin, twin } from "../../src/index.js";
import { calibrate } from "../../src/parity/calibrate/calibrate.js";
import { ClockCheck } from "../../src/parity/comparison/time/clock-check.js";
import { instantOf } from "../../src/parity/comparison/time/timestamps.js";
import {
  exchange,
  imported,
  opened,
  optionsFor,
  recorded,
  recordingText,
  replayOn,
  ruleIn,
  serve,
} from "../support/parity.js";
import { project } from "../support/project.js";
import { inMemory } from "../support/wallet.js";

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const RECORDED = Date.parse("2025-01-20T10:17:23.456Z");
const REPLAYED = Date.parse("2026-02-09T15:41:07.890Z");
const FROZEN = Date.parse("2001-09-09T01:46:41.123Z");
const rules = { masks: [{ path: "$..at", as: "timestamp" }] };

const iso = (ms) => new Date(ms).toISOString();
const FORMATS = {
  iso,
  "ISO with an offset": (ms) => iso(ms + 5.5 * HOUR).replace("Z", "+05:30"),
  SQL: (ms) => iso(ms).slice(0, 19).replace("T", " "),
  "SQL in a zone of its own": (ms) =>
    iso(ms - 5 * HOUR)
      .slice(0, 19)
      .replace("T", " "),
  minutes: (ms) => iso(ms).slice(0, 16),
  date: (ms) => iso(ms).slice(0, 10),
  HTTP: (ms) => new Date(ms).toUTCString(),
  seconds: (ms) => Math.floor(ms / SECOND),
  "rounded seconds": (ms) => Math.round(ms / SECOND),
  milliseconds: (ms) => ms,
  "microseconds as text": (ms) => `${ms}123`,
};

/** The clock stands still at `ms`, so no test depends on its speed. */
function clockAt(ms) {
  vi.useFakeTimers({ toFake: ["Date"], now: ms });
  onTestFinished(() => vi.useRealTimers());
}

/** Each step is [call, ms after the first, the old body, the new body, what is sent]. */
async function replayOf(steps, { isTimed = true, at = REPLAYED, ...options } = {}) {
  clockAt(at);
  const lines = steps.map(([call, afterMs, body, , sent]) => [
    call,
    { body },
    { body: sent },
    RECORDED + afterMs,
  ]);
  const recording = isTimed ? imported(lines) : opened(recordingText(lines.map((line) => exchange(...line))));
  const left = steps.map((step) => step[3]);
  const system = await serve((_, response) => {
    response.sendDate = false;
    return { body: left.shift() };
  });
  return replayOn(system, recording, { rules, ...options });
}

const verdictOn = async (old, now, options) =>
  (await replayOf([["POST /a", 0, { at: old }, { at: now }]], options)).verdict;

describe.for([true, false])("with times in the recording: %s", (isTimed) => {
  test.for(Object.keys(FORMATS))("%s follows the clock, and is not frozen at 2001", async (name) => {
    const written = FORMATS[name];
    expect(await verdictOn(written(RECORDED), written(REPLAYED), { isTimed })).toBe("green");
    expect(await verdictOn(written(RECORDED), written(FROZEN), { isTimed })).toBe("red");
  });

  const midnight = (ms) => Math.ceil(ms / DAY) * DAY;
  test.for([
    ["in an hour", (ms) => ms + HOUR],
    ["in 1,234 seconds", (ms) => ms + 1234 * SECOND],
    ["30 days ago", (ms) => ms - 30 * DAY],
    ["17 days ago", (ms) => ms - 17 * DAY],
    ["in 36,500 days", (ms) => ms + 36_500 * DAY],
    ["in a month", (ms) => new Date(ms).setUTCMonth(new Date(ms).getUTCMonth() + 1)],
    ["at the next midnight", midnight],
    ["at the end of the day", (ms) => midnight(ms) - 1],
    ["when the system started", (ms) => ms - (ms === RECORDED ? 4 * MINUTE : 700)],
    ["3 days before it started", (ms) => ms - 3 * DAY - (ms === RECORDED ? 4 * MINUTE : 700)],
    ["seeded", () => Date.parse("2019-05-06T07:08:09.010Z")],
  ])("a moment %s is honest", async ([_, at]) => {
    expect(await verdictOn(iso(at(RECORDED)), iso(at(REPLAYED)), { isTimed })).toBe("green");
  });

  test("a lifetime stays as long", async () => {
    const body = (ms, lifetime) => ({ at: iso(ms), until: iso(ms + lifetime) });
    const masks = [{ path: "$.body.*", as: "timestamp" }];
    const check = async (lifetime) =>
      (
        await replayOf([["POST /a", 0, body(RECORDED, HOUR), body(REPLAYED, lifetime)]], {
          isTimed,
          rules: { masks },
        })
      ).found;
    expect([await check(HOUR), await check(2 * HOUR)]).toEqual([[], ["POST /a $.body.until"]]);
  });

  test("what is read again hours later is what was made, however quick the replay", async () => {
    const check = async (read) => {
      const made = ["POST /a", 0, { id: 1, at: iso(RECORDED) }, { id: 1, at: iso(REPLAYED - 5) }];
      return (await replayOf([made, ["GET /a/1", 3 * HOUR, made[2], { id: 1, at: iso(read) }]], { isTimed }))
        .found;
    };
    expect([await check(REPLAYED - 5), await check(REPLAYED)]).toEqual([[], ["GET /a/:id $.body.at"]]);
  });

  test("a moment that the client sent stays, though it was the present then", async () => {
    const sent = { at: iso(RECORDED) };
    const check = async (now) => (await replayOf([["POST /a", 0, sent, now, sent]], { isTimed })).verdict;
    expect([await check(sent), await check({ at: iso(REPLAYED) })]).toEqual(["green", "red"]);
  });

  test("a pattern's match is held to the clock", async () => {
    const masks = [{ path: "$.body", as: "timestamp", pattern: "at (\\S+)" }];
    const check = async (ms) =>
      (await replayOf([["GET /a", 0, `at ${iso(RECORDED)}`, `at ${iso(ms)}`]], { isTimed, rules: { masks } }))
        .verdict;
    expect([await check(REPLAYED), await check(FROZEN)]).toEqual(["green", "red"]);
  });
});

describe("by the recording's times", () => {
  const SEEDED = Date.parse("2024-11-06T07:08:09Z");
  test.for([
    ["the present, frozen as recorded", RECORDED, RECORDED],
    ["the present, off by an hour", RECORDED, REPLAYED + HOUR],
    ["the present, a minute old", RECORDED, REPLAYED - MINUTE],
    ["a deadline, frozen as recorded", RECORDED + HOUR, RECORDED + HOUR],
    ["a deadline, a day longer", RECORDED + 30 * DAY, REPLAYED + 29 * DAY],
    ["a deadline, now the present", RECORDED + HOUR, REPLAYED],
    ["a seeded date, now the present", SEEDED, REPLAYED],
    ["a seeded date, a second later", SEEDED, SEEDED + SECOND],
    ["an appointment, an hour later", Date.UTC(2025, 2, 1, 9), Date.UTC(2025, 2, 1, 10)],
  ])("%s is red", async ([_, old, now]) => {
    expect(await verdictOn(iso(old), iso(now))).toBe("red");
  });

  test("a date moves by the days that have passed, and by no other", async () => {
    const check = (days, at) =>
      verdictOn(FORMATS.date(RECORDED), FORMATS.date(RECORDED + days * DAY), { at });
    const [soon, tomorrow] = [RECORDED + SECOND, RECORDED + DAY];
    expect([
      await check(0, soon),
      await check(1, soon),
      await check(1, tomorrow),
      await check(0, tomorrow),
    ]).toEqual(["green", "red", "green", "red"]);
  });

  test("what a silent write made may be read hours later", async () => {
    const body = (ms) => [{ at: iso(ms) }, { at: iso(ms + DAY) }, { at: iso(ms + 5 * HOUR + 7 * SECOND) }];
    const steps = [
      ["POST /a", 0, {}, {}],
      ["GET /a", 3 * HOUR, body(RECORDED), body(REPLAYED)],
    ];
    expect((await replayOf(steps)).found).toEqual([]);
  });

  test("a fixed moment stays fixed when the recording's clock passes it", async () => {
    const slot = { at: iso(RECORDED + 777 * SECOND) };
    expect((await replayOf([0, HOUR].map((afterMs) => ["GET /a", afterMs, slot, slot]))).found).toEqual([]);
  });

  test("a clock in whole seconds has to tick between two reads that were a second apart", () => {
    const causeTo = (laterMs) => {
      const clocks = new ClockCheck(new IdTable());
      return [0, 1100].flatMap((ms) => {
        const [recorded, replayed] = [RECORDED, REPLAYED].map((start) => ({
          from: start + ms,
          to: start + ms,
        }));
        clocks.read({ recorded: { ...recorded, firstMs: RECORDED }, replayed, isWrite: false });
        const moments = [RECORDED + ms, REPLAYED + (ms && laterMs)].map((at) =>
          instantOf(FORMATS.seconds(at)),
        );
        return clocks.mismatch(...moments, { name: "at" }) ?? [];
      });
    };
    expect([causeTo(1100).length, causeTo(0).length]).toEqual([0, 1]);
  });

  test("calibrate masks a moment that was recorded on the full hour", async () => {
    const hour = Date.UTC(2020, 0, 1, 9);
    const { origin } = await serve(() => ({ body: { at: iso(REPLAYED) } }));
    clockAt(REPLAYED);
    const masksFor = async (ms) =>
      (await calibrate([imported([["POST /a", { body: { at: iso(hour) } }, {}, ms]])], optionsFor(origin)))
        .masks;
    expect([await masksFor(hour), await masksFor(RECORDED)]).toMatchObject([[{ as: "timestamp" }], []]);
  });

  test("the clock of a recorded server that is off is taken from its Date header", async () => {
    clockAt(REPLAYED);
    const ahead = RECORDED + 47 * SECOND;
    const recording = imported([
      ["GET /a", { body: { at: iso(ahead) }, headers: { date: FORMATS.HTTP(ahead) } }, {}, RECORDED],
    ]);
    const behind = (ms) => serve(() => ({ body: { at: iso(ms) }, headers: { date: FORMATS.HTTP(ms) } }));
    expect((await replayOn(await behind(REPLAYED - 33 * SECOND), recording, { rules })).verdict).toBe(
      "green",
    );
    expect((await replayOn(await behind(FROZEN), recording, { rules })).verdict).toBe("red");
  });

  test("the offered mask accepts a row from a start long before the recording, and calibrate proposes it", async () => {
    const steps = [["GET /a", 0, { at: iso(RECORDED - 5.4321 * HOUR) }, { at: iso(REPLAYED - 700) }]];
    const mask = ruleIn((await replayOf(steps)).differences[0].example.note);
    expect(mask).toEqual({ route: "GET /a", path: "$.body.at", as: "timestamp", moment: "clock" });
    expect((await replayOf(steps, { rules: { masks: [mask] } })).verdict).toBe("green");
    const { origin } = await serve(() => ({ body: steps[0][3] }));
    const recording = imported([["GET /a", { body: steps[0][2] }, {}, RECORDED]]);
    expect((await calibrate([recording], optionsFor(origin))).masks).toMatchObject([mask]);
  });

  test("a cookie keeps its lifetime, with no rule", async () => {
    clockAt(REPLAYED);
    const setting = (ms, at) => ({
      headers: { "set-cookie": `theme=dark; Expires=${FORMATS.HTTP(ms + at)}`, date: FORMATS.HTTP(at) },
    });
    const recording = imported([["GET /a", setting(30 * DAY, RECORDED), {}, RECORDED]]);
    const verdicts = [];
    for (const ms of [30 * DAY, -DAY, HOUR, 365 * DAY])
      verdicts.push((await replayOn(await serve(() => setting(ms, REPLAYED)), recording)).verdict);
    expect(verdicts).toEqual(["green", "red", "red", "red"]);
  });

  test('"moment": "any" checks only the format', async () => {
    const options = { rules: { masks: [{ ...rules.masks[0], moment: "any" }] } };
    expect(await verdictOn(iso(RECORDED), iso(FROZEN), options)).toBe("green");
    expect(await verdictOn(iso(RECORDED), FROZEN, options)).toBe("red");
  });
});

describe("with no times in the recording", () => {
  test("a seeded date does not become the present beside a moment that was the present", async () => {
    const seeded = Date.parse("2019-05-06T07:08:09Z");
    const body = (...moments) => moments.map((ms) => ({ at: iso(ms) }));
    const check = async (ms) =>
      (await replayOf([["GET /a", 0, body(RECORDED, seeded), body(REPLAYED, ms)]], { isTimed: false }))
        .verdict;
    expect([await check(seeded), await check(REPLAYED)]).toEqual(["green", "red"]);
  });

  test("a clock that stands still between two writes is red", async () => {
    const lines = [0, 5 * SECOND].map((ms) => exchange("POST /a", { body: { at: iso(RECORDED + ms) } }));
    const check = async (now) =>
      (
        await replayOn(await serve(() => ({ body: { at: iso(now()) } })), opened(recordingText(lines)), {
          rules,
        })
      ).verdict;
    const start = Math.floor(Date.now() / SECOND) * SECOND - 1;
    const verdicts = [await check(Date.now), await check(() => start), await check(() => start + 99 * DAY)];
    expect(verdicts).toEqual(["green", "red", "red"]);
  });
});

describe("through the proxy", () => {
  const stamping = (now) => serve(({ url }) => ({ body: url === "/plain" ? {} : { at: iso(now()) } }));
  const recordOf = async (paths) =>
    recorded(await stamping(Date.now), async ({ origin }) => {
      for (const path of paths) await fetch(origin + path, { method: "POST" }).then(() => sleep(10));
    });

  test("only a line that shows a moment has a time, and a clock that stops at its first reading is red", async () => {
    const recording = await recordOf(["/plain", "/a", "/a"]);
    expect([...recording.turns()].map(({ time }) => time !== undefined)).toEqual([false, true, true]);
    expect((await replayOn(await stamping(Date.now), recording, { rules })).found).toEqual([]);
    let first;
    const stopping = await stamping(() => (first ??= Date.now()));
    expect((await replayOn(stopping, recording, { rules })).found).toEqual(["POST /a $.body.at"]);
  });

  test("a started system that reads its clock only as it starts is red", async () => {
    const { root } = project({
      "server.cjs": `const start = new Date();
        require("node:http").createServer((_, response) => response.setHeader("content-type", "application/json")
          .end(JSON.stringify({ at: process.argv[2] ? start : new Date() }))).listen(process.env.PORT, "127.0.0.1");`,
    });
    const recording = await recordOf(["/a"]);
    const check = async (start) =>
      (await replayOn({}, recording, { rules, harness: { root, start } })).verdict;
    expect([await check("node server.cjs"), await check("node server.cjs frozen")]).toEqual(["green", "red"]);
  });
});

test.for([
  ["green", Date.now, Date.now],
  ["green", () => Date.now() + HOUR, () => Date.now() + HOUR],
  ["red", Date.now, () => FROZEN],
  ["red", () => Date.now() + HOUR, () => Date.now() + 2 * HOUR],
  ["red", () => FROZEN, Date.now],
])("a live twin is %s for %o against %o", async ([verdict, old, now]) => {
  const [oracle, system] = [old, now].map((read) => inMemory(() => ({ read })));
  const subject = twin("clock", { oracle, system, rules }).operation("stamp", {
    real: ({ state }) => ({ kind: "stamp", at: new Date(state.read()) }),
  });
  expect((await runTwin(subject, { seed: 1, steps: 5 })).verdict).toBe(verdict);
});
