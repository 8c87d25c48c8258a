// Held round trips and injected failures, on a real service and Postgres.

import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { postgres, runTwin } from "../../src/index.js";
import { findLocalPostgres } from "../../src/systems/postgres/local-binaries.js";
import { Eligibility } from "../../src/twin/conditions/eligibility.js";
import { definitionOf } from "../../src/twin/definition.js";
import { describeSteps } from "../../src/twin/describe.js";
import { Driver } from "../../src/twin/driver.js";
import { alone, rerun } from "../../src/twin/replay.js";
import { runDefinition } from "../../src/twin/run.js";
import { diagnose } from "../../src/twin/shrink/diagnose.js";
import { Vocabulary } from "../../src/twin/source/vocabulary.js";
import { need } from "../support/needs.js";
import { FIXTURES } from "../support/project.js";
import { tillTwin } from "../support/till.js";

const cluster = postgres({ server: "local" });
let server;
beforeAll(async () => {
  if (findLocalPostgres()) server = await cluster.start();
});
beforeEach((context) => need(context, "postgres"));
afterAll(() => server && cluster.stop(server));

const till = (options) => tillTwin({ server: server.url, ...options });
const step = (operation, args = {}, more = {}) => ({ operation, args, makes: [], ...more });
const at = (side, statement) => ({ side, statement, nth: 1 });
const move = (amount, more) => step("move", { amount }, more);
const failing = (given, kind, side, statement) => ({
  ...given,
  failure: { kind, at: side && at(side, statement) },
});
const held = (first, hold, second) => [
  { ...first, overlap: { group: 1, client: 1, hold } },
  { ...second, overlap: { group: 1, client: 2 } },
];
const FIRST_ANSWER = { side: "after", nth: 1 };
const AFTER_ITS_READ = { side: "after", nth: 2 };
const INTO_SAFE = "update safe set cash = cash + $1";
const PAYOUT = "PAYMENTS_URL POST /payouts";
const VOUCHER = "<voucher#1>";

/** One service for the tests of a suite, which switch its fault. */
function sequencesOn(makeTwin) {
  let harness;
  afterAll(() => harness?.driver.stop());
  return async (fault, steps) => {
    if (!harness) {
      const definition = definitionOf(makeTwin());
      const context = { root: FIXTURES, note() {}, needsControl: true };
      harness = { definition, driver: new Driver(definition.system, context, 20_000) };
      await harness.driver.start();
    }
    const { driver } = harness;
    await driver.reset();
    for (let instance = 0; instance < driver.control.instances; instance++)
      await driver.control.on(instance, () => driver.handle.put(`/fault/${fault}`));
    return rerun(harness, steps);
  };
}

describe("a sequence", () => {
  const run = sequencesOn(till);
  const redeem = step("redeem", { id: VOUCHER });
  const [lead, reading, write] = [
    move(1, { overlap: { group: 1, client: 1 } }),
    ...held(step("observe safe"), FIRST_ANSWER, move(1)),
  ];

  test.each([
    ["no lock", held(move(7), AFTER_ITS_READ, move(7))],
    ["no lock", [step("issue"), ...held(redeem, AFTER_ITS_READ, redeem)]],
    ["two reads", held(step("observe total"), FIRST_ANSWER, move(1))],
    ["cache", [lead, reading, write]],
    ["no transaction", [failing(move(1), "error", "before", INTO_SAFE)]],
    ["no transaction", [failing(move(1), "cut", "before", INTO_SAFE)]],
    ["swallowed commit", [failing(move(1), "error", "before", "commit")]],
    ["no rollback", [failing(move(1), "error", "before", INTO_SAFE), move(1)]],
    ["new key", [failing(step("pay", { key: 1 }), "cut", "after", PAYOUT)]],
  ])("shows the fault %s at its first try, and passes without it (case %#)", async (fault, steps) => {
    const correct = await run("", steps);
    expect([correct.failure, correct.undecided, correct.steps.length]).toEqual([
      undefined,
      undefined,
      steps.length,
    ]);
    expect(correct.logs.some((log) => log.reached)).toBe(true);
    expect((await run(fault, steps)).failure?.kind).toBe("divergence");
  });

  test("goes on when the second step only keeps trying for a lock", async () => {
    const { failure, undecided, logs } = await run(
      "spin lock",
      held(move(7), at("after", INTO_SAFE), move(7)),
    );
    expect([failure, undecided]).toEqual([undefined, undefined]);
    expect(logs[1].trips.length).toBeLessThan(200);
  });

  test("drops the second of two steps that retire one id, once they no longer overlap", async () => {
    const { failure, steps } = await run("", [
      step("issue"),
      ...held(redeem, AFTER_ITS_READ, redeem).map(alone),
    ]);
    expect([failure, steps.length]).toEqual([undefined, 2]);
  });

  test("goes on when Postgres says that the second step waits for a lock", async () => {
    const { logs, steps } = await run("", held(move(7), AFTER_ITS_READ, move(7)));
    expect(logs[1].trips[1]).toMatchObject({
      statement: "select cash from till for update",
      event: "waits for a lock",
    });
    expect(steps[0].overlap.hold).toEqual(at("after", "select cash from till for update"));
  });

  test.each([
    ["before", 10],
    ["after", 9],
  ])("with a cut %s the commit is not done, or done, and goes on from there", async (side, left) => {
    const { failure, world } = await run("", [failing(move(1), "cut", side, "commit")]);
    expect([failure, world.model.till]).toEqual([undefined, left]);
  });

  test("sends a step with onFailure: retry until it is answered", async () => {
    const trace = await run("", [failing(step("pay", { key: 1 }), "error", "before", PAYOUT)]);
    expect(trace.failure).toBeUndefined();
    expect(describeSteps(trace)).toBe(
      `  1. pay({ key: 1 })\n       ! \`${PAYOUT}\` is answered with 500; sent again\n       → 200`,
    );
  });

  test("may have made an id that nobody saw", async () => {
    const lost = failing(step("issue"), "cut", "after", "insert into vouchers default values returning id");
    const { failure, steps } = await run("", [lost, step("issue"), move(1)]);
    expect([failure, steps.length]).toEqual([undefined, 3]);
  });

  test("loses a failure that its step does not come to", async () => {
    const { failure, steps } = await run("", [move(10), failing(move(1), "error", "before", INTO_SAFE)]);
    expect([failure, steps[1].failure]).toEqual([undefined, undefined]);
  });

  test("ends, with no fault, where the process exits on a lost connection; but not on a failed statement", async () => {
    const cut = await run("exits on a lost connection", [
      failing(move(1), "cut", "before", "commit"),
      move(1),
    ]);
    expect([cut.failure, cut.steps.length]).toEqual([undefined, 1]);
    expect((await run("crash", [failing(move(1), "error", "before", "commit")])).failure.kind).toBe("crash");
  });
});

describe("with onRestart and two instances", () => {
  const run = sequencesOn(() => till({ instances: 2 }).onRestart(() => {}));

  test("a mutex in the process holds on one instance, and not across two", async () => {
    expect((await run("mutex", held(move(7), AFTER_ITS_READ, move(7)))).failure).toBeUndefined();
    const across = await run("mutex", held(move(7), AFTER_ITS_READ, move(7, { instance: 2 })));
    expect(across.failure.kind).toBe("divergence");
  });

  test("a kill right after the answer finds the step done", async () => {
    const { failure, world, logs } = await run("", [failing(move(1), "kill")]);
    expect([failure, world.model.till, logs[0].wasRestarted]).toEqual([undefined, 9, true]);
  });

  test("a kill between two writes shows a missing transaction", async () => {
    const steps = [failing(move(1), "kill", "before", INTO_SAFE), move(1)];
    const correct = await run("", steps);
    expect([correct.failure, correct.world.model.till]).toEqual([undefined, 9]);
    expect((await run("no transaction", steps)).failure.afterFailure.nearest).toMatch(/done$/);
  });
});

describe("a run with default settings", () => {
  const search = (twin, options) => runTwin(twin, { seed: 1, steps: 400, root: FIXTURES, ...options });

  test("is green on the correct service, and says what it tried and left out", async () => {
    const twin = till()
      .setUp({ model: () => {}, real: () => {} })
      .operation("twice", {
        model: () => ({ status: 200 }),
        real: (api) => api.get("/safe").then(() => api.get("/safe")),
      })
      .operation("spared", {
        model: () => ({ status: 200 }),
        real: (api) => api.get("/safe"),
        onFailure: "skip",
      });
    const { verdict, report, conditions } = await search(twin, { steps: 200 });
    expect(verdict, report).toBe("green");
    expect(Math.min(conditions.overlaps.tried, conditions.failures.tried)).toBeGreaterThan(5);
    expect(conditions.overlaps.notes).toEqual([expect.stringMatching(/^not of "twice": .*several requests/)]);
    expect(conditions.failures.notes).toEqual([
      'not in "spared": onFailure is "skip"',
      expect.stringMatching(/^not in "twice"/),
    ]);
    expect(report).toContain("  restarts   not tried: add .onRestart() to the twin");
  });

  test("finds a race, and shows both callers' statements", async () => {
    const { counterexample, report } = await search(till({ fault: "no lock" }), { failures: false });
    expect(counterexample).toMatchObject({ flaky: false });
    expect(counterexample.steps.length).toBeLessThanOrEqual(3);
    expect(report).toMatch(/client 1 +client 2\n {2}\d: begin\n[\s\S]*\n {60}\d: begin\n/);
    expect(report).toContain("failures: false })");
  });

  test("finds a missing transaction, and shrinks it to the step that met the failure", async () => {
    const { counterexample, report } = await search(till({ fault: "no transaction" }), { concurrency: 1 });
    expect(
      counterexample.steps.filter(({ failure }) => failure),
      report,
    ).toHaveLength(1);
    // A lost voucher shows only when the step is sent again.
    expect(counterexample.steps.length).toBeLessThanOrEqual(3);
  });

  test("repeats a failure that leaks a connection, until the pool is empty", async () => {
    const options = { concurrency: 1, stepTimeoutMs: 2000, shrinkTimeMs: 1 };
    const { counterexample, report } = await search(till({ fault: "leak" }), options);
    expect(counterexample, report).toMatchObject({ kind: "hang", flaky: false });
  });

  test.each([
    ["atomic", "red"],
    ["skip", "green"],
  ])("a reading that sees a step half done, whose onFailure is %s, is %s", async (onFailure, verdict) => {
    const definition = definitionOf(till({ fault: "no transaction" }));
    const operations = [{ ...definition.operations[0], onFailure }];
    const twin = { ...definition, operations, observers: definition.observers.slice(0, 1) };
    const driver = new Driver(twin.system, { root: FIXTURES, note() {}, needsControl: true }, 5000);
    onTestFinished(() => driver.stop());
    await driver.start();
    const trace = await rerun(
      { definition: twin, driver },
      held(move(1), at("before", INTO_SAFE), step("observe total")),
    );
    const eligibility = new Eligibility({}, { requestsOf: () => 1 });
    expect(trace.failure.kind).toBe("divergence");
    expect(await eligibility.excuses({ definition: twin, driver }, trace)).toBe(verdict === "green");
  });

  test("joins the sequences whose failures have emptied the pool between them", async () => {
    const definition = definitionOf(till({ fault: "leak" }));
    const driver = new Driver(definition.system, { root: FIXTURES, note() {}, needsControl: true }, 1000);
    onTestFinished(() => driver.stop());
    await driver.start();
    const twin = { definition, driver, vocabulary: new Vocabulary(definition), shrinkTimeMs: 1 };
    const leaking = failing(move(1), "error", "before", INTO_SAFE);
    const history = [[leaking], [leaking], [leaking]];
    for (const steps of history) await rerun(twin, steps);
    const { flaky, trace } = await diagnose(twin, await rerun(twin, [leaking, move(1)]), history);
    expect([flaky, trace.steps.filter(({ failure }) => failure).length]).toEqual([false, 4]);
  });

  test("finds neither fault with both turned off", async () => {
    const options = { concurrency: 1, failures: false, steps: 60 };
    const { verdict, conditions } = await search(till({ fault: "no transaction" }), options);
    expect([verdict, conditions.overlaps.tried, conditions.failures.tried]).toEqual(["green", 0, 0]);
  });

  test("tries each round trip where a saved one is gone", async () => {
    const saved = [
      {
        file: "old.json",
        flaky: false,
        steps: [failing(move(1), "error", "before", "update vault set cash = $1")],
      },
    ];
    const replayed = (fault) =>
      runDefinition(definitionOf(till({ fault })), {
        budget: { seed: 1, shrinkTimeMs: 1 },
        repeat: () => "",
        saved,
        replaysOnly: true,
      });
    expect((await replayed("no transaction")).counterexample.steps[0].failure.at.statement).toBe(INTO_SAFE);
    expect(await replayed("")).toMatchObject({
      problems: [],
      notes: expect.arrayContaining(["1 saved counterexample no longer fails."]),
    });
  });
});

test.each([
  [undefined, true],
  ["restart", false],
])("with the reset %s, a service offers to be restored without a restart: %s", async (reset, offers) => {
  const { system } = definitionOf(till({ reset }));
  const driver = new Driver(system, { root: FIXTURES, note() {}, needsControl: true }, 20_000);
  await driver.start();
  onTestFinished(() => driver.stop());
  await driver.handle.post("/move", { amount: 1 });
  expect(await driver.control.restore?.()).toBe(offers || undefined);
  expect((await driver.handle.get("/safe")).body).toBe(offers ? 0 : 1);
});
