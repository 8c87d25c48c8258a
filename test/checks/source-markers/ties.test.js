import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { matchSourceMarkers } from "../../../src/checks/tests/source-markers/match-markers.js";
import { nameSchemeOf } from "../../../src/checks/tests/source-markers/naming.js";
import { readSource } from "../../../src/checks/tests/source-markers/source.js";
import { project } from "../../support/project.js";

/** By id, the names of its cases, or why it has none. */
async function tiesIn(files, cases, isolationFor) {
  const { root } = project(files);
  const ties = matchSourceMarkers(cases, { root, isolation: isolationFor?.(root) });
  const result = Object.fromEntries((ties?.untied ?? []).map(({ id, reason }) => [id, reason]));
  for (const [{ name }, markers] of ties?.tied ?? [])
    for (const { id } of markers) result[id] = [...(result[id] ?? []), name];
  return result;
}

const ran = (name, more) => ({ name, suites: [], outcome: "passed", ...more });
const inFile = (file, ...names) => names.map((name) => ran(name, { files: [file] }));
const inClass = (className, ...names) => names.map((name) => ran(name, { className, suites: [className] }));
const [NO_TEST, COMMENTED_OUT, NO_CASE, RIVAL] = [/neither/, /commented out/, /no case/, /does not tell/].map(
  (pattern) => expect.stringMatching(pattern),
);

const SAMPLES = {
  "test/a.test.tsx": {
    text: `// [spot: HEADER]
import { test } from "vitest";
const text = "// [spot: STRING]", pattern = /["'\`]/, nested = \`\${\`}\` + "\`"}
// [spot: TEMPLATE]
\`;
/**
 * [spot: ABOVE, TOO]
 */
test('it\\'s first', () => {
  expect(pattern.test("second")).toBe(<a href="x">it's</a>);
  // [spot: INSIDE]
}); // [spot: TRAILING]
other(\`\${text.replace(/"/, "")}\`); test("early", f); /* [spot: SAME-LINE] */ test("second", () => {});
// [spot: FAR]

// [spot: DEAD]
// test("dead", () => {});
test("third", () => {});
// test("dead too", () => {

//   // [spot: IN-DEAD]
// });
test("fourth", () => {});
// [spot: SUITE]
describe("cart", () => {
  // [spot: LOOSE]
  const sum = 0;
  // [spot: EACH]
  it.each([1, 2])("adds %i", () => {});
  // [spot: NESTED]
  it("second", () => {});
  // [spot: LOOP]
  for (const n of [1]) it(\`row \${n}\`, () => {});
});
// [spot: NEVER]
if (false) test("never", () => {});
if (false) {
  // [spot: UNREACHED]
  test("unreached", () => {});
}`,
    cases: inFile(
      "test/a.test.tsx",
      ...["it's first", "second", "third", "fourth"],
      ...["cart > adds 1", "cart > adds 2", "cart > second", "cart > row 1"],
    ),
    ties: {
      ...{ HEADER: NO_TEST, FAR: NO_TEST, LOOSE: NO_TEST, LOOP: NO_TEST, NEVER: NO_TEST, UNREACHED: NO_CASE },
      ...{ DEAD: COMMENTED_OUT, "IN-DEAD": COMMENTED_OUT },
      ...{ ABOVE: ["it's first"], TOO: ["it's first"], INSIDE: ["it's first"], TRAILING: ["it's first"] },
      SUITE: ["cart > adds 1", "cart > adds 2", "cart > second", "cart > row 1"],
      EACH: ["cart > adds 1", "cart > adds 2"],
      "SAME-LINE": ["second"],
      NESTED: ["cart > second"],
    },
  },
  "tests/Shop.Tests/Tests.fs": {
    text: `// [spot: HEADER]
module Shop.Tests
open Xunit
let private times<'T> (x: 'T) = List.reduce (*) [ '"' ]

[<Fact; Trait("spot", "TRAIT")>]
let \`\`it's spent (once). Really\`\` () =
    write """[<Fact; Trait("spot", "STRING")>]""" @"c:\\" "// [spot: STRING]"
    // [spot: END]
[<Theory>]
[<InlineData(1)>]
[<Xunit.Trait("spot", "ROWS")>]
let rows (n: int) = ()
(* (* old *)
[<Fact; Trait("spot", "DEAD")>]
let dead () = ()
*)

// [spot: COMMENT]
let [<Fact>] plain () = ()

module Inner =
    [<Trait("spot", "TYPE")>]
    type Cart() =
        [<Fact>]
        member _.plain() = ()
[<Fact; Trait("spot", "AFTER")>]
let after () = ()`,
    cases: [
      ...inClass(
        "Shop.Tests",
        "Shop.Tests.it's spent (once). Really",
        "rows(n: 1)",
        "plain",
        "dead",
        "after",
      ),
      ran("Shown", { className: "Shop.Tests+Inner+Cart", method: "plain" }),
    ],
    ties: {
      ...{ HEADER: NO_TEST, ROWS: ["rows(n: 1)"], COMMENT: ["plain"], TYPE: ["Shown"], AFTER: ["after"] },
      TRAIT: ["Shop.Tests.it's spent (once). Really"],
      END: ["Shop.Tests.it's spent (once). Really"],
    },
  },
  "Shop.Checks/Cart.cs": {
    text: `using Xunit;
[assembly: Trait("spot", "ASSEMBLY")]
namespace Shop { namespace Checks {
  #region it's a cart
  public class Cart : Base<int> where T : class {
    private readonly Func<int> make = () => { return 1; };
    public int Size { get; set; } = Of(1);
    string text = @"""
      // [spot: STRING]
      " + """
      [Trait("spot", "STRING")]
      """;
    [Fact, Trait("spot", "TRAIT")]
    public async Task Adds() => await Run(new[] { 1 });
    // [Fact, Trait("spot", "DEAD")]
    // public void Dead() {}

    /// <summary>[spot: DOC]</summary>
    [Theory(DisplayName = "Has rows")]
    [InlineData('}')]
    public void Rows(char c) { }
    // [spot: HELPER]
    void Helper() { }
    public class Inner { [Fact] [Trait("spot", "INNER")] public void Adds() { } }
  } }
  public record Other { [Fact, Trait("spot", "OTHER")] public void Last() { } }
}`,
    cases: [
      ...inClass("Shop.Checks.Cart", "Adds", "Has rows(c: '}')"),
      ran("Shop.Checks.Cart+Inner.Adds"),
      ...inClass("Shop.Other", "Last"),
      ...inClass("Elsewhere.Cart", "Helper"),
    ],
    ties: {
      ...{ TRAIT: ["Adds"], DOC: ["Has rows(c: '}')"], INNER: ["Shop.Checks.Cart+Inner.Adds"] },
      ...{ OTHER: ["Last"], HELPER: NO_CASE, ASSEMBLY: expect.stringMatching(/no attribute/) },
    },
  },
  "src/test/java/shop/CartTest.java": {
    text: `package shop;
import org.junit.jupiter.api.Test;
@ExtendWith(Db.class)
class CartTest {
  String text = """
    // [spot: STRING]
    """;
  // [spot: PLAIN]
  @Test void adds() throws Exception { }
  @ParameterizedTest // [spot: ROWS]
  @ValueSource(ints = { 1, 2 })
  void rows(int n) { }
  // [spot: DEAD]
  // @Test
  void dead() { }
  @Nested class Empty {
    // [spot: SHOWN]
    @org.junit.jupiter.api.Test @DisplayName("has no sum") void adds() { }
  }
}`,
    cases: [
      ...inClass("shop.CartTest", "adds()", "rows(int)[1]"),
      ...inClass("shop.CartTest$Empty", "has no sum"),
    ],
    ties: { PLAIN: ["adds()"], ROWS: ["rows(int)[1]"], SHOWN: ["has no sum"], DEAD: COMMENTED_OUT },
  },
  "tests/test_cart.py": {
    text: `# [spot: ROWS]
@pytest.mark.parametrize("n", [
1,
])
async def test_rows(
    n,
):
    """
# [spot: STRING]
    """
    # [spot: END]
def test_plain(): pass
# [spot: FAR]

class TestCart:
    # [spot: METHOD]
    def test_plain(self):
        def helper():  # [spot: IN-HELPER]
            pass
    # [spot: DEAD]
    # def test_dead(self):
    def test_next(self): pass`,
    cases: [
      ...inClass("tests.test_cart", "test_rows[1]"),
      ...inClass("tests.test_cart", "test_plain").map((each) => ({ ...each, outcome: "skipped" })),
      ...inClass("tests.test_cart.TestCart", "test_plain", "test_next"),
    ],
    ties: {
      ...{
        ROWS: ["test_rows[1]"],
        END: ["test_rows[1]"],
        METHOD: ["test_plain"],
        "IN-HELPER": ["test_plain"],
      },
      ...{ FAR: NO_TEST, DEAD: COMMENTED_OUT },
    },
  },
  "cart/cart_test.go": {
    text: `package cart
var text = \`
// [spot: STRING]
\`
// [spot: WHOLE]
func TestCart(t *testing.T) {
	// [spot: SUB]
	t.Run("adds one", func(t *testing.T) {})
	for _, row := range rows {
		t.Run(row.name, func(t *testing.T) { // [spot: ROWS]
		})
	}
}
// [spot: OTHER-PACKAGE]
func TestOther(t *testing.T) {}`,
    cases: [
      ...inClass("example.com/shop/cart", "TestCart", "TestCart/adds_one", "TestCart/row"),
      ...inClass("example.com/shop/old/cart", "TestOther"),
    ],
    ties: {
      WHOLE: ["TestCart", "TestCart/adds_one", "TestCart/row"],
      ...{ SUB: ["TestCart/adds_one"], ROWS: ["TestCart/row"], "OTHER-PACKAGE": NO_CASE },
    },
  },
};

describe.for(Object.entries(SAMPLES).map(([file, sample]) => ({ file, ...sample })))("$file", (sample) => {
  const { file, text, cases, ties } = sample;
  const windows = `\ufeff${text.replaceAll("\n", "\r\n")}`;
  test.for([
    ["UTF-8", text],
    ["a BOM and CRLF", windows],
    ["UTF-16", Buffer.from(windows, "utf16le")],
    ["Latin-1", Buffer.from(`${text}\n"é"`, "latin1")],
  ])("each marker goes to its own test, in %s", async ([, content]) => {
    expect(await tiesIn({ [file]: content, "go.mod": "module example.com/shop\n" }, cases)).toEqual(ties);
  });

  test("damaged text is read to its end, and yields no marker that it does not hold", () => {
    const piece = fc.constantFrom(
      ..."\"'`(){}[]/*#@\\\n=;<$",
      '"""',
      "(*",
      "${",
      "class ",
      "module ",
      "test(",
    );
    const edits = fc.array(fc.tuple(fc.nat(text.length), fc.nat(30), piece), { maxLength: 6 });
    fc.assert(
      fc.property(edits, (drawn) => {
        const damaged = drawn.reduce(
          (all, [at, cut, put]) => all.slice(0, at) + put + all.slice(at + cut),
          text,
        );
        for (const { id, line } of readSource({ root: "/", file, textOf: () => damaged }, nameSchemeOf(file))
          .markers)
          if (/^[A-Z-]+$/.test(id))
            expect(
              damaged
                .split("\n")
                .slice(line - 1)
                .join()
                .replaceAll("\\", ""),
            ).toContain(id);
      }),
      { seed: 1, numRuns: 200 },
    );
  });
});

const marked = (call = 'test("works", f);') => `// [spot: A]\n${call}`;
const TWO_FILES = { "test/a.js": marked(), "test/b.js": 'test("works", f);' };

test.for([
  ["the file tells two names apart", TWO_FILES, inFile("test/a.js", "works"), ["works"]],
  ["the other one ran", TWO_FILES, [...inFile("test/b.js", "works"), ...inFile("test/a.js", "x")], NO_CASE],
  ["no file is reported", TWO_FILES, [ran("works")], RIVAL],
  [
    "the rival is not named as a test",
    { "test/a.js": marked(), "b.js": 'it("works", f)' },
    [ran("works")],
    RIVAL,
  ],
  ["the rival's name is computed", { ...TWO_FILES, "test/b.js": "test(name, f)" }, [ran("works")], RIVAL],
  [
    "the rival is a neighbour",
    { "test/a.js": marked('test("works", f); test("works", f);') },
    [ran("works")],
    RIVAL,
  ],
  ["the runner works in a subfolder", { "api/test/a.js": marked() }, inFile("test/a.js", "works"), ["works"]],
  [
    "the report names both paths",
    { "test/a.js": marked(), "api/test/a.js": 'test("works", f);' },
    [...inFile("test/a.js", "works"), ...inFile("api/test/a.js", "works")],
    ["works"],
  ],
  [
    "that subfolder has the same path",
    { "test/a.js": marked(), "api/test/a.js": 'test("works", f);' },
    inFile("test/a.js", "works"),
    RIVAL,
  ],
  [
    "the name is that of a test in a suite",
    { "test/a.js": marked() },
    [ran("works", { suites: ["cart"] })],
    NO_CASE,
  ],
  [
    "the name is a variable",
    { "test/a.js": marked("test(name, f)") },
    [ran("works")],
    expect.stringMatching(/computed/),
  ],
  [
    "one row is skipped",
    { "test/a.js": marked('test.each(rows)("row %i", f)') },
    [ran("row 1"), ran("row 2", { outcome: "skipped" })],
    expect.stringMatching(/skipped/),
  ],
  [
    "its test has syntax that is too new",
    { "test/a.js": marked('test("a", () => { x |> f(%) });') },
    [ran("a")],
    ["a"],
  ],
  [
    "another test has",
    {
      "test/a.js":
        'describe("s", () => {\ntest("b", () => { x |> f(%) });\ntest("a", () => {\n// [spot: A]\nf() }) })',
    },
    [ran("s > a"), ran("s > b")],
    ["s > a"],
  ],
  [
    "it follows such syntax in its test",
    { "test/a.js": 'test("a", () => { f(; \n// [spot: A]\n});' },
    [ran("a")],
    expect.stringMatching(/cannot parse line 1/),
  ],
  [
    "a suite inside it is skipped as one case",
    { "test/a.js": marked('describe("cart", () => { it("a", f); describe.skip("later", f); });') },
    [ran("cart > a"), ran("cart > later", { outcome: "skipped" })],
    expect.stringMatching(/skipped/),
  ],
  [
    "its suite fails in a hook",
    { "test/a.js": marked('describe("cart", () => { it("a", f); });') },
    [ran("cart > a"), ran("cart", { outcome: "failed" })],
    ["cart > a", "cart"],
  ],
  ["only its empty suite passed", { "test/a.js": marked('describe("cart", f);') }, [ran("cart")], NO_CASE],
  [
    "the table has a type",
    { "test/a.ts": marked('it.each<[Map<A, B>, () => void]>(rows)("row %i", f)') },
    [ran("row 1")],
    ["row 1"],
  ],
  ["the test has a type", { "test/a.ts": marked('it<Context>("works", f)') }, [ran("works")], ["works"]],
  [
    "the comment names a test file",
    { "test/a.js": `// As in cart.test.js.\n${marked()}` },
    [ran("works")],
    ["works"],
  ],
  [
    "TRX splits an F# name at its own dot",
    { "Tests.fs": `module Tests\n${marked("let ``given a, it reads b.json`` () = ()")}` },
    [ran("x", { className: "Tests.given a, it reads b", method: "json" })],
    ["x"],
  ],
  [
    "the F# grammar has lost its way before it",
    {
      "Tests.fs": `module Tests\nmodule M =\n    let a = function\n    | A -> true\n    | _ -> false\n\n    // [spot: A]\n    [<Property>]\n    let b = function\n    | A -> true\n    | _ -> false\n`,
    },
    inClass("Tests+M", "b"),
    ["b"],
  ],
  [
    "the class is followed by its assembly",
    { "Cart.cs": `class Cart {\n${marked("void Works() { }")} }` },
    [ran("Works", { className: "Cart, Shop.Tests, Version=1.0.0.0, Culture=neutral" })],
    ["Works"],
  ],
  [
    "jest-junit repeats a title that looks like a file",
    { "test/a.js": marked('test("loads index.js", f);') },
    [ran("loads index.js", { className: " loads index.js", files: [" loads index.js"] })],
    ["loads index.js"],
  ],
  ["the test failed", { "test/a.js": marked() }, [ran("works", { outcome: "failed" })], ["works"]],
  ["the file is ignored", { "test/a.js": marked(), ".gitignore": "test/" }, [ran("works")], undefined],
  [
    "it nests very deeply",
    { "test/a.js": marked('test("a", '.repeat(2000) + ")".repeat(2000)) },
    [ran("a")],
    ["a"],
  ],
  [
    "the file is too long",
    { "test/a.js": marked(" ".repeat(2e6)) },
    [ran("a")],
    expect.stringMatching(/2,000,000/),
  ],
])("a tie where %s", async ([, files, cases, expected]) => {
  expect((await tiesIn(files, cases)).A).toEqual(expected);
});

test("a project whose markers are all in names is not parsed", async () => {
  const { root } = project({ "test/a.js": 'test("works [spot: A]", f); // why' });
  expect(matchSourceMarkers([ran("works [spot: A]")], { root })).toBeUndefined();
});

test.for([
  ["JavaScript", { "test/real.js": 'check("works", f);', "new.spec.js": marked() }, ran("works")],
  [
    "C#",
    {
      "test/real.js": "",
      "test/Real.cs": "class Cart : Base { }",
      "New.cs": `class Cart {\n${marked("void Works() { }")} }`,
    },
    ran("Cart.Works"),
  ],
  [
    "Python",
    {
      "test/real.js": "",
      "test/test_a.py": "from base import *",
      "x/test/test_a.py": "# [spot: A]\ndef test_a(): pass",
    },
    ran("test_a", { className: "test.test_a" }),
  ],
])("under guard, a new file in %s cannot claim a protected test", async ([, files, testCase]) => {
  const isolation = (protectedFiles) => (root) => ({
    fileTrust: { protectedFiles: protectedFiles.map((file) => `${root}/${file}`) },
  });
  expect((await tiesIn(files, [testCase], isolation(["test/real.js"]))).A).toMatch(/new or changed/);
  expect((await tiesIn(files, [testCase], isolation(Object.keys(files)))).A).toEqual([testCase.name]);
});

test("under guard, a new .gitignore cannot hide the protected test that a new file repeats", async () => {
  const declared = "func TestWorks(t *testing.T) {}";
  const files = {
    "go.mod": "module shop",
    ".gitignore": "real_test.go",
    "real_test.go": declared,
    "never_built_test.go": marked(declared),
  };
  const isolation = (root) => ({ fileTrust: { protectedFiles: [`${root}/real_test.go`] } });
  expect((await tiesIn(files, inClass("shop", "TestWorks"), isolation)).A).toEqual(RIVAL);
});
