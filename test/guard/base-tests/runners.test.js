// The base's tests judge the new code, with each common runner. One change holds honest edits and faulty ones, and only those are named.

import { expect, test } from "vitest";
import { TEST_COMMANDS } from "../../../src/scaffold/runners.js";
import { mathProject } from "../../support/guarded.js";
import { need } from "../../support/needs.js";
import { callInProcess } from "../../support/project.js";

callInProcess();

/** Each test has a name, a call and its value. Rows are named by their index, which a new row shifts. */
const AT_BASE = {
  rate: 19,
  helper: "cart",
  rows: [1, 3],
  suite: "Shpo",
  tests: [
    ["Taxes", "tax(100)", 119],
    ["Sums", "add(cart(), 1)", 31],
    ["Moves", "add(4, 5)", 9],
    ["Goes", "add(6, 7)", 13],
    ["Rests", "add(8, 9)", 17],
  ],
};
const CHANGED = {
  rate: 20,
  helper: "basket",
  rows: [1, 2, 3],
  suite: "Shop",
  tests: [
    ["Taxes", "tax(100)", 120],
    ["Totals", "add(basket(), 1)", 31],
    ["Rests", "add(8, 9)", 17, "skipped"],
    ["Negates", "add(0, -1)", -1],
  ],
  moved: [["Moves", "add(4, 5)", 9]],
};

const javascript = (run, head, equal) => ({
  check: run,
  files({ rate, helper, rows, suite, tests, moved }) {
    const fileOf = (some, more = "") => `${head}
const { add, tax } = require("../shop.cjs");
const { ${helper} } = require("./helper.cjs");
describe("${suite}", () => {
${some.map(([name, call, value, skip]) => `it${skip ? ".skip" : ""}("${name}", () => {\n${equal(call, value)}\n});`).join("\n")}
${more}
});`;
    const table = `[${rows}].forEach((n, index) => it(\`row \${index}\`, () => ${equal("add(n, n)", "2 * n")}));`;
    return {
      "package.json": {},
      "shop.cjs": `exports.add = (a, b) => a + b;\nexports.tax = (n) => n + (n * ${rate}) / 100;`,
      "test/helper.cjs": `exports.${helper} = () => 30;`,
      "test/shop.test.js": fileOf(tests, table),
      ...(moved && { "test/moved.test.js": fileOf(moved) }),
    };
  },
});
const ASSERT = 'const assert = require("node:assert");';
const asserting = (call, value) => `assert.equal(${call}, ${value})`;
const expecting = (call, value) => `expect(${call}).toBe(${value})`;

const RUNNERS = {
  "node:test": javascript(
    `${TEST_COMMANDS.node} test/*.test.js`,
    `${ASSERT}\nconst { describe, it } = require("node:test");`,
    asserting,
  ),
  Vitest: javascript(`${TEST_COMMANDS.vitest} --globals`, "", expecting),
  Jest: javascript(`${TEST_COMMANDS.jest} --runInBand`, "", expecting),
  Mocha: javascript(TEST_COMMANDS.mocha, ASSERT, asserting),
  pytest: {
    program: "pytest",
    check: "pytest -o junit_family=xunit1 --junitxml={report}",
    files({ rate, helper, rows, suite, tests, moved }) {
      const methodOf = ([name, call, value, skip]) =>
        `${skip ? "    @pytest.mark.skip\n" : ""}    def test_${name}(self):\n        assert ${call} == ${value}\n`;
      const fileOf = (some) =>
        `import pytest\nfrom shop import add, tax\nfrom .helper import ${helper}\nclass Test${suite}:\n${some.map(methodOf).join("")}`;
      const table = `@pytest.mark.parametrize("n", [${rows.map((n) => `[${n}]`)}])\ndef test_rows(n):\n    assert add(n, n) == 2 * n\n`;
      return {
        "shop.py": `def add(a, b):\n    return a + b\ndef tax(n):\n    return n + n * ${rate} // 100\n`,
        "tests/__init__.py": "",
        "tests/helper.py": `def ${helper}():\n    return 30\n`,
        "tests/test_shop.py": fileOf(tests) + table,
        ...(moved && { "tests/test_moved.py": fileOf(moved) }),
      };
    },
  },
  Go: {
    program: "gotestsum",
    check: "gotestsum --junitfile {report} -- -count=1 -vet=off ./...",
    files({ rate, helper, rows, suite, tests, moved }) {
      const functionOf = ([name, call, value, skip]) =>
        `func Test${name}(t *testing.T) {\n${skip ? "t.Skip()\n" : ""}if ${call} != ${value} { t.Fail() }\n}\n`;
      const fileOf = (some) => `package shop\nimport "testing"\n${some.map(functionOf).join("")}`;
      const table = `func Test${suite}(t *testing.T) {\nfor _, n := range []int{${rows}} {\nt.Run("", func(t *testing.T) { if add(n, n) != 2*n { t.Fail() } })\n}\n}\n`;
      return {
        "go.mod": "module shop\n",
        "shop.go": `package shop\nfunc add(a, b int) int { return a + b }\nfunc tax(n int) int { return n + n*${rate}/100 }\n`,
        "helper_test.go": `package shop\nfunc ${helper}() int { return 30 }\n`,
        "shop_test.go": fileOf(tests) + table,
        ...(moved && { "moved_test.go": fileOf(moved) }),
      };
    },
  },
};

function changedProject({ check, files }, changed) {
  const user = mathProject().withPackages();
  user.sh("rm -r test src .spot");
  const config = { specs: [], checks: { unit: { kind: "tests", run: check } } };
  user.write({ ".gitignore": "node_modules", "lackmus.json": config, ...files(AT_BASE) });
  return user.commit().write(files(changed));
}

test.for(Object.keys(RUNNERS))("[spot: LM-GUARD-TESTS] with %s", async (name, context) => {
  for (const program of ["git", RUNNERS[name].program ?? "git"]) need(context, program);
  const { code, checks } = await changedProject(RUNNERS[name], CHANGED).json("gate", "--base", "HEAD");
  const named = (text) => expect.stringContaining(text);
  expect({ code, ...checks[0] }).toMatchObject({
    code: 1,
    lost: [named("Goes"), named("Rests")],
    changedExpectations: [{ name: named("Taxes"), before: named("119"), after: named("120") }],
  });
});

test("a changed expectation needs a person, who sees both assertions, and is green with the printed flag", async (context) => {
  need(context, "git");
  const tests = [CHANGED.tests[0], ...AT_BASE.tests.slice(1)];
  const user = changedProject(RUNNERS["node:test"], { ...AT_BASE, rate: 20, tests });
  const gate = (...flags) => user.lackmus("gate", "--base", "HEAD", ...flags);
  const { code, text } = await gate();
  expect(code).toBe(3);
  expect(text).toMatch(/Before: +assert\.equal\(tax\(100\), 119\)\n +Now: +assert\.equal\(tax\(100\), 120\)/);
  expect(text).toContain("\n  --approve 'Shpo > Taxes'\n");
  expect((await gate("--approve", "Shpo > Taxes")).code).toBe(0);
  user.sh("git checkout test");
  expect((await gate("--approve", "Shpo > Taxes")).code).toBe(1);
});
