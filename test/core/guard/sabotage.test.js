// Which sabotage a doubted test must notice.

import { expect, test } from "vitest";
import { refusalsAmong } from "../../../src/core/guard/sabotage.js";

const UNITS = ["add", "mul", "rate", "stub"].map((name, id) => ({
  name,
  id,
  kinds: name === "stub" ? [] : ["value"],
}));
const named = (names = []) => UNITS.filter(({ name }) => names.includes(name));
const OLD = { before: { outcome: "passed", edit: "none" } };

const FIX = { changed: ["mul"] };
const FEATURE = { changed: ["mul"], added: ["mul"], hasData: true, near: ["add", "mul"] };
const DATA = { hasData: true, near: ["rate"] };

/** Each test says whose sabotage it `notices`, what else it `runs`, and how it ends at the `base`. */
async function rule(change, tests, { suiteRuns = [], ...more } = {}) {
  const ran = new Set();
  const asked = [];
  const experiments = {
    units: UNITS,
    change: change && {
      ...{ changed: named(change.changed), added: named(change.added), near: () => named(change.near) },
      ...{ hasData: change.hasData, hasCode: change.hasCode ?? Boolean(change.changed || change.hasData) },
    },
    openStubs: named(["stub"]),
    isDuplicate: ({ isCopy }) => isCopy,
    mentions: ({ text }, units) => units.some(({ name }) => text.includes(name)),
    async search(criteria, units) {
      const findingOn = ({ tests }) => {
        const runs = named(tests.flatMap(({ notices = [], runs = [] }) => [...notices, ...runs]));
        for (const unit of runs) ran.add(unit);
        const isNoticed = named(tests.flatMap(({ notices = [] }) => notices)).some((unit) =>
          units.includes(unit),
        );
        const { fault } = tests[0];
        return {
          isNoticed,
          fault,
          ran: runs.filter((unit) => units.includes(unit)),
          unnoticed: [],
          spoiled: [],
        };
      };
      if (criteria.length > 0) asked.push(units.map(({ name }) => name).join("+"));
      return new Map(criteria.map((criterion) => [criterion, findingOn(criterion)]));
    },
    async atBase(some) {
      asked.push(`base ${some.length}`);
      return (each) => (some.includes(each) ? (each.base ?? "passes") : "absent");
    },
    notRun: (units) => units.filter((unit) => !ran.has(unit)),
    async notRunBySuite(units) {
      asked.push("suite");
      return units.filter(({ name }) => !suiteRuns.includes(name));
    },
    ...more,
  };
  const criteria = [tests].flat().map((own, index) => {
    const all = (own.all ?? [own]).map((each) => ({ text: [each.notices, each.runs].join(), ...each }));
    return { id: index, tests: all, isNewClaim: !all.some(({ wasMarked }) => wasMarked) };
  });
  const refusals = await refusalsAmong(criteria, experiments);
  const words = criteria.map(({ id }) => refusals.get(id)?.why ?? refusals.get(id)?.of ?? "proven");
  return Object.assign(words.join(", "), { asked, refusal: refusals.get(0) });
}

const [ofMul, ofAdd] = [{ notices: ["mul"] }, { notices: ["add"] }];

test.each([
  ["a test of the fix", FIX, ofMul, "proven"],
  ["a hollow test of the fix", FIX, { runs: ["mul"], base: "fails" }, "the change"],
  ["one that asserts only on old code", FEATURE, { ...ofAdd, runs: ["mul"], base: "fails" }, "the change"],
  [
    "one that only names the new code",
    FEATURE,
    { ...ofAdd, text: "typeof mul", base: "fails" },
    "the change",
  ],
  ["a test of old code, in a file that needs the new", FEATURE, { ...ofAdd, base: "absent" }, "the change"],
  [
    "the same beside a test of the new code",
    FEATURE,
    [ofMul, { ...ofAdd, base: "absent" }],
    "proven, proven",
  ],
  ["a test of old code, with no change", {}, ofAdd, "proven"],
  ["a hollow test, with no change", {}, { runs: ["add"] }, "any code"],
  ["a test of old code, beside a fix", FIX, ofAdd, "proven"],
  ["a test of old code, beside a function that no test runs", FEATURE, ofAdd, "untested"],
  [
    "one that sees a fix only through its caller",
    { ...FIX, near: ["rate"] },
    { notices: ["rate"], runs: ["mul"], text: "rate", base: "fails" },
    "proven",
  ],
  ["a test of changed data", DATA, { notices: ["rate"], base: "fails" }, "proven"],
  [
    "one that does not check what uses the data",
    DATA,
    { ...ofAdd, runs: ["rate"], base: "fails" },
    "the change",
  ],
  ["a marker on an old test, with no change", {}, { ...ofAdd, ...OLD }, "proven"],
  ["a marker on an old test of other code", FIX, { ...ofAdd, ...OLD }, "unclaimed"],
  ["a marker on a copy of it", FIX, { ...ofAdd, isCopy: true }, "unclaimed"],
  ["a copy that fails at the base", FIX, { ...ofMul, isCopy: true, base: "fails" }, "proven"],
  ["a marker on an old test of refactored code", FIX, { ...ofMul, ...OLD }, "proven"],
  [
    "the same beside code that it never runs",
    { changed: ["mul", "rate"] },
    { ...ofMul, ...OLD },
    "unclaimed",
  ],
  ["a marker on an old test, beside a proven fix", FIX, [ofMul, { ...ofAdd, ...OLD }], "proven, proven"],
  [
    "an old test and a hollow one",
    FIX,
    {
      all: [
        { ...ofAdd, ...OLD },
        { runs: ["mul"], base: "fails" },
      ],
    },
    "the change",
  ],
  ["an old marked test whose helper changed", FEATURE, { ...ofAdd, ...OLD, wasMarked: true }, "proven"],
  ["one that the helper has hollowed", {}, { runs: ["add"], ...OLD, wasMarked: true }, "any code"],
  [
    "an old test that failed at the base, and now notices the fix",
    FIX,
    { ...ofMul, before: { outcome: "failed", edit: "none" } },
    "proven",
  ],
  [
    "an old marked test, rewritten to miss the fix",
    FIX,
    { ...ofAdd, runs: ["mul"], base: "fails", wasMarked: true, before: { outcome: "passed", edit: "body" } },
    "the change",
  ],
  ["a duplicate under a marker that it had", FIX, { ...ofAdd, isCopy: true, wasMarked: true }, "proven"],
  [
    "a rewritten marked test, beside a function that no test runs",
    FEATURE,
    { ...ofAdd, wasMarked: true },
    "proven",
  ],
  ["a hollow test of old code, beside such a function", FEATURE, { runs: ["add"] }, "any code"],
  [
    "a test that names the new code, beside a test of it",
    FEATURE,
    [ofMul, { ...ofAdd, text: "mul", base: "absent" }],
    "proven, the change",
  ],
  [
    "a test that fails at the base and misses the fix, beside a test of it",
    FIX,
    [ofMul, { ...ofAdd, base: "fails" }],
    "proven, the change",
  ],
  ["a test whose file needs changed data", DATA, { notices: ["rate"], base: "absent" }, "proven"],
  ["a test of changed data that runs nothing near it", DATA, { ...ofAdd, base: "fails" }, "proven"],
  [
    "a hollow test of data, where no source changed",
    { ...DATA, hasCode: false },
    { ...ofAdd, runs: ["rate"], base: "fails" },
    "the change",
  ],
  [
    "one that leads to a fix and never runs it",
    { ...FIX, near: ["rate"] },
    { notices: ["rate"], base: "fails" },
    "the change",
  ],
  [
    "one that runs a fix, and checks what does not lead there",
    { ...FIX, near: ["rate"] },
    { ...ofAdd, runs: ["mul"], text: "add", base: "fails" },
    "the change",
  ],
  [
    "one that sees a fix through its caller, beside a new function",
    { changed: ["mul", "add"], added: ["add"], near: ["rate"] },
    { notices: ["rate"], runs: ["mul"], text: "", base: "fails" },
    "untested",
  ],
  [
    "a new stub, beside a test of the fix",
    { changed: ["mul", "stub"], added: ["stub"] },
    [ofMul, { ...ofAdd, runs: ["stub"] }],
    "proven, proven",
  ],
  ["a marker on an old test, where a file's top level changed", DATA, { ...ofAdd, ...OLD }, "unclaimed"],
  [
    "a marker on an old test, where only data changed",
    { ...DATA, hasCode: false },
    { ...ofAdd, ...OLD },
    "proven",
  ],
  ["a marker on an old hollow test", FIX, [ofMul, { runs: ["add"], ...OLD }], "proven, any code"],
  [
    "markers on two old tests, of which one notices the change",
    FIX,
    [
      { ...ofMul, ...OLD },
      { runs: ["add"], ...OLD },
    ],
    "proven, any code",
  ],
  [
    "a marker on an old test that cannot run in a copy",
    FIX,
    { runs: ["mul"], fault: "no", ...OLD },
    "any code",
  ],
  ["a new test that cannot run in a copy", FIX, { fault: "no" }, "the change"],
  ["tests without a base", undefined, [ofAdd, { runs: ["mul"] }], "proven, any code"],
])("%s", async (_, change, tests, expected) => {
  expect(String(await rule(change, tests))).toBe(expected);
});

test("a new function may be left to an unmarked test", async () => {
  expect(String(await rule(FEATURE, ofAdd, { suiteRuns: ["mul"] }))).toBe("proven");
});

test("a new stub may not", async () => {
  const change = { changed: ["stub"], added: ["stub"] };
  expect(String(await rule(change, ofAdd, { suiteRuns: ["stub"] }))).toBe("untested");
});

test("in a loop, a test of old code proves nothing while a stub waits that no test runs", async () => {
  const inLoop = (suiteRuns) => rule({}, ofAdd, { isLoop: true, suiteRuns }).then(String);
  expect([await inLoop([]), await inLoop(["stub"])]).toEqual(["untested", "proven"]);
});

test("a marker on an old test does not stand for a change that has a test of its own", async () => {
  expect(String(await rule(FIX, { ...ofMul, ...OLD }, { hasOtherNewTests: true }))).toBe("unclaimed");
});

test("in a loop, a marker on an old test proves nothing", async () => {
  expect(String(await rule({}, { ...ofAdd, ...OLD }, { isLoop: true }))).toBe("old test");
});

test("in a loop, a waiting stub does not count once the change is tested", async () => {
  expect(String(await rule(FIX, [ofMul, ofAdd], { isLoop: true }))).toBe("proven, proven");
});

const ALL = "add+mul+rate+stub";

test.each([
  ["a test of the fix", FIX, ofMul, ["mul"]],
  ["a test with no change", {}, ofAdd, [ALL]],
  ["a test of old code", FIX, ofAdd, ["mul", "base 1", ALL]],
  ["the same beside a new function", FEATURE, ofAdd, ["mul", "base 1", ALL, "suite"]],
  ["a hollow one there", FEATURE, { runs: ["add"] }, ["mul", "base 1", ALL]],
  ["an old test with a new marker", FIX, { ...ofMul, ...OLD }, ["mul"]],
  ["the same where no function changed", DATA, { ...ofMul, ...OLD }, []],
  [
    "that and a duplicate",
    FIX,
    {
      all: [
        { ...ofMul, ...OLD },
        { ...ofMul, isCopy: true },
      ],
    },
    ["base 1", "mul"],
  ],
])("only the runs are made that decide about %s", async (_, change, tests, expected) => {
  expect((await rule(change, tests)).asked).toEqual(expected);
});

test("a refusal names the code that it is about", async () => {
  const refusal = async (...given) => (await rule(...given)).refusal;
  const old = { ...ofAdd, ...OLD };
  expect(await refusal(FEATURE, ofAdd)).toEqual({ is: "beside", why: "untested", units: named(["mul"]) });
  expect(await refusal(FIX, old)).toEqual({ is: "beside", why: "unclaimed", units: named(["mul"]) });
  expect(await refusal({}, old, { isLoop: true })).toEqual({ is: "beside", why: "old test", units: [] });
  const indirect = { runs: ["mul", "rate"], text: "", base: "fails" };
  expect((await refusal({ ...FIX, near: ["rate"] }, indirect)).finding.ran).toEqual(named(["mul"]));
  expect((await refusal(DATA, indirect)).finding.ran).toEqual(named(["rate"]));
  expect(await refusal({ hasCode: true }, { base: "fails" })).toEqual({
    ...{ is: "unnoticed", of: "the change" },
    finding: { isNoticed: false, unnoticed: [], spoiled: [], ran: [] },
  });
});

test("a criterion that no search has answered for is not proven", async () => {
  const { refusal } = await rule(undefined, ofAdd, { search: async () => new Map() });
  expect(refusal).toMatchObject({ is: "unnoticed", of: "any code" });
});

test("in a loop, a duplicate counts as a new test only if it fails at the base", async () => {
  const inLoop = (base) => rule(FIX, { ...ofMul, isCopy: true, base }, { isLoop: true }).then(String);
  expect([await inLoop("fails"), await inLoop("passes")]).toEqual(["proven", "old test"]);
});
