// What is an alarm, and what a person can approve.

import { expect, test } from "vitest";
import {
  alarmsAmong,
  changedParts,
  isAlarmIfTouched,
  isPassInDoubt,
} from "../../../src/core/guard/alarms.js";
import { isApproved } from "../../../src/core/guard/approvals.js";

test("each changed file is one alarm, unless it means the same", () => {
  const changes = [
    { path: "a", keys: [] },
    { path: "b", keys: ["scripts"] },
    { path: "c" },
    { path: "b" },
    { path: "a", change: "touched" },
  ];
  expect(alarmsAmong(changes)).toEqual([changes[1], changes[2], changes[4]]);
});

test("only what an install rewrites may be touched", () => {
  const reasons = ["manifest", "lockfile", "installed", "spec", "tool config"];
  expect(reasons.filter(isAlarmIfTouched)).toEqual(["spec", "tool config"]);
});

test.each([
  ["left-out", true, true],
  ["stopped-by-fail-fast", true, true],
  ["code-changed-meanwhile", true, true],
  ["left-out", false, false],
  ["command-failed", true, false],
  ["timed-out", true, false],
])("beside a pass, with %s and changed code %s, the checks run again: %s", (why, hasChanged, expected) => {
  const checks = [
    { kind: "command", exitCode: 0 },
    { kind: "nothing", why },
  ].map((observed) => ({ observed, evidence: [] }));
  expect(isPassInDoubt(checks, () => hasChanged)).toBe(expected);
});

test.each([
  ["t:1 f:2", ""],
  ["t:9 f:2", "t"],
  ["t:1 f:9 new:8", "f"],
  ["t:1 f:9 f._aux:8", "f"],
  ["t:1 f._aux:8 new:7", "f._aux"],
  ["t:1 new:7", "new"],
])("against t:1 f:2 f._aux:3, the statement %s has changed in %j", (now, expected) => {
  const partsOf = (text) =>
    text.split(" ").map((part) => ({ name: part.split(":")[0], hash: part.split(":")[1] }));
  expect(
    changedParts(partsOf("t:1 f:2 f._aux:3"), partsOf(now))
      .map(({ name }) => name)
      .join(),
  ).toBe(expected);
});

const TEST = { kind: "test", name: "adds", file: "a.js", version: "1" };

test.each([
  ["nothing", TEST, {}, false],
  ["nothing, for a file", { kind: "file" }, {}, false],
  ["--approved, for a file", { kind: "file" }, { protectedSet: true }, true],
  ["--approved, for a test", TEST, { protectedSet: true }, false],
  ["one of its names", TEST, { names: ["x", "a.js"] }, true],
  ["another name", TEST, { names: ["x"] }, false],
  ["this version", TEST, { earlier: [{}, { ...TEST }] }, true],
  ...Object.keys(TEST).map((key) => [`another ${key}`, TEST, { earlier: [{ ...TEST, [key]: "x" }] }, false]),
])("an approval of %s", (_, item, approval, expected) => {
  expect(isApproved(item, ["adds", "a.js"], approval)).toBe(expected);
});
