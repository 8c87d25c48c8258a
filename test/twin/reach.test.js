// What every run tells of itself: operations by outcome, and what it never reached or checked.

import { expect, test } from "vitest";
import { anything, fc, partial, runTwin } from "../../src/index.js";
import { Coverage } from "../../src/twin/coverage.js";
import { definitionOf } from "../../src/twin/definition.js";
import { describeReach, reachOf } from "../../src/twin/reach.js";
import { addUp } from "../../src/twin/tally.js";
import { add, counterTwin, walletTwin } from "../support/wallet.js";

const run = (subject, options) => runTwin(subject, { seed: 1, steps: 200, ...options });

test("each step is counted under the kind of its answer, the commonest first", async () => {
  const { reach, operations, report } = await run(walletTwin(), { steps: 400 });
  const counts = reach.outcomes.spend.map(({ steps }) => steps);
  expect(reach.outcomes.spend.map(({ outcome }) => outcome).sort()).toEqual([
    'refused: "account"',
    'refused: "amount"',
    'refused: "funds"',
    "{ balance }",
  ]);
  expect([counts, counts.reduce((a, b) => a + b)]).toEqual([
    counts.toSorted((a, b) => b - a),
    operations.spend,
  ]);
  expect(report).toMatch(/Operations by outcome:\n {2}open {3}\d+ × \{ id \}\n/);
  expect(reach).toMatchObject({ unreachedCriteria: [], uncheckedFields: { answers: {}, readings: {} } });
  expect(report).not.toMatch(/never reached|unchecked/);
});

test("a criterion and a branch that no argument can reach are named, and are no evidence", async () => {
  const { verdict, reach, report, evidence } = await run(
    counterTwin({
      model: (model, { amount }, { hit }) => {
        if (amount > 1000) hit("LARGE");
        hit("ANY");
        return add(model, amount);
      },
    }),
  );
  expect([verdict, reach.unreachedCriteria]).toEqual(["green", ["LARGE"]]);
  expect(reach.untakenBranches).toEqual([expect.stringMatching(/^amount > (1000|1e3) was never true$/)]);
  expect(report).toMatch(/Criteria never reached: LARGE\nBranches of the model never taken:\n {2}amount/);
  expect(evidence.flatMap(({ claims }) => claims)).toEqual(["ANY"]);
});

test("a criterion that the first step broke is not called unreached", async () => {
  const { counterexample, reach } = await run(counterTwin({ covers: ["ADD"], real: () => -1 }));
  expect([counterexample.criteria, reach.unreachedCriteria]).toEqual([["ADD"], []]);
});

test("unchecked fields are listed by outcome, under one name for all items", async () => {
  const loose = counterTwin({
    args: { amount: fc.nat(1) },
    model: (_model, { amount }) => (amount ? partial({ status: 200 }) : { status: 400, why: "zero" }),
    real: (_, { amount }) =>
      amount ? { status: 200, why: "", items: [{ id: 1 }, { id: 2 }] } : { status: 400, why: "zero" },
  }).observe("state", { model: () => ({ on: true, at: anything() }), real: () => ({ on: true, at: 5 }) });
  const { reach, report } = await run(loose);
  expect(reach.uncheckedFields).toEqual({
    answers: { add: ["why in 200", "items[*].id in 200"] },
    readings: { state: ["at"] },
  });
  expect(report).toContain("leaves unchecked:\n  add    why in 200; items[*].id in 200\n  state  at");
});

test("the tallies of two runs add up to what either reached", () => {
  const tally = (isFirst) => ({
    operations: [
      {
        name: "add",
        covers: [],
        isProven: !isFirst,
        unchecked: [isFirst ? "a" : "b"],
        sent: 2,
        outcomes: [{ outcome: "200", steps: 2 }],
      },
    ],
    observers: [{ name: "count", covers: [], isProven: !isFirst, unchecked: [], wasRead: !isFirst }],
    invariants: [
      { name: "sane", covers: [], atAnswer: !isFirst, atObservation: !isFirst, atContent: !isFirst },
    ],
    hits: [{ id: "ADD", ...(!isFirst && { operation: "add" }) }],
    kindsMade: isFirst ? [] : ["account"],
    refs: [],
    conditions: [{ text: "add: amount > 1", wasTrue: isFirst, wasFalse: !isFirst }],
    groups: 1,
    tried: { failures: 1, kills: 0, instants: 0, instances: 2 },
    notTried: { failures: [isFirst ? "not in a" : "not in b"] },
  });
  const [add] = tally(false).operations;
  const placed = {
    ...tally(true),
    invariants: [{ name: "sum", declaredAt: { file: "a.twin.js", line: 7 } }],
  };
  expect(addUp([placed, placed]).invariants).toEqual(placed.invariants);
  expect(addUp([tally(true), tally(false)])).toEqual({
    ...tally(false),
    operations: [{ ...add, unchecked: ["a", "b"], sent: 4, outcomes: [{ outcome: "200", steps: 4 }] }],
    conditions: [{ text: "add: amount > 1", wasTrue: true, wasFalse: true }],
    groups: 2,
    tried: { failures: 2, kills: 0, instants: 0, instances: 2 },
    notTried: { failures: ["not in a", "not in b"] },
  });
});

test("code is unreached if no worker reached it, and a long list is counted", () => {
  const block = (line, endLine = line, column = 0) => ({
    line,
    column,
    endLine,
    endColumn: column + 5,
    text: "…",
  });
  const tallyOf = (code) => ({ ...new Coverage(definitionOf(counterTwin())).tally, code });
  const one = tallyOf([{ file: "a.js", unreached: [block(1, 9), block(12), block(20), block(30)] }]);
  const many = Array.from({ length: 120 }, (_, at) => block(at + 1));
  const other = tallyOf([
    { file: "a.js", unreached: [block(3, 4), block(11, 14), block(20, 20, 9), block(30)] },
    { file: "b.js", unreached: many },
  ]);
  const reach = reachOf(addUp([one, other]));
  const places = reach.code.unreached.map(({ file, line }) => `${file}:${line}`);
  expect([places.slice(0, 4), places.length, reach.code.omitted]).toEqual([
    ["a.js:3", "a.js:12", "a.js:30", "b.js:1"],
    100,
    23,
  ]);
  expect(describeReach(reach)).toContain("  b.js:5  …\n  … and 115 more");
  // As that of a released shard file.
  expect(reachOf(addUp([one, tallyOf(undefined)])).code).toBeUndefined();
});
