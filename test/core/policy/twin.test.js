import { expect, test } from "vitest";
import { faultsOf } from "../../../src/core/policy/check.js";
import { evidenceIn, gapsIn, hasReadSomething } from "../../../src/core/policy/twin.js";

const twin = (more) => ({ problems: [], ...more });
const operation = (more) => ({ name: "put", covers: [], isProven: true, sent: 1, ...more });
const observer = (more) => ({ name: "all", covers: [], isProven: true, wasRead: true, ...more });
const tally = (more) => ({
  ...{ operations: [operation()], observers: [observer()], invariants: [], hits: [] },
  ...{ kindsMade: ["user"], refs: [{ kind: "user", operation: "put" }], groups: 0 },
  ...more,
});

test.each([
  [[twin(), twin({ litmus: [{ fate: "caught" }, { fate: "waived" }] })], true, []],
  [[twin(), twin({ counterexample: {} })], true, ["divergence"]],
  [[twin({ litmus: [{ fate: "caught" }, { fate: "survived" }] })], true, ["planted-fault-survived"]],
  [[twin({ problems: [{}] })], true, ["not-all-judged"]],
  [[twin()], false, ["not-all-judged"]],
  [[], true, ["not-all-judged"]],
])("the twins %j, with ranAll %s, have the faults %j", (twins, ranAll, faults) => {
  expect(faultsOf({ observed: { kind: "twin", twins, ranAll }, evidence: [] })).toEqual(faults);
});

test.each([
  [{}, []],
  [{ kindsMade: [] }, [{ gap: "ref-never-made", kind: "user", operation: "put" }]],
  [{ operations: [operation({ sent: 0 })] }, [{ gap: "operation-unreached", name: "put" }]],
  [
    { observers: [observer({ wasRead: false, each: "user" })] },
    [{ gap: "observer-unreached", name: "all", each: "user" }],
  ],
  [{ live: { answered: ["put", "all"], rules: [{ wasMet: false }, { isOwn: true, wasMet: true }] } }, []],
  [
    { live: { answered: ["put", "all"], rules: [{ text: "delta", isOwn: true, wasMet: false }] } },
    [{ gap: "delta-never-met", text: "delta" }],
  ],
  [{ live: { answered: ["put"] } }, [{ gap: "only-threw", name: "all" }]],
  [{ operations: [operation({ isProven: false })] }, []],
  [{ operations: [operation({ isProven: false })], observers: [] }, [{ gap: "nothing-compared" }]],
])("a run with %j has the gaps %j", (more, gaps) => {
  expect(gapsIn(tally(more), false)).toEqual(gaps);
});

test("a run that was to look for races needs steps that overlapped", () => {
  expect([0, 1].map((groups) => gapsIn(tally({ groups }), true))).toEqual([
    [{ gap: "nothing-overlapped" }],
    [],
  ]);
});

test("a part is evidence only for what it covers, and passes only if it compared something", () => {
  const declaredAt = { file: "shop.twin.ts", line: 7 };
  const parts = tally({
    operations: [operation({ covers: ["A"], declaredAt }), operation({ name: "idle" })],
    observers: [observer({ covers: ["B"], isProven: false })],
    hits: [{ id: "C", operation: "put" }, { id: "D" }],
    invariants: [{ name: "sum", covers: ["E"], atAnswer: true }],
  });
  const item = (name, id, outcome) => ({
    source: "twin",
    name: `shop: ${name}`,
    claims: [id],
    mentions: [],
    outcome,
  });
  expect(evidenceIn(parts, "shop")).toEqual([
    { ...item("put", "A", "passed"), declaredAt },
    item("all", "B", "unreached"),
    { ...item("put", "C", "passed"), declaredAt },
    item("sum", "E", "passed"),
  ]);
});

test.each([
  [true, false, false, true],
  [false, true, true, true],
  [true, true, false, false],
  [false, false, false, false],
])(
  "an invariant that read an answer (%s), a reading (%s) and content (%s) shows something: %s",
  (atAnswer, atObservation, atContent, shows) => {
    expect(hasReadSomething({ atAnswer, atObservation, atContent })).toBe(shows);
  },
);
