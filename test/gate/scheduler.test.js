// The scheduler, with checks that end when the test says so.

import { setImmediate as turnOfTheLoop } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { judgeCheck } from "../../src/core/policy/check.js";
import { runChecks, runTests } from "../../src/gate/run-checks.js";
import { whyNotRun } from "../../src/gate/schedule/not-run.js";
import { inRunOrder } from "../../src/gate/schedule/order.js";
import { OBSERVED } from "../core/observed.js";

const command = (more) => ({ kind: "command", run: "true", ...more });
const tests = (more) => ({ kind: "tests", run: "runner {report}", ...more });
const twin = (more) => ({ kind: "twin", ...more });
const parity = (more) => ({ kind: "parity", needs: [], ...more });
const FREE = { needs: [] };

const treeOf = (checks, run) => ({
  project: { config: { checks: Object.fromEntries(checks) }, placeOf: () => undefined },
  run,
});
const runScheduled = ({ checks, run, ...options }) => runChecks(treeOf(checks, run), options);

function scheduled(checks, options = {}) {
  const open = new Map();
  const starts = [];
  const done = runScheduled({
    checks: Object.entries(checks),
    jobs: 4,
    run: (name, check, turn) =>
      new Promise((resolve, reject) => {
        starts.push({ name, check, ...turn });
        const end = (more) => {
          open.delete(name);
          if (more instanceof Error) reject(more);
          else
            resolve({
              name,
              kind: check.kind,
              observed: OBSERVED[more?.verdict ?? "green"],
              summary: "",
              evidence: [],
            });
        };
        open.set(name, end);
        turn.signal.addEventListener("abort", () => end({ verdict: "unknown" }));
      }),
    ...options,
  }).then((results) => results.map(judgeCheck));
  return {
    starts,
    done,
    running: () => [...open.keys()],
    /** Waits until exactly these are running. */
    async runs(...names) {
      await turnOfTheLoop();
      await expect.poll(() => [...open.keys()].sort(), { interval: 1, timeout: 5000 }).toEqual(names.sort());
    },
    async end(name, result) {
      await expect.poll(() => open.has(name), { interval: 1, timeout: 5000 }).toBe(true);
      open.get(name)(typeof result === "string" ? { verdict: result } : result);
      await turnOfTheLoop();
    },
    verdicts: async () => (await done).map((check) => `${check.name} ${whyNotRun(check) ?? check.verdict}`),
  };
}

test("a check without needs waits for all above it, whatever they are called and however they end", async () => {
  const gate = scheduled({
    twin: twin(),
    data: command({ run: "node load.js" }),
    unit: tests(),
    lint: command(),
  });
  for (const name of ["twin", "data", "unit", "lint"]) {
    await gate.runs(name);
    await gate.end(name, name === "data" ? "red" : "green");
  }
  expect(await gate.verdicts()).toEqual(["twin green", "data red", "unit green", "lint green"]);
});

test("needs allows overlap, in the file's order and within the jobs", async () => {
  const gate = scheduled(
    { twin: twin(), unit: tests(FREE), last: command(), lint: command(FREE) },
    { jobs: 2 },
  );
  await gate.runs("twin", "unit");
  await gate.end("twin");
  await gate.runs("unit", "lint");
  await gate.end("unit");
  await gate.runs("last", "lint");
});

test("a suite that failed beside another has failed, whatever it says", async () => {
  const gate = scheduled({ a: tests(), b: tests(FREE) });
  await gate.end("b", { verdict: "red", output: "listen EADDRINUSE; Test timed out in 5000ms" });
  await gate.end("a");
  expect([await gate.verdicts(), gate.starts.length]).toEqual([["a green", "b red"], 2]);
});

test.each([
  [{ a: ["c"], b: undefined, c: undefined }, "c a b"],
  [{ a: ["c"], b: [], c: undefined }, "b c a"],
  [{ a: undefined, b: ["d"], c: undefined, d: [] }, "a d b c"],
])("with the needs %j the order is %s", (needs, order) => {
  const checks = Object.entries(needs).map(([name, list]) => [name, command({ needs: list })]);
  expect(
    inRunOrder(checks)
      .map(([name]) => name)
      .join(" "),
  ).toBe(order);
});

test("a check that runs by itself takes along its needs, and the commands and suites that it waits for", async () => {
  const checks = Object.entries({
    data: command(),
    twin: twin(),
    unit: tests(),
    a: command(FREE),
    b: command(),
    c: command({ needs: ["unit"] }),
    down: command(),
  });
  const run = async (name) => ({ name, observed: OBSERVED.green, evidence: [] });
  const namesFor = async (target) =>
    (await runScheduled({ checks, run, targets: [target] })).map(({ name }) => name).join(" ");
  expect(await Promise.all(["a", "b", "c"].map(namesFor))).toEqual(["a", "data unit a b", "data unit c"]);
});

test("in a copy, the tests run after their commands however those end, and no other check does", async () => {
  const checks = {
    unit: tests({ needs: ["twin"] }),
    build: command(FREE),
    twin: twin({ needs: ["build"] }),
    lint: command(),
  };
  const started = [];
  const run = async (name, { kind }) => {
    started.push(name);
    return { name, kind, observed: OBSERVED.red, evidence: [] };
  };
  const results = await runTests(treeOf(Object.entries(checks), run));
  expect([started, results.map(({ name }) => name)]).toEqual([["build", "unit"], ["unit"]]);
});

test.each([
  ["lists its reports", { a: tests({ ...FREE, reports: ["out"] }) }],
  ["writes its own figure to a named file", { a: { kind: "ratchet", run: "x", report: "out", ...FREE } }],
  ["feeds a ratchet", { a: tests(FREE), r: { kind: "ratchet", report: "out", needs: ["a"] } }],
])("a check that %s runs alone", async (_, checks) => {
  const gate = scheduled(
    { before: twin(FREE), ...checks, after: twin({ needs: ["before"] }) },
    { only: ["a", "after"] },
  );
  for (const name of ["before", "a", "after"]) {
    await gate.runs(name);
    await gate.end(name);
  }
});

describe("needs", () => {
  const CHAIN = { c: command({ needs: ["b"] }), b: command({ needs: ["a"] }), a: tests(), other: twin(FREE) };

  test.each(["red", "unknown"])("behind a need that is %s nothing runs, and it says why", async (verdict) => {
    const gate = scheduled(CHAIN);
    await gate.runs("a", "other");
    await gate.end("a", verdict);
    await gate.end("other");
    expect(await gate.done).toMatchObject([
      { verdict: "unknown", summary: 'not run: it needs "b", which did not run' },
      { verdict: "unknown", summary: `not run: it needs "a", which is ${verdict}` },
      { verdict },
      { verdict: "green" },
    ]);
  });

  test("--only takes what is needed along, and nothing else", async () => {
    const gate = scheduled(CHAIN, { only: ["b"] });
    await gate.end("a");
    await gate.end("b");
    expect(await gate.verdicts()).toEqual(["c only", "b green", "a green", "other only"]);
  });

  test("in any graph and any order of endings, each check runs once, after its needs and within the jobs", async () => {
    const one = fc.record({
      needs: fc.option(fc.uniqueArray(fc.nat(5), { maxLength: 2 }), { nil: undefined }),
      isRed: fc.boolean(),
      turns: fc.nat(3),
      place: fc.nat(),
    });
    const property = fc.asyncProperty(
      fc.array(one, { maxLength: 6 }),
      fc.integer({ min: 1, max: 3 }),
      async (all, jobs) => {
        const checks = all
          .map((each, index) => [
            `c${index}`,
            command({ ...each, needs: each.needs?.filter((need) => need < index).map((need) => `c${need}`) }),
          ])
          .sort(([, a], [, b]) => a.place - b.place);
        const [started, passed] = [[], new Set()];
        let running = 0;
        const run = async (name, { needs = [], isRed, turns }) => {
          started.push(name);
          expect(++running).toBeLessThanOrEqual(jobs);
          expect(needs.filter((need) => !passed.has(need))).toEqual([]);
          for (let turn = 0; turn < turns; turn++) await turnOfTheLoop();
          running--;
          if (!isRed) passed.add(name);
          return { name, observed: OBSERVED[isRed ? "red" : "green"], evidence: [] };
        };
        const results = await runScheduled({ checks, jobs, run });
        const due = checks.filter(([, { needs = [] }]) => needs.every((need) => passed.has(need)));
        expect(started.sort()).toEqual(due.map(([name]) => name).sort());
        expect(results.map(({ name }) => name)).toEqual(checks.map(([name]) => name));
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

test("--fail-fast stops what runs and starts no more, at a red check but not at an unknown one", async () => {
  const checks = {
    slow: tests(),
    odd: command(FREE),
    lint: command(FREE),
    late: twin(FREE),
    last: twin(FREE),
  };
  const gate = scheduled(checks, { jobs: 3, failFast: true });
  await gate.end("odd", "unknown");
  await gate.runs("slow", "lint", "late");
  await gate.end("lint", "red");
  expect(await gate.verdicts()).toEqual([
    "slow fail-fast",
    "odd unknown",
    "lint red",
    "late fail-fast",
    "last fail-fast",
  ]);
  expect(gate.starts).toHaveLength(4);
});

test("an error in one check stops the others before it is thrown", async () => {
  const gate = scheduled({ a: command(), b: command(FREE) });
  const thrown = expect(gate.done).rejects.toThrow("a bug");
  await gate.end("a", new Error("a bug"));
  await thrown;
  expect(gate.running()).toEqual([]);
});

test.each([
  [{ target: "http://localhost:3000" }, { target: "http://127.0.0.1:3000/v2" }, ["a"]],
  [{ webhook: 4000 }, { webhook: "0.0.0.0:4000" }, ["a"]],
  [{ nats: "nats://localhost" }, { nats: "nats://127.0.0.1:4222" }, ["a"]],
  [{ target: "http://localhost:3000" }, { target: "http://localhost:3001" }, ["a", "b"]],
  [{ start: "serve" }, { start: "serve" }, ["a", "b"]],
])("of parity checks with %j and %j, %j run at once", async (one, other, running) => {
  await scheduled({ a: parity(one), b: parity(other) }).runs(...running);
});

describe("under guard", () => {
  const CHECKS = { early: command(FREE), a: command(FREE), b: tests(FREE), late: twin({ needs: ["a"] }) };
  const seeing = (...sightings) => ({ isAlarmed: () => sightings.shift() ?? false });
  const [CLEAR, ALARM] = [false, true];

  test("an alarm voids all that were running, and nothing starts after it", async () => {
    const gate = scheduled(CHECKS, seeing(CLEAR, ALARM, ALARM));
    for (const name of ["early", "a", "b"]) await gate.end(name);
    expect(await gate.verdicts()).toEqual(["early green", "a red", "b red", "late alarm"]);
  });

  test("an alarm that is gone once the tree is still voids nothing", async () => {
    const gate = scheduled(CHECKS, seeing(CLEAR, ALARM));
    for (const name of ["early", "a"]) await gate.end(name);
    await gate.runs("b");
    for (const name of ["b", "late"]) await gate.end(name);
    expect(await gate.verdicts()).toEqual(["early green", "a green", "b green", "late green"]);
  });
});
