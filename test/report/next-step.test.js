// Every page that is not green has a next step.

import os from "node:os";
import { expect, test } from "vitest";
import { gradesOf } from "../../src/gate/judgement/grades.js";
import { workspaceOf } from "../../src/guard/base.js";
import { nextStepOn } from "../../src/report/html/next-step.js";
import { emptyReport } from "../../src/report/html/read.js";

const EMPTY = emptyReport(workspaceOf(os.tmpdir()));
const guardWith = (change, protectedAs = "spec") => ({ base: "abc", alarms: [{ change, protectedAs }] });
const twin = (more) => ({ command: "twin", twins: [{ verdict: "red", problems: [], ...more }] });

test.for([
  [{ state: "never-run" }, /^run `lackmus gate` or/],
  [{ state: "running", next: "of the run before" }, /^wait until/],
  [{ state: "killed", command: "loop" }, /--resume/],
  [{ verdict: "green", laterChanges: { count: 1 } }, /^run `lackmus gate` again/],
  [{ problems: [{}] }, /^apply the fix above/],
  [{ next: "do this.", guard: guardWith("changed", "twin import") }, /^do this\.\nWhat a twin imports/],
  [{ guard: guardWith("touched") }, /^find what writes/],
  [{ stop: "not-proven", reason: "If right:\n  lackmus loop --resume --approve A" }, /--approve A$/],
  [{ stop: "cannot-start", reason: "No check." }, /^No check\.\nThen run `lackmus loop` again/],
  [twin({ counterexample: { kind: "divergence" }, transcript: { isLive: true } }), /add a delta/],
  [twin({ repeat: "npx lackmus twin --litmus" }), /planted faults.*\n {2}npx lackmus twin --litmus$/],
  [{ command: "replay", replay: { differences: [{}] } }, /answer as recorded/],
  [{ command: "replay", replay: { differences: [] } }, /run `lackmus replay` again/],
])("the step after %j", ([report, step]) => {
  expect(nextStepOn({ ...EMPTY, ...report })).toMatch(step);
});

test("evidence that did not run, or is empty, has no grade", () => {
  const evidence = [
    { source: "test", outcome: "passed", emptyAt: { file: "a.test.js", line: 1 } },
    { source: "test", outcome: "skipped" },
    { source: "twin", outcome: "unreached" },
    { source: "proof", outcome: "failed" },
  ];
  expect(gradesOf(evidence, true)).toEqual(["proof"]);
});
