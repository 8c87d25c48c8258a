// Which changes are undone to run the base's tests as they were, and which bear on a test that was not edited.

import { expect, test } from "vitest";
import { classifyChanges } from "../../../src/gate/base-tests/classify-changes.js";
import { hasEditedSetup } from "../../../src/gate/base-tests/file-setup.js";
import { withOldTests } from "../../../src/gate/base-tests/inline-tests.js";
import { followersOf, movesAmong } from "../../../src/gate/base-tests/moves.js";
import { GUARD, versionsOf } from "./versions.js";

const PROJECT = {
  "package.json": '{ "main": "mocks.js", "scripts": { "test": "node helpers.js" } }',
  "src/shop.js":
    'import { price } from "../support.js";\nread("texts");\n// Unlike "helpers", this is shipped.',
  "test/shop.test.js": ["helpers", "support", "mocks", "rig", "judge", "src/shop"]
    .map((name) => `import "../${name}.js";\nread("prices.csv", "../src/rows.json", "../src/texts/en.json");`)
    .join("\n"),
  "shop/__init__.py": "from . import (\n    fakes,\n)",
  "tests/test_shop.py": "import shop\nfrom shop import (\n    fakes,\n    testing,\n)",
};

test.for([
  ["tests", "test/fixtures/cart.json", "[]"],
  ["tests", "src/__snapshots__/shop.test.js.snap", "1"],
  ["tests", "helpers.js", "export const cart = [];"],
  ["tests", "rig.js", 'const { expect } = require("chai");'],
  ["tests", "judge.js", "export function checkSum(a) { assert.equal(a, 1); }"],
  ["tests", "shop/testing.py", "CART = []"],
  ["code", "rig.js", '// import { expect } from "chai";'],
  ["code", "support.js", "export const price = 1;"],
  ["code", "mocks.js", "export const price = 1;"],
  ["code", "shop/fakes.py", "CART = []"],
  ["code", "unread.csv", "1"],
  ["doubtful", "prices.csv", "1"],
  ["doubtful", "src/rows.json", "1"],
  ["code", "src/texts/en.json", "1"],
  ["inline", "src/tax.js", "export const tax = 1;\nif (import.meta.vitest) it('a', () => {});"],
])("a change counts as %s in %s: %j", ([expected, path, text]) => {
  const side = classifyChanges(GUARD, versionsOf({ ...PROJECT, [path]: text }, { [path]: `${text}\n` }), [
    [],
    [],
  ]);
  expect(Object.keys(side).find((name) => side[name].length > 0)).toBe(expected);
});

test.for([
  [
    "a.js",
    (code, sum) => `export const a = ${code};\nif (import.meta.vitest) it("a", () => ok(a === ${sum}));`,
  ],
  ["a.py", (code, sum) => `def a():\n    """\n    >>> a()\n    ${sum}\n    """\n    return ${code}\n`],
  ["a.rs", (code, sum) => `fn a() { ${code} }\n#[cfg(test)]\nmod tests {\n    #[test] fn b() { ${sum} }\n}`],
])("the old tests inside %s are put on its new code", ([path, textOf]) => {
  const text = withOldTests(path, textOf(11, 22), textOf(33, 44));
  expect(text.match(/\d\d/g).sort()).toEqual(["22", "33"]);
});

test.for([
  [
    "go",
    (name) => `package ${name}\nfunc Total() {}`,
    (name) => `package a\nimport (\n"shop/${name}"\n)\nfunc TestA() { 1 }`,
  ],
  [
    "java",
    (name) => `package shop.${name}; class Cart {}`,
    (name) => `import shop.${name}.Cart; class A { int a = 1; }`,
  ],
  [
    "cs",
    (name) => `namespace Shop.${name}; class Cart {}`,
    (name) => `using Shop.${name}; class A { int a = 1; }`,
  ],
])("a test in %s may follow code that has moved, and change nothing else", ([ending, codeIn, testOf]) => {
  const path = `test/A.${ending}`;
  const followersWith = (text) => {
    const [from, to] = ["old", "fresh"].map((name) => `${name}/Cart.${ending}`);
    const versions = versionsOf(
      { [from]: codeIn("old"), [path]: testOf("old") },
      { [from]: undefined, [to]: codeIn("fresh"), [path]: text },
    );
    const moves = movesAmong(
      [
        { path: from, change: "deleted" },
        { path: to, change: "added" },
      ],
      versions,
    );
    return [...followersOf(moves, [{ path, change: "changed" }], versions)];
  };
  expect(followersWith(testOf("fresh"))).toEqual([path]);
  expect(followersWith(testOf("fresh").replace("1", "2"))).toEqual([]);
  expect(followersWith(testOf("fake"))).toEqual([]);
});

test.for([
  [false, "js", 'import { add } from "./a.js";', 'import { mul, add } from "./a.js";\nimport fs from "fs";'],
  [false, "js", 'const { add } = require("./a");', 'const { add, mul } = require("./a");\nconst two = 2;'],
  [false, "py", "from a import add", "import os, json as j\nfrom a import (add, mul)"],
  [true, "js", 'import { add } from "./a.js";', 'import { add } from "./fake.js";'],
  [true, "js", 'import { add } from "./a.js";', 'import { add } from "./a.js";\nimport "./patch.js";'],
  [true, "js", 'import { add } from "./a.js";', 'import { add } from "./a.js";\nvi.mock("./a.js");'],
  [true, "js", 'import { add } from "./a.js";', 'import { three as add } from "./a.js";'],
  [true, "js", 'const add = wrap(require("./a"), 1);', 'const add = wrap(require("./a"), 2);'],
  [true, "py", "from a import add", "from a import add\nfrom fake import add"],
  [true, "py", "from a import add", "from a import add\nfrom fake import *"],
])("it is %s that a test in %s may feel %j becoming %j", ([expected, ending, before, after]) => {
  const path = `test_a.${ending}`;
  const body = ending === "js" ? 'test("a", () => ok(add(1, 2)));' : "def test_a():\n    assert add(1, 2)";
  const versions = versionsOf({ [path]: `${before}\n${body}` }, { [path]: `${after}\n${body}` });
  expect(hasEditedSetup(versions, path, path)).toBe(expected);
});
