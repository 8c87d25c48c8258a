// The weaker checks, for code that cannot be sabotaged.

import { expect, test } from "vitest";
import { weakerCheckOf } from "../../../src/core/guard/weaker-checks.js";

const [CHANGED, OTHER] = [{ name: "changed" }, { name: "other" }];
const CHANGE = { changed: [CHANGED], hasCode: true };
const EDITED = { change: CHANGE, edited: ["b.rs"] };
const GOOD = { base: "fails", "a.rs,b.rs": "fails", "b.rs": "absent" };

/** A test says how it ends at the `base`, and with some files emptied. */
function check({
  tests = [GOOD],
  isNewClaim = true,
  finding,
  all = ["a.rs", "b.rs"],
  edited = [],
  areTestsForeign = false,
  ...more
}) {
  const endingsBy = (key) => (each) => each[key] ?? "passes";
  const refusal = finding ? { is: "unnoticed", finding: { ran: [], ...finding } } : { is: "beside" };
  return weakerCheckOf({ tests, isNewClaim }, refusal, {
    mentions: ({ names }, units) => units.includes(names),
    foreignCode: () => ({ all, edited, areTestsForeign }),
    passingInCopy: async (some) => some.filter(({ failsInCopy }) => !failsInCopy),
    atBase: async () => endingsBy("base"),
    withEmptied: async (paths) => endingsBy(paths.join()),
    ...more,
  });
}

test.each([
  ["no base", {}, "emptied true"],
  ["a hollow test", { tests: [{ base: "fails" }] }, "emptied false"],
  ["no base, in a loop", { isLoop: true }, "emptied true"],
  ["unchanged code", { change: { changed: [] } }, "emptied true"],
  [
    "unchanged code, in a loop",
    { change: { changed: [] }, isLoop: true, areTestsForeign: true },
    "base true",
  ],
  ["an old claim", { ...EDITED, isNewClaim: false }, "emptied true"],
  ["a new claim on edited code", EDITED, "base true"],
  ["one that passes at the base", { ...EDITED, tests: [{ "b.rs": "fails" }] }, "base false"],
  ["one that only looks for the file", { ...EDITED, tests: [{ base: "fails" }] }, "base false"],
  [
    "the same in that language",
    { ...EDITED, tests: [{ base: "fails" }], areTestsForeign: true },
    "base true",
  ],
  [
    "two that each meet one half",
    { ...EDITED, tests: [{ base: "fails" }, { "b.rs": "fails" }] },
    "base false",
  ],
  ["a test that runs other code", { ...EDITED, finding: { ran: [OTHER] } }, "base true"],
  ["one that runs the changed code", { ...EDITED, finding: { ran: [OTHER, CHANGED] } }, "none"],
  ["one that names it", { ...EDITED, tests: [GOOD, { names: CHANGED }] }, "none"],
  ["one that names what it runs", { tests: [{ names: OTHER }], finding: { ran: [OTHER] } }, "none"],
  ["a failed control", { finding: { fault: "no" } }, "none"],
  ["a test that fails in a copy", { tests: [{ ...GOOD, failsInCopy: true }] }, "none"],
  ["no such code", { all: [] }, "none"],
  ["a new claim, where only other code changed", { change: CHANGE }, "none"],
  ["an old claim there", { change: CHANGE, isNewClaim: false }, "emptied true"],
])("with %s", async (_, given, expected) => {
  const weaker = await check(given);
  expect(weaker ? `${weaker.check} ${weaker.isPassed}` : "none").toBe(expected);
});

test("it names the edited files, or else all", async () => {
  expect([(await check(EDITED)).files, (await check({})).files]).toEqual([["b.rs"], ["a.rs", "b.rs"]]);
});
