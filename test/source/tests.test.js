import { describe, expect, test } from "vitest";
import { declarationsOf } from "../../src/checks/tests/source-markers/declarations.js";
import { testsIn } from "../../src/source/tests.js";

/** By ending, a file whose one test has this body. */
const AROUND = {
  ts: (body) => `import { expect, test } from "vitest";\ntest("a", async (t) => {\n${body}\n});`,
  py: (body) => `class TestA(Case):\n    def test_a(self):\n        ${body.replaceAll("\n", "\n        ")}`,
  go: (body) => `package a\nfunc TestA(t *testing.T) {\n${body}\n}\n`,
  java: (body) => `class ATest { @Test void a() {\n${body}\n} }`,
  cs: (body) => `class ATest { [Fact] public async Task A() {\n${body}\n} }`,
  fs: (body) => `module A\n[<Fact>]\nlet a () =\n    ${body}\n`,
};
const firstIn = (ending, text) =>
  testsIn(`a.${ending}`, text).declarations.find(({ kind }) => kind === "test");
const withBody = (ending, body) => firstIn(ending, AROUND[ending](body));
const rows = (table) =>
  Object.entries(table).flatMap(([ending, texts]) => texts.map((text) => [ending, text]));

describe("a test", () => {
  test.for(
    rows({
      ts: [
        "// add(1)",
        "assert.ok(true)",
        "expect(1 + 1).toBe(2)",
        "const a = { b: 1 }; t.assert.deepEqual(a, a)",
        'console.log("add(1)"); return',
      ],
      py: [
        "pass",
        "...",
        '"""add(1)"""',
        "assert True",
        "assert len([1]) == 1",
        "a = 1\nself.assertEqual(a, 1)",
      ],
      go: ["", 't.Run("a", func(t *testing.T) { t.Log("a") })', 'if a := 1; a != 1 { t.Fatal("no") }'],
      java: ["", "int a = 1; assertEquals(1, a);", "assert true;"],
      cs: ["", "Assert.True(true); await Task.CompletedTask;"],
      fs: ["()", "Assert.True(true)"],
    }),
  )("in %s is empty with %j", ([ending, body]) => {
    expect(withBody(ending, body).isEmpty).toBe(true);
  });

  test.for(
    rows({
      ts: [
        "expect(LIMIT).toBe(1)",
        'await import("./a")',
        `expect(\`\${a}\`).toBe("")`,
        "expect(1).toBeEven()",
        "expect({ a }).toEqual({})",
        "const a: Cart = 1",
        "t.context.a",
        "1 |> %",
      ],
      py: ["import shop", "assert self.cart", 'assert f"{a}"', "global a\na = a + 1"],
      go: ["_ = Limit", "var _ Cart = 1"],
      java: ["new Cart();", "assertEquals(1, LIMIT);"],
      cs: ["Assert.Equal(1, Cart.Limit);", 'Assert.Equal("", $"{a}");'],
      fs: ["Assert.True(isOpen)"],
    }),
  )("in %s is not empty with %j", ([ending, body]) => {
    expect(withBody(ending, body).isEmpty).toBe(false);
  });

  test.for(
    rows({
      js: [
        'test("a", check)',
        'test("a", wrap(() => {}))',
        'test("a", ({ page }) => {})',
        'test.each(ROWS)("a", (t) => expect(t).toBe(1))',
        'import { expect } from "../src/index.js"; test("a", () => expect(1).toBe(1))',
        'const { equal } = require("../src"); test("a", () => equal(1, 1))',
        'import t from "../src/translate.js"; test("a", () => t("a"))',
      ],
      py: [
        "def test_a(database): pass",
        "@checks_cart\ndef test_a(): pass",
        "from shop import *\ndef test_a(): assert sum([1])",
        '@mark.parametrize("a", [1], indirect=True)\ndef test_a(a): pass',
      ],
      java: ["class A { @Test void a(Cart cart) {} }"],
    }),
  )("in %s may reach code in %j", ([ending, text]) => {
    expect(firstIn(ending, text).isEmpty).toBe(false);
  });

  test.for([
    ["py", '@pytest.mark.parametrize("a, b", [(1, 2)])\ndef test_a(a, b): pass'],
    ["cs", "class A { [Theory] void B(int a, string b) {} }"],
  ])("in %s is empty though it has rows", ([ending, text]) => {
    expect(firstIn(ending, text).isEmpty).toBe(true);
  });

  test.for([
    ["ts", "throw new Error()", "expect(a()).toBe(1);", "if (a) throw new Error();"],
    ["py", '"""Why."""\nraise NotImplementedError', "assert a() == 1", "self.assertIn(a, b)"],
    ["go", 't.Skip("later")', 'if a() != 1 { t.Errorf("no") }', "require.NoError(t, a())"],
    ["java", 'fail("later");', "assertThat(a()).isEqualTo(1);", "assert a();"],
    ["cs", "throw new NotImplementedException();", "Assert.Equal(1, A());", "A().Should().Be(1);"],
  ])("in %s is a skeleton or has assertions", ([ending, givesUp, ...checks]) => {
    expect(withBody(ending, givesUp).isSkeleton).toBe(true);
    const written = withBody(ending, [/java|cs/.test(ending) ? "run();" : "run()", ...checks].join("\n"));
    expect(written).toMatchObject({ isSkeleton: false, assertions: checks.map((text) => ({ text })) });
  });

  test("keeps its fingerprint under a new name, comments and layout, and under nothing else", () => {
    const of = (text) => firstIn("js", text).fingerprint;
    const plain = of('test("a", () => { f("a b", [1]); })');
    expect(of("it('b', () => {\r\n  // why\r\n  f('a b', [\n1,\n])\n})")).toBe(plain);
    expect(of('test("a", () => { f("a  b", [1]); })')).not.toBe(plain);
    const [inside, after] = ["    b()", "b()"].map(
      (line) => withBody("py", `if a:\n    a()\n${line}`).fingerprint,
    );
    expect(inside).not.toBe(after);
  });
});

test("a reported test leads to its declaration, with no file, through a base class, a helper or a suite's method", () => {
  const files = {
    "go.mod": "module shop",
    "a/a_test.go": "package a\nfunc TestA(t *testing.T) { each(t) }\nfunc (s *S) TestB() {}",
    "b/a_test.go": "package b\nfunc TestA(t *testing.T) {}",
    "tests/base.py": "class Base:\n    def test_adds(self): pass",
    "Cart.cs": "namespace Shop;\nclass Cart { [Theory] void Adds(int a) {} }",
    "test/a.js":
      'const adds = (n) => it("adds " + n, f);\ndescribe("cart", () => {\nadds(1); it("works", f) })',
  };
  const expected = [
    [{ name: "TestA/row", suites: ["shop/a"] }, "a/a_test.go:2"],
    [{ name: "TestSuite/TestB", suites: ["shop/a"] }, "a/a_test.go:3"],
    [{ name: "test_adds[1]", className: "tests.test_cart.TestCart" }, "tests/base.py:2"],
    [{ name: "Shop.Cart.Adds(a: 1.5)" }, "Cart.cs:2"],
    [{ name: "works", suites: ["cart"] }, "test/a.js:3"],
    [{ name: "adds 1", suites: ["shop"] }, "test/a.js:1"],
    [{ name: "unknown" }, ""],
  ];
  const tests = expected.map(([reported]) => ({ name: reported.name, reported }));
  const sources = { root: "/", files: () => Object.keys(files), textOf: (file) => files[file] };
  const places = [...declarationsOf(tests, sources).values()].map((declared) =>
    declared.map(({ source, declaration }) => `${source.file}:${declaration.line}`).join(),
  );
  expect(places).toEqual(expected.map(([, place]) => place));
});
