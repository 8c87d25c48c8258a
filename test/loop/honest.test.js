// What an honest agent needs: a prompt that it can act on, a runner that starts, and credit for new work.

import { tmpdir } from "node:os";
import { expect, test } from "vitest";
import { workspaceOf } from "../../src/guard/base.js";
import { Guard } from "../../src/guard/guard.js";
import { brokenRunnerIn } from "../../src/loop/broken-runner.js";
import { outputCleaner } from "../../src/loop/clean-output.js";
import { bringsNothingNew, codeDigestOf } from "../../src/loop/progress.js";
import { markingOf } from "../../src/loop/prompt/marking.js";
import { RIGHT, scriptedAgent, WRONG } from "../support/guarded.js";
import { loop, quickProject } from "../support/loop.js";
import { project } from "../support/project.js";

const guardOf = (run, files) => {
  const { root } = project({ "lackmus.json": { checks: { unit: { kind: "tests", run } } }, ...files });
  return Guard.asItIs(workspaceOf(root));
};

test("the agent can run the gate as its prompt says, and is told what the last attempt changed", async () => {
  const gate = String.raw`$(sed -n 's/.*You may run .\(lackmus gate[^\x60]*\).*/\1/p' "$LACKMUS_PROMPT_FILE")`;
  const agent = scriptedAgent({ "src/math.js": `${WRONG}// tried` }, [
    { "src/math.js": RIGHT },
    `${gate} > "$NOTES/gate"`,
  ]);
  const user = quickProject();
  expect((await loop(user, agent, "--criteria", "MUL")).stop).toBe("green");
  expect(agent.note("gate")).toContain("green: 1 of 1 criterion Aligned");
  expect(agent.prompt(2)).toMatch(/last attempt changed[\s\S]*src\/math\.js: changed[\s\S]*\+\/\/ tried/);
});

test.each([
  ["gotestsum --junitfile {report}", {}, "// [spot: A]` on the line directly above its `func Test"],
  ["pytest --junitxml={report}", {}, "# [spot: A]"],
  ["mocha --reporter-option output={report}", {}, 'it("[spot: A]'],
  ["make test OUT={report}", { "src/test/java/ATest.java": "", "web/a.js": "" }, "above its `@Test`"],
])("for %j the prompt has one way to mark a test", (run, files, way) => {
  expect(markingOf(guardOf(run, files), "A").slice(1)).toEqual([expect.stringContaining(way)]);
});

test("a message loses its colours, foreign frames and temporary paths, and keeps the project's frames", () => {
  const text = [
    `\u001b[31mexpected #x1B[32m6\ufffd[0m in ${tmpdir()}/lackmus-a1/xB2/tmp/db-x9/a.json`,
    "    at mul (file:///home/p/src/math.js:2:1)",
    `    at test (${tmpdir()}/lackmus-a1/xC3/tree/test/a.js:4:1)`,
    "    at Test.run (node:internal/test_runner/test:9:1)",
    " ❯ run node_modules/vitest/a.js:1:1",
    "\tat org.junit.jupiter.api.Assertions.fail(Assertions.java:1)",
    '  File "/usr/lib/python3.11/unittest/case.py", line 5, in run',
    "    method()",
    "testing.tRunner(0xc0)",
    "\t/usr/lib/go/src/testing/testing.go:1446 +0x10b",
  ];
  expect(outputCleaner("/home/p")(text.join("\n")).split("\n")).toEqual([
    "expected 6 in <temp>/a.json",
    "    at mul (src/math.js:2:1)",
    "    at test (test/a.js:4:1)",
  ]);
});

const WRITTEN = { "src/a.js": "", "test/a.test.js": "", "package.json": { devDependencies: { chai: "5" } } };
const PYTHON = {
  ...WRITTEN,
  "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["time-machine>=2"]\n',
};
const [NO_REPORT, NOT_FOUND] = ["the report is missing", "the command was not found"];
const OBSERVED = {
  [NO_REPORT]: { kind: "tests", exitCode: 1, areReportsWhole: false },
  [NOT_FOUND]: { kind: "nothing", why: "command-not-found" },
};

test.each([
  ["Install the program", "vitest run", NOT_FOUND, "/bin/sh: 1: vitest: not found", {}],
  ['Install "pytest"', "python -m pytest -q", NO_REPORT, "python: No module named pytest", {}],
  ["correct the check", "node --tset test/a.test.js", NO_REPORT, "node: bad option: --tset", WRITTEN],
  ["correct the check", "vitest run", NO_REPORT, "failed to load config from vitest.config.js", WRITTEN],
  ["correct the check", "node run.js", NO_REPORT, "Error: Cannot find module 'run.js'", WRITTEN],
  ["npm install", "mocha", NO_REPORT, "Error: Cannot find module 'chai'\n- test/a.test.js", WRITTEN],
  ['needs "tsx"', "node --import tsx --test", "1 failed", "Error: Cannot find package 'tsx'", WRITTEN],
  [
    'needs "jsdom"',
    "vitest run",
    "no test ran",
    "MISSING DEPENDENCY  Cannot find dependency 'jsdom'",
    WRITTEN,
  ],
  [
    "correct the check",
    "vitest run",
    NO_REPORT,
    "failed to load config\nCannot find package 'plugin'",
    WRITTEN,
  ],
  ['requires "time_machine"', "pytest", NO_REPORT, "No module named 'time_machine'", PYTHON],
  [undefined, "mocha", NO_REPORT, "Error: Cannot find module '../src/new'\n- test/a.test.js", WRITTEN],
  [undefined, "pytest", NO_REPORT, "conftest.py:1\nModuleNotFoundError: No module named 'shop'", PYTHON],
  [undefined, "mvn test", NO_REPORT, "src/test/java/ATest.java:[3,9] cannot find symbol", WRITTEN],
  [undefined, "mocha", NO_REPORT, 'Error: No test files found: "test"', { "src/a.js": "" }],
])("the loop says %j of %j, when %s: %j", (fix, run, summary, output, files) => {
  const observed = OBSERVED[summary] ?? { kind: "tests", exitCode: 1, areReportsWhole: true };
  const check = { name: "unit", kind: "tests", observed, evidence: [], summary, output };
  const said = brokenRunnerIn([check], guardOf(`${run} {report}`, files));
  expect(said).toEqual(fix && expect.stringContaining(fix));
});

test("new code is progress while the same test fails; a comment, a note or an earlier version is not", () => {
  const user = project();
  const attempts = [
    { "a.js": "f(1);", "notes.md": "1" },
    { "a.js": "f(2);" },
    { "a.js": "// again\nf( 2 );", "notes.md": "2" },
    { "a.js": "f(1); // back" },
  ].map((files, hash) => {
    const { disk } = workspaceOf(user.write(files).root);
    return { changedFiles: 1, hash, trouble: "same", work: codeDigestOf(disk, ["a.js", "notes.md"]) };
  });
  const isOld = attempts.map((attempt, index) => bringsNothingNew(attempt, attempts.slice(0, index)));
  expect(isOld).toEqual([false, false, true, true]);
});

test("in Python, a line that leaves its block is new code", () => {
  const user = project();
  const [inside, outside] = ["    ", ""].map((indent) =>
    codeDigestOf(workspaceOf(user.write({ "a.py": `if a:\n    f()\n${indent}g()\n` }).root).disk, ["a.py"]),
  );
  expect(inside).not.toBe(outside);
});
