// What `cargo test` prints, and the markers in Rust's source.

import { expect, test } from "vitest";
import { readReport } from "../../../src/checks/tests/reports/read.js";
import { callInProcess, convergenceOf, project } from "../../support/project.js";

callInProcess();

const BUILD =
  "   Compiling shop v0.1.0 (/shop)\n    Finished `test` profile [unoptimized] target(s) in 0.44s\n";
const program = (
  name,
  lines,
  [passed, failed = 0, ignored = 0],
) => `     Running unittests src/lib.rs (target/debug/deps/${name}-2e50b2037bf21912)

running ${passed + failed + ignored} tests
${lines}

test result: ${failed ? "FAILED" : "ok"}. ${passed} passed; ${failed} failed; ${ignored} ignored; 0 measured; 0 filtered out; finished in 0.00s

`;
const read = (text) => readReport(project({ report: text }).path("report"));

test("each test has its outcome and its crate, whatever is printed in between", async () => {
  const lines = `test tests::adds ... a line of the log
ok
test tests::over - should panic ... ok
test tests/ui/bad.rs ... ok
test tests::slow ... ignored, takes long
test src/lib.rs - add (line 1) - compile ... ok
test tests::multiplies ... FAILED

failures:

---- tests::multiplies stdout ----
test tests::invented ... ok

thread 'tests::multiplies' (51) panicked at src/lib.rs:19:9:
assertion failed
  left: 7

failures:
    tests::multiplies`;
  const text = `${BUILD}${program("shop", lines, [3, 1, 1])}error: test failed, to rerun pass \`--lib\`\n`;
  for (const saved of [text, text.replaceAll("\n", "\r\n").replace("Running", "\x1b[1mRunning\x1b[0m")]) {
    const { cases, ...rest } = await read(saved);
    expect(
      cases.map(({ suites, name, outcome, message = "" }) =>
        `${suites} ${name} ${outcome} ${message}`.trim(),
      ),
    ).toEqual([
      "shop tests::adds passed",
      "shop tests::over passed",
      "shop tests::slow skipped",
      "shop src/lib.rs - add (line 1) passed",
      "shop tests::multiplies failed assertion failed, left: 7",
    ]);
    expect(rest).toEqual({ suiteErrors: [] });
  }
});

test.each([
  [
    `${BUILD}error[E0425]: no value\n --> src/lib.rs:9:9\n`,
    { suiteErrors: ["error[E0425]: no value --> src/lib.rs:9:9"] },
  ],
  ["error: failed to parse manifest\n", { suiteErrors: ["error: failed to parse manifest"] }],
  [
    BUILD + program("shop", "test a ... ok", [2]).replace(/test result.*/, ""),
    { suiteErrors: [expect.stringContaining("shop exited")] },
  ],
  [
    BUILD + program("shop", "test a ... ok\ntest invented ... ok", [1]),
    { gap: expect.stringContaining("does not add up") },
  ],
  [BUILD + program("shop", "test a ... FAILED", [0, 1]), { gap: expect.stringContaining("does not add up") }],
])("no test passes in %j", async (text, report) => {
  expect(await read(text)).toMatchObject({ cases: [], ...report });
});

test("a comment marks the test of its own crate and module", async () => {
  const marked = (id, name, body = "assert_eq!(add(1, 2), 3);") =>
    `// [spot: ${id}]\n#[tokio::test]\n#[allow(unused)]\nasync fn ${name}() { ${body} }\n`;
  const inline = (id) => `#[cfg(test)]\nmod tests {\n${marked(id, "works")}}\n`;
  const report = [
    BUILD,
    program("a", "test tests::works ... ok\ntest cart::tests::works::case_1 ... ok", [2]),
    program("b_c", "test tests::works ... ignored", [0, 0, 1]),
    program("api", "test idle ... ok", [1]),
  ];
  const user = project({
    "SPEC.md": "- R-1: a\n- R-2: b\n- R-3: c\n- R-4: d\n",
    "lackmus.json": {
      specs: ["SPEC.md"],
      checks: { unit: { kind: "tests", run: "cat printed > {report}" } },
    },
    printed: report.join(""),
    "a/Cargo.toml": '[package]\nname = "a"',
    "a/src/lib.rs": inline("R-1"),
    "a/src/cart/mod.rs": inline("R-2"),
    "a/tests/api.rs": marked("R-4", "idle", "assert!(true);"),
    "b/Cargo.toml": '[package]\nname = "b-c"',
    "b/src/lib.rs": inline("R-3"),
  });
  expect(convergenceOf(await user.json("gate"))).toMatchObject({
    "R-1": "Aligned",
    "R-2": "Aligned",
    "R-3": "Pending",
    "R-4": "Pending",
  });
});
