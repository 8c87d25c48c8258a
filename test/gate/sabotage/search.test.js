// What counts as noticing a sabotage, and how many runs it takes to find out.

import { expect, test } from "vitest";
import { testKeyOf } from "../../../src/gate/sabotage/doubted-tests.js";
import { SabotageSearch } from "../../../src/gate/sabotage/search.js";

const UNITS = ["outer", "inner"].map((name, index) => ({ name, id: index + 1, kinds: ["value", "effect"] }));
const [OUTER, INNER] = UNITS;
const doubtOf = (id) => ({ id, tests: [{ check: "unit", name: id, text: "" }] });
const WRONG = "expected 7 to be 6";

/** `play(name, ids, kind)` says how a test ends while those functions are sabotaged: { message, threw, isGone }. */
async function search(ids, units, play, { did = true, leavesFiles = false } = {}) {
  let runs = 0;
  const run = (tests, on, kind) => {
    runs++;
    const ends = tests.map((item) => ({ ...item, ...play(item.name, on, kind, runs) }));
    return {
      results: [],
      evidence: ends
        .filter(({ isGone }) => !isGone)
        .map((item) => ({ ...item, outcome: item.message ? "failed" : "passed" })),
      notes: {
        ran: new Set([1, 2]),
        can: new Set(["1 value", "2 value", "2 effect"]),
        did: new Set(did ? on : []),
        threw: new Set(ends.flatMap(({ threw = [] }) => threw)),
      },
    };
  };
  const fake = {
    async control(tests) {
      const ran = run(tests, []);
      const passed = new Set(ran.evidence.filter(({ message }) => !message).map(testKeyOf));
      return { ...ran, selection: { tests }, passed, leavesFiles };
    },
    sabotaged: async ({ selection }, some, kind) =>
      run(
        selection.tests,
        some.map(({ id }) => id),
        kind,
      ),
  };
  const findings = await new SabotageSearch(fake, { units: UNITS, textOf: () => "" }).among(
    ids.map(doubtOf),
    units,
  );
  const noticed = [...findings].filter(([, { isNoticed }]) => isNoticed).map(([{ id }]) => id);
  return { noticed, runs, findings: [...findings.values()] };
}

const whenOn = (end) => (_, on) => (on.length > 0 ? end : {});

test("many criteria share one control and one sabotage", async () => {
  expect(await search(["A", "B", "C"], UNITS, whenOn({ message: WRONG }))).toMatchObject({
    noticed: ["A", "B", "C"],
    runs: 2,
  });
});

test("hollow tests share their runs too, and each needs only a control of its own", async () => {
  const { runs, findings } = await search(["A", "B", "C"], [INNER], () => ({}));
  expect(runs).toBe(1 + 2 + 3);
  for (const { unnoticed } of findings)
    expect(unnoticed.map(({ kind }) => kind)).toEqual(["value", "effect"]);
});

test.each([
  ["an error that the code threw", { message: "no such order", threw: ["1 RangeError"] }],
  ["a file that does not load", { isGone: true }],
  ["a hang", { message: "Test timed out in 5000ms." }],
  ["a failed hook", { message: 'failed on setup with "assert 7 == 6"' }],
  ["a crash of the test", { message: "Unexpected token", detail: "SyntaxError: Unexpected token" }],
  ["a check that nothing is thrown", { message: "Got unwanted exception." }],
])("%s is no notice", async (_, end) => {
  const { noticed, findings } = await search(["A"], UNITS, whenOn(end));
  expect(noticed).toEqual([]);
  expect(findings[0].spoiled).not.toEqual([]);
});

test("a failure is no notice where no sabotage took effect", async () => {
  expect((await search(["A"], UNITS, whenOn({ message: WRONG }), { did: false })).noticed).toEqual([]);
});

test("two wrongs that cancel are tried one by one", async () => {
  const play = (_, on, kind) => (on.length === 1 && kind === "value" ? { message: WRONG } : {});
  expect((await search(["A"], UNITS, play)).noticed).toEqual(["A"]);
});

test("a crash in the caller counts only for a test that checks the caller", async () => {
  const play = (name, on) => {
    if (on.includes(INNER.id)) return { message: "invalid", threw: ["1 Error"] };
    return on.includes(OUTER.id) && name === "EXACT" ? { message: WRONG } : {};
  };
  expect((await search(["BARE", "EXACT"], [INNER], play)).noticed).toEqual(["EXACT"]);
});

test("an error that one test expects does not prove the test that it then hits", async () => {
  const play = (name, on) =>
    (name === "THROWS") === on.includes(INNER.id)
      ? { message: name === "THROWS" ? "did not throw" : undefined }
      : { message: name === "BARE" ? "overdrawn" : undefined, threw: ["1 Error"] };
  expect((await search(["BARE", "THROWS"], [INNER], play)).noticed).toEqual(["THROWS"]);
});

test("a test that passes only once in a folder has noticed nothing", async () => {
  const play = (_name, _on, _kind, run) => (run > 1 ? { message: "EEXIST" } : {});
  expect((await search(["A"], UNITS, play, { leavesFiles: true })).noticed).toEqual([]);
});

test("a late failure must repeat", async () => {
  const play = (_name, _on, _kind, run) => (run === 4 ? { message: WRONG } : {});
  expect((await search(["A"], UNITS, play)).noticed).toEqual([]);
});

test("a test that fails in the control is not blamed", async () => {
  const { findings, runs } = await search(["A"], UNITS, () => ({ message: "bad syntax" }));
  expect([findings[0].fault, runs]).toEqual(["bad syntax", 1]);
});
