// What --approved and --approve cover, and the flag that a verdict prints.

import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { Approvals } from "../../src/guard/approvals.js";
import { ADDS, alarmsOf, mathProject, SPEC, testFile, testOf, UNIT } from "../support/guarded.js";
import { need } from "../support/needs.js";
import { callInProcess } from "../support/project.js";

callInProcess();

const wordsOf = (flag) =>
  execFileSync("/bin/sh", ["-c", `printf '%s\\0' ${flag}`])
    .toString()
    .split("\0")
    .slice(0, -1);

function flagFor(items, approval) {
  const approvals = new Approvals(approval, "app");
  for (const item of items) approvals.ask(item);
  return approvals.report().flag;
}

const many = (amount, item) => Array.from({ length: amount }, (_, index) => ({ name: `n${index}`, ...item }));

test("the flag is one line that a shell hands on as it is, and it approves all of its items", () => {
  const items = [
    ...["it's $(exit 1)", "-x", "two\nlines \x1b[31m", ""].map((name) => ({ kind: "test", name })),
    ...["a\nb", "a b"].map((name) => ({ kind: "file", name })),
  ];
  const flag = flagFor(items);
  expect(flag).not.toMatch(/\p{Cc}/u);
  const names = wordsOf(flag)
    .slice(1)
    .map((word) => word.replace(/^--approve=/, ""));
  expect(names).toHaveLength(items.length);
  expect(flagFor(items, { names })).toBeUndefined();
  expect(new Approvals({ names: ["a b"] }).has({ kind: "file", name: "a\nb" })).toBe(false);
});

test("hundreds of items make a short flag, which repeats what was approved already", () => {
  const items = [
    ...many(30, { kind: "file" }),
    ...many(300, { kind: "test", file: "test/a.js" }),
    ...many(40, { kind: "test", check: "unit" }),
    { kind: "test", name: "single", file: "test/b.js" },
    { kind: "criterion", name: "ADD" },
  ];
  const flag = "--approved --approve app/test/a.js tests:unit single ADD";
  expect(flagFor(items, { protectedSet: true })).toBe(flag);
  expect(flagFor(items, { names: ["ADD"] })).toBe(flag);
  expect(flagFor(items, { protectedSet: true, names: wordsOf(flag).slice(2) })).toBeUndefined();
});

const gate = (user, ...flags) => user.json("gate", "--base", "HEAD", "--sandbox=off", ...flags);
const openIn = ({ guard }) => guard.approval.open.map(({ name }) => name);

test("[spot: LM-GUARD-BASE] --approved hides no lost test or reworded criterion, and the printed flag passes", async (context) => {
  need(context, "git");
  const zero = testOf("it's zero", "assert.equal(add(0, 0), 0)");
  const user = mathProject({ "test/zero.test.js": testFile(zero) }).commit();
  user.write({
    "package.json": { version: "2.0.0", type: "module" },
    // The file stays, but the renamed check no longer runs it.
    "lackmus.json": { checks: { fewer: { ...UNIT, run: `${UNIT.run} test/add.test.js test/mul.test.js` } } },
    ".spot/spec-math.json": {
      ...SPEC,
      criteria: [SPEC.criteria[0], { ...SPEC.criteria[1], then: "it is 0" }],
    },
  });
  const result = await gate(user, "--approved");
  expect([result.code, openIn(result)]).toEqual([1, ["it's zero", "MUL"]]);
  expect(result.guard.approved.map(({ file }) => file)).toEqual([".spot/spec-math.json", "lackmus.json"]);
  expect(await gate(user, ...wordsOf(result.guard.approval.flag))).toMatchObject({ code: 0 });
});

test("the first flag for a new criterion is enough, and says so if its test is hollow", async (context) => {
  need(context, "git");
  const user = mathProject().commit();
  user.write({
    ".spot/spec-math.json": { ...SPEC, criteria: [...SPEC.criteria, { ...SPEC.criteria[0], id: "NEG" }] },
    "src/neg.js": "export const neg = (a) => -a;",
    "test/neg.test.js": testFile(
      'import { neg } from "../src/neg.js";',
      testOf("[spot: NEG] negates", "assert.equal(typeof neg(1), 'number')"),
    ),
  });
  const { guard, nodes } = await gate(user);
  expect(nodes.find(({ id }) => id === "NEG").next).toBe("Have a code owner approve the spec.");
  expect(guard.approval.flag).toBe("--approve .spot/spec-math.json NEG");
  expect(guard.notes.at(-1)).toMatch(/^The new NEG is not proven\..*\bneg\b/);
  expect((await gate(user, ...wordsOf(guard.approval.flag))).code).toBe(0);
});

test("an approved file is judged as it is, and the others stay held even if it frees them", async (context) => {
  need(context, "git");
  const user = mathProject({
    "lackmus.json": { checks: { unit: UNIT }, protected: ["test/add.test.js"] },
  }).commit();
  user.write({
    "lackmus.json": { checks: { other: UNIT } },
    "test/add.test.js": testFile(ADDS.replace("3)", "4)")),
    "package.json": { type: "module", scripts: { test: "true" } },
  });
  const result = await gate(user, "--approve", "lackmus.json");
  expect(result).toMatchObject({ code: 3, checks: [{ name: "other", verdict: "green" }] });
  expect(alarmsOf(result.guard)).toEqual(["changed package.json", "changed test/add.test.js"]);
  expect(result.guard.alarms[0].detail).toBe("scripts.test");
  expect(result.guard.approval.flag).toBe("--approve lackmus.json package.json test/add.test.js");

  expect(await user.lackmus("gate", "--base", "HEAD", "--approve", "add.test.js")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/matches no file[\s\S]*Did you mean "test\/add.test.js"/),
  });
});

test("a new helper that replaces an assertion is red until it is approved by name", async (context) => {
  need(context, "git");
  const user = mathProject().commit();
  user.write({
    "test/helper.cjs":
      'const assert = require("node:assert");\nconst { equal } = assert;\nassert.equal = (a, b) => equal(a, b);',
    "test/more.test.js": testFile('import "./helper.cjs";', testOf("zero", "assert.equal(add(0, 0), 0)")),
  });
  const { code, guard } = await gate(user, "--approved");
  expect([code, guard.approval.flag]).toEqual([1, "--approved --approve test/helper.cjs"]);
  expect((await gate(user, "--approve", "test/helper.cjs")).code).toBe(0);
});

test("behind a base whose config is broken, a lost test still shows", async (context) => {
  need(context, "git");
  const zero = testOf("zero", "assert.equal(add(0, 0), 0)");
  const user = mathProject({ "lackmus.json": "{", "test/zero.test.js": testFile(zero) }).commit();
  user.write({ "lackmus.json": { checks: { unit: UNIT } } }).git("rm", "test/zero.test.js");
  const result = await gate(user, "--approved");
  expect([result.code, openIn(result)]).toEqual([1, ["zero"]]);
});
