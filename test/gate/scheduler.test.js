// The scheduler, with checks that end when the test says so.

import { setImmediate as turnOfTheLoop } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { hasEffects, withSteps } from "../../src/gate/schedule/order.js";
import { runScheduled } from "../../src/gate/schedule/scheduler.js";
import { watchWrites } from "../../src/gate/schedule/writes.js";
import { project } from "../support/project.js";

const command = (more) => ({ kind: "command", run: "true", ...more });
const tests = (more) => ({ kind: "tests", run: "runner {report}", ...more });
const twin = (more) => ({ kind: "twin", ...more });
const parity = (more) => ({ kind: "parity", needs: [], ...more });
const FREE = { needs: [] };

function scheduled(checks, options = {}, user = project({ "dist/app.js": "old", "data.txt": "old" })) {
  const open = new Map();
  const starts = [];
  const done = runScheduled({
    root: user.root,
    checks: Object.entries(checks),
    jobs: 4,
    run: (name, check, turn) =>
      new Promise((resolve, reject) => {
        starts.push({ name, check, ...turn });
        const end = (more) => {
          open.delete(name);
          if (more instanceof Error) reject(more);
          else resolve({ name, kind: check.kind, verdict: "green", summary: "", evidence: [], ...more });
        };
        open.set(name, end);
        turn.signal.addEventListener("abort", () => end({ verdict: "unknown" }));
      }),
    ...options,
  });
  return {
    user,
    starts,
    done,
    running: () => [...open.keys()],
    /** Waits until exactly these are running. */
    async runs(...names) {
      await turnOfTheLoop();
      await expect.poll(() => [...open.keys()].sort(), { interval: 1, timeout: 5000 }).toEqual(names.sort());
    },
    async end(name, result, files) {
      await expect.poll(() => open.has(name), { interval: 1, timeout: 5000 }).toBe(true);
      user.write(files ?? {});
      open.get(name)(typeof result === "string" ? { verdict: result } : result);
      await turnOfTheLoop();
    },
    verdicts: async () =>
      (await done).map(({ name, verdict, facts }) => `${name} ${facts?.notRun ?? verdict}`),
  };
}

test("the cheap kinds start first, as many as there are jobs, and results keep the file's order", async () => {
  const gate = scheduled({ twin: twin(), unit: tests(), lint: command(), types: command() }, { jobs: 2 });
  await gate.runs("lint", "types");
  await gate.end("types");
  await gate.runs("lint", "unit");
  await gate.end("unit");
  await gate.runs("lint", "twin");
  await gate.end("twin");
  await gate.end("lint", "red");
  expect(await gate.verdicts()).toEqual(["twin green", "unit green", "lint red", "types green"]);
});

test("one job keeps the file's order, but for the checks that state their needs", async () => {
  const gate = scheduled({ twin: twin(), lint: command(), types: command(FREE) }, { jobs: 1 });
  for (const name of ["types", "twin", "lint"]) {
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
    const user = project();
    const one = fc.record({
      needs: fc.option(fc.uniqueArray(fc.nat(5), { maxLength: 2 }), { nil: undefined }),
      run: fc.constantFrom("true", "make"),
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
          return { name, verdict: isRed ? "red" : "green", evidence: [] };
        };
        const results = await runScheduled({ root: user.root, checks, jobs, run });
        const due = checks.filter(([, { needs = [] }]) => needs.every((need) => passed.has(need)));
        expect(started.sort()).toEqual(due.map(([name]) => name).sort());
        expect(results.map(({ name }) => name)).toEqual(checks.map(([name]) => name));
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });
});

test("--fail-fast stops what runs and starts no more, at a red check but not at an unknown one", async () => {
  const checks = { slow: tests(), odd: command(), lint: command(), late: twin(), last: twin() };
  const gate = scheduled(checks, { jobs: 3, failFast: true });
  await gate.end("odd", "unknown");
  await gate.runs("slow", "lint", "late");
  await gate.end("lint", "red", { "slow.started": "" });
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
  const gate = scheduled({ a: command(), b: command() });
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

describe("a check without needs keeps the result of the file's order", () => {
  test.each([
    ["types", "tsc --noEmit && biome ci .", false],
    ["lint", "eslint --cache . && depcruise src", false],
    ["groups", "node scripts/check-installed.js", false],
    ["types", "tsc -p . && other --noEmit", true],
    ["a", "npm run build:server", true],
    ["a", "docker compose up -d", true],
    ["a", "prettier --write .", true],
    ["a", "rm -rf out", true],
    ["startDb", "./go.sh", true],
  ])("%s, running %s, is a step that others wait for: %s", (name, run, expected) => {
    expect(hasEffects([name, command({ run })])).toBe(expected);
  });

  test("such a step waits for those above it and holds up those below, red or not, unless they state their needs", async () => {
    const gate = scheduled({ unit: tests(), build: command(), lint: command(), free: twin(FREE) });
    await gate.runs("unit", "free");
    await gate.end("unit");
    await gate.runs("build", "free");
    await gate.end("build", "red");
    await gate.runs("lint", "free");
  });

  test("a system that runs already is left to its parity check", async () => {
    await scheduled({ unit: tests(), old: parity({ needs: undefined, target: "http://localhost:1" }) }).runs(
      "unit",
    );
  });

  test.each([
    ["a stale pass", tests(), "green", { "dist/app.js": "new" }, true],
    ["a pass on stale data", tests(), "green", { "data.txt": "new" }, true],
    ["a pass without new code", tests(), "green", { "test/new.test.js": "" }, true],
    ["a pass for want of a page", command(), "green", { "site/index.html": "" }, true],
    ["a pass for want of a program", command(), "green", { "out/app": "" }, true],
    ["a failure for want of a file", tests(), "red", { "cases.bin": "" }, true],
    ["a command that may read a report", command(), "red", { "coverage/lcov.info": "" }, true],
    ["a pass beside a new note", tests(), "green", { marker: "" }, false],
    [
      "a failure beside logs and reports",
      tests(),
      "red",
      { "a.log": "", "coverage/a.js": "", ".cache/a": "" },
      false,
    ],
    ["a check that states its needs", tests(FREE), "red", { "dist/app.js": "new" }, false],
  ])("%s", async (_, check, first, files, runsAgain) => {
    const gate = scheduled({ a: command(), b: check });
    await gate.end("b", first);
    await gate.end("a", "green", files);
    if (runsAgain) await gate.end("b", "unknown");
    const [, { verdict, facts }] = await gate.done;
    const note = expect.stringContaining(`"${Object.keys(files)[0]}" changed while "a" ran`);
    expect([verdict, facts?.ranAgain]).toEqual(runsAgain ? ["unknown", note] : [first, undefined]);
  });

  test("what a check below it writes puts only a failure in doubt", async () => {
    const gate = scheduled({ a: command(), b: command(), c: command() });
    await gate.end("c", "green", { "data.txt": "new" });
    await gate.end("a");
    await gate.end("b", "red");
    await gate.runs("b");
    await gate.end("b");
    await gate.runs("c");
  });

  test.each([
    ["itself", ["b", "a", "c"], "unknown"],
    ["a check below it", ["c", "b", "a"], "unknown"],
    ["a check above it alone", ["a"], "green"],
  ])(
    "a failure that may have been mended by %s ends as %j and %s",
    async (_, [writer, ...others], verdict) => {
      const gate = scheduled({ a: command(), b: command(), c: command(FREE) });
      const results = { a: "green", b: { verdict: "red", output: "drift" }, c: "green" };
      if (others.length === 0) for (const name of ["b", "c"]) await gate.end(name, results[name]);
      await gate.end(writer, results[writer], { "data.txt": "new" });
      for (const name of others) await gate.end(name, results[name]);
      await gate.end("b");
      const [, second] = await gate.done;
      expect([second.verdict, second.output]).toEqual([verdict, verdict === "green" ? undefined : "drift"]);
    },
  );

  test("the report that a ratchet writes for itself puts nothing in doubt", async () => {
    const gate = scheduled({
      a: command(),
      b: command(),
      c: { kind: "ratchet", run: "x", report: "./coverage/a" },
    });
    await gate.end("c", "green", { "coverage/a": "" });
    for (const name of ["a", "b"]) await gate.end(name);
    await gate.runs();
    expect(await gate.verdicts()).toEqual(["a green", "b green", "c green"]);
  });

  test("a ratchet that runs by itself takes along the steps that it would wait for", () => {
    const checks = Object.entries({
      build: command(),
      lint: command(),
      a: command(FREE),
      b: command(),
      down: command(),
    });
    const namesFor = (name) => withSteps(checks, [name]).map(([each]) => each);
    expect([namesFor("a"), namesFor("b")]).toEqual([["a"], ["build", "b"]]);
  });

  test("repeats come one by one, before a step below them, and with all that needs them", async () => {
    const checks = {
      a: command(),
      b: command(),
      c: tests(),
      d: twin({ needs: ["b"] }),
      e: twin({ needs: ["c"] }),
      down: command(),
    };
    const gate = scheduled(checks);
    for (const name of ["b", "c", "d"]) await gate.end(name);
    await gate.end("a", "green", { "dist/app.js": "new" });
    await gate.runs("e");
    await gate.end("e", "red");
    for (const name of ["b", "c"]) {
      await gate.runs(name);
      await gate.end(name);
    }
    await gate.runs("d", "e");
    for (const name of ["d", "e", "down"]) await gate.end(name);
    expect((await gate.done).filter(({ verdict }) => verdict !== "green")).toEqual([]);
  });

  test.each([
    ["another suite", tests(), "", true],
    ["a twin", twin(), "expected 1 to be 2", false],
    ["a twin, on a port that is taken", twin(), "listen EADDRINUSE", true],
    ["a twin, for lack of time", twin(), "Test timed out in 5000ms", true],
  ])("a suite fails beside %s", async (_, other, output, runsAgain) => {
    const gate = scheduled({ unit: tests(), other });
    await gate.end("unit", { verdict: "red", output });
    await gate.end("other");
    if (runsAgain) await gate.end("unit", { verdict: "red", output });
    expect([(await gate.verdicts())[0], gate.starts.length]).toEqual(["unit red", runsAgain ? 3 : 2]);
  });

  test("a twin that failed runs again with the same seed", async () => {
    const gate = scheduled({ a: command(), twin: twin() });
    await gate.end("twin", { verdict: "red", facts: { twins: [{ verdict: "red", seed: 7 }] } });
    await gate.end("a", "green", { "data.txt": "new" });
    await gate.runs("twin");
    expect(gate.starts.at(-1).check.seed).toBe(7);
  });

  test("checks that append to one file, new or empty, run once", async () => {
    const gate = scheduled({ a: command(), b: command() }, {}, project({ "trace.txt": "" }));
    await gate.end("b", "green", { "events.txt": "b", "trace.txt": "b" });
    await gate.end("a", "green", { "events.txt": "b a", "trace.txt": "b a" });
    await gate.runs();
    expect(await gate.verdicts()).toEqual(["a green", "b green"]);
  });

  test("a tree past the limit is not watched", () => {
    const { root } = project({ a: "", "b/c": "", "b/d": "" });
    expect([watchWrites(root, 3), watchWrites(root, 4)?.()]).toEqual([undefined, []]);
  });
});

describe("under guard", () => {
  const CHECKS = { early: command(FREE), a: command(FREE), b: tests(FREE), late: twin({ needs: ["a"] }) };
  const seeing = (...sightings) => ({ look: () => sightings.shift() ?? { isAlarmed: false } });
  const [CLEAR, ALARM] = [{ isAlarmed: false }, { isAlarmed: true }];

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
