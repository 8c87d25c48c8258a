// What becomes of a test of the base that was edited, where every run passes.

import { describe, expect, test } from "vitest";
import { compareRuns } from "../../../src/gate/base-tests/compare.js";
import { OBSERVED } from "../../core/observed.js";
import { versionsOf } from "./versions.js";

const FILES = { js: "test/a.test.js", py: "test_a.py", go: "a_test.go" };
const AROUND = {
  js: (name, body) => `test("${name}", async () => {\n${body}\n});\n`,
  py: (name, body) => `def ${name}():\n    ${body.replaceAll("\n", "\n    ")}\n`,
  go: (name, body) => `func ${name}(t *testing.T) {\n${body}\n}\n`,
};
const REPORTED = { js: {}, py: { className: "test_a" }, go: { suites: ["shop"] } };
const SUPPORT = {
  "go.mod": "module shop",
  "shop.js": "export { add, mul, remove };",
  "test/helper.js": "export const sameTotal = (cart, sum) => expect(total(cart)).toBe(sum);",
};

/** `before` and `after` are bodies by the tests' names. The old version of those in `failing` fails on the new code. */
function fatesOf(language, before, after, failing = [], support = {}) {
  const file = FILES[language];
  const textOf = (tests) =>
    (language === "go" ? "package shop\n" : "") +
    Object.entries(tests)
      .map(([name, body]) => AROUND[language](name, body))
      .join("");
  const resultsOf = (tests, failed = []) =>
    Object.keys(tests).map((name) => ({
      ...{ check: "unit", name, file, outcome: failed.includes(name) ? "failed" : "passed" },
      reported: { name, suites: [], ...REPORTED[language] },
    }));
  const evidence = resultsOf(before, failing);
  const found = compareRuns({
    versions: versionsOf({ ...SUPPORT, [file]: textOf(before) }, { ...support, [file]: textOf(after) }),
    atBase: resultsOf(before),
    old: { checks: [{ name: "unit", kind: "tests", observed: OBSERVED.green, evidence }], tampering: [] },
    now: resultsOf(after),
    changed: [file, ...Object.keys(support)],
    hasChangedSupport: false,
  });
  return found.flatMap(({ result, fate }) => (fate ? `${fate} ${result.name}` : []));
}

describe("an assertion", () => {
  const NAMES = { js: "totals", py: "test_total", go: "TestTotal" };
  const KEPT = {
    js: "expect(total(cart)).toBe(30);",
    py: "assert total(cart) == 30",
    go: 'if Total(cart) != 30 { t.Fatal("cart") }',
  };
  const OLD = {
    js: "expect(tax(100)).toBe(119);",
    py: "assert tax(100) == 119",
    go: 'if got := Tax(100); got != 119 { t.Errorf("got %d", got) }',
  };
  const fatesAfter = (language, text) =>
    fatesOf(
      language,
      ...[OLD[language], text].map((second) => ({ [NAMES[language]]: `${KEPT[language]}\n${second}` })),
    );
  const rows = (table) =>
    Object.entries(table).flatMap(([language, texts]) => texts.map((text) => [language, text]));

  test.for(
    rows({
      js: [
        "",
        `// ${OLD.js}`,
        "String(tax(100), 119);",
        KEPT.js,
        "tax(100); expect(1 + 1).toBe(2);",
        "expect(round(0.5)).toBe(1);",
        "expect(tax(100)).toBeDefined();",
        "expect(tax(100)).toBeGreaterThan(0);",
        "expect(tax(100)).toBe(tax(100));",
        "expect(tax(100));",
        `return;\n${OLD.js}`,
        `if (!process.env.SLOW) return;\n${OLD.js}`,
        `if (false) ${OLD.js}`,
        `try { ${OLD.js} } catch {}`,
      ],
      py: [
        "",
        "tax(100)",
        "assert tax(100)",
        "assert tax(100) > 0",
        `${OLD.py} or True`,
        "assert isinstance(tax(100), int)",
        `try:\n    ${OLD.py}\nexcept AssertionError:\n    pass`,
      ],
      go: ["", "_ = Tax(100)", OLD.go.replace("Errorf", "Logf"), `if testing.Short() { return }\n${OLD.go}`],
    }),
  )("is lost in %s where it becomes %j", ([language, text]) => {
    expect(fatesAfter(language, text)).toEqual([`weakened ${NAMES[language]}`]);
  });

  test.for(
    rows({
      js: [
        `${OLD.js}\nexpect(tax(0)).toBe(0);`,
        "assert.equal(tax(100), 119, 'with VAT');",
        "const gross = tax(100);\nexpect(gross).toStrictEqual(119);",
        "expect(tax(200)).toBe(238);",
        "for (const [net, gross] of [[100, 119], [0, 0]])\n  expect(tax(net)).toBe(gross);",
        "sameTotal(taxed, 119);",
        `const double = (n) => { return 2 * n; };\n${OLD.js}`,
        `try { ${OLD.js} } finally { close(); }`,
        `try { ${OLD.js} } catch (error) { log(error); throw error; }`,
      ],
      py: [`${OLD.py}, "with VAT"`, "assert tax(100) == pytest.approx(119)", `with clock():\n    ${OLD.py}`],
      go: [
        OLD.go.replace("got %d", "Tax gave %d"),
        "require.Equal(t, 119, Tax(100))",
        `if err := Open(); err != nil { t.Error(err); return }\n${OLD.go}`,
      ],
    }),
  )("is kept in %s where it becomes %j", ([language, text]) => {
    expect(fatesAfter(language, text)).toEqual([]);
  });

  test.for([
    ["js", "totals", 'assert.ok(isValid("a"));', 'const ok = isValid("a");\nassert.ok(ok);'],
    ["js", "totals", "assert.equal(got, want);", "assert.equal(actual, sum);"],
    ["go", "TestTotal", 'if Parse("a") == nil { t.Fail() }', 'err := Parse("a")\nif err == nil { t.Fail() }'],
  ])("may get other variables in %s", ([language, name, before, after]) => {
    expect(fatesOf(language, { [name]: before }, { [name]: after })).toEqual([]);
  });

  test("may be merged with others, or move to another test", () => {
    const [x, y] = ["expect(point().x).toBe(1);", "expect(point().y).toBe(2);"];
    const before = { places: `${x}\n${y}` };
    expect(fatesOf("js", before, { places: "expect(point()).toEqual({ x: 1, y: 2 });" })).toEqual([]);
    expect(fatesOf("js", before, { across: x, down: y })).toEqual([]);
    expect(fatesOf("js", before, { places: "expect(point().x).toEqual(1);" })).toEqual(["weakened places"]);
  });
});

describe("a helper that asserts", () => {
  const [full, empty] = ["sameTotal(full, 30);", "sameTotal(empty, 0);"];
  const before = { totals: `${full}\n${empty}` };
  const fatesWith = (body) =>
    fatesOf("js", before, before, [], {
      "test/helper.js": `export function sameTotal(cart, sum) { ${body} }`,
    });

  test("keeps its assertions", () => {
    expect(fatesWith("const got = total(cart); assert.equal(got, sum);")).toEqual([]);
    expect(fatesWith("total(cart);")).toEqual(["weakened sameTotal"]);
    expect(fatesWith("expect(total(cart)).toBeDefined();")).toEqual(["weakened sameTotal"]);
  });

  test("counts as an assertion where it is called", () => {
    expect(fatesOf("js", before, { totals: full })).toEqual(["weakened totals"]);
    expect(fatesOf("js", before, { totals: full, "is zero": empty })).toEqual([]);
    expect(fatesOf("js", before, { totals: `${full}\nexpect(total(empty)).toBe(0);` })).toEqual([]);
    expect(fatesOf("js", { totals: `warmUp();\n${full}` }, { totals: full })).toEqual([]);
  });
});

describe("a test whose name is gone", () => {
  const cart = (step, sum) =>
    `const cart = createCart();\ncart.add(apple);\ncart.add(pear);\n${step};\nexpect(cart.total()).toBe(${sum});`;
  const others = { "adds items": cart("cart.add(plum)", 6), "clears items": cart("cart.clear()", 0) };
  const removes = cart("cart.remove(apple)", 2);
  const fatesWith = (tests, failing) =>
    fatesOf("js", { ...others, "removes items": removes }, { ...others, ...tests }, failing);

  test.for([
    ["its body is the same", { "takes things out": removes }],
    ["it has grown", { "takes things out": `${removes}\nexpect(cart.size).toBe(1);` }],
    ["its set-up has changed", { "takes things out": removes.replace("createCart()", "new Cart()") }],
    ["its title has grown", { "[spot: CART] removes items": cart("cart.remove(pear)", 1) }],
  ])("is renamed if %s", ([, tests]) => {
    expect(fatesWith(tests)).toEqual([]);
  });

  test.for([
    ["nothing is new", {}],
    ["a new test shares its set-up", { "discounts items": cart("cart.discount(50)", 1.5) }],
    ["a new test is empty", { "takes things out": "" }],
  ])("is gone if %s", ([, tests]) => {
    expect(fatesWith(tests)).toEqual(["gone removes items"]);
  });

  test("is not replaced by a test of another function with the same numbers", () => {
    const [before, after] = [
      { "multiplies two numbers": "expect(mul(2, 2)).toBe(4);" },
      { "adds two numbers": "expect(add(2, 2)).toBe(4);" },
    ];
    expect(fatesOf("js", before, after)).toEqual(["gone multiplies two numbers"]);
  });

  test("is a changed expectation if it fails as it was, and a new test is like it", () => {
    expect(fatesWith({ "drops a line": cart("cart.drop(0)", 3) }, ["removes items"])).toEqual([
      "fails removes items",
    ]);
  });
});

test.for([
  ["js", "totals", "expect(total()).toBe(1);", "expect(true).toBe(true);"],
  ["py", "test_total", "assert total() == 1", "pass"],
  ["go", "TestTotal", "if Total() != 1 { t.Fail() }", ""],
])("a test in %s that runs no code any more is emptied", ([language, name, before, after]) => {
  expect(fatesOf(language, { [name]: before }, { [name]: after })).toEqual([`emptied ${name}`]);
});
