import { describe, expect, test } from "vitest";
import { usesOf } from "../../src/guard/protected/commands.js";
import { leadingSteps, readShell } from "../../src/source/shell.js";

const wordsOf = (text) => readShell(text).commands.map(({ words }) => words.join("|"));

describe("readShell", () => {
  test.each([
    [`A="x y" a 'b c' d\\ e # f`, ["A=x y|a|b c|d e"]],
    ["if a; then b | c; fi && ! d", ["a", "b", "c", "d"]],
    ['a "$(b c)" `d`', ["a|$(b c)|`d`", "b|c", "d"]],
    ["runner=(node run.js)", ["runner=", "node|run.js"]],
    ["a --out={report} <<END\nb\nEND", ["a|--out={report}"]],
    ["foreach ($a in $b) { x }\nnpm test", ["foreach|$a|in|$b", "npm|test"]],
  ])("finds the commands of %j", (text, expected) => {
    expect(wordsOf(text)).toEqual(expected);
  });

  test("tells redirections from words", () => {
    const [first, group] = readShell("a <in >out 2>>log 2>&1 b; { c; } &>all").commands;
    expect(first).toMatchObject({ words: ["a", "b"], inputs: ["in"], outputs: ["out", "log"] });
    expect(group.outputs).toEqual(["all"]);
  });

  test("ends a cd with its subshell", () => {
    const { commands } = readShell("cd a; (cd b; x); y $(cd c; z); cd; w");
    const folders = Object.fromEntries(commands.map(({ words, folders }) => [words[0], folders.join("/")]));
    expect(folders).toMatchObject({ x: "a/b", y: "a", z: "a/c", w: "a/~" });
    expect(commands.filter(({ isSubstituted }) => isSubstituted).map(({ text }) => text)).toEqual([
      "cd c",
      "z",
    ]);
  });

  test.each(["for a in b; do c; done", "f() { a; }", "a 2>&1", 'a "open'])("%j is not plain", (text) => {
    expect([readShell(text).isPlain, readShell("a > b && c").isPlain]).toEqual([false, true]);
  });
});

test.each([
  ["a 'x && y' && b", ["a 'x && y'", "b"], true],
  ["a && b | c", ["a"], false],
  ["a && b || c", ["a"], false],
  ["a; b", [], false],
  ["a &", [], false],
  ['a && b "open', [], false],
])("leadingSteps of %j", (text, steps, isWhole) => {
  expect(leadingSteps(text)).toEqual({ steps, isWhole });
});

test.each([
  ["(cd a; true); node b.js", "./b.js"],
  ['root=$(cd a && pwd); cd "$root"; node b.js', "./a/b.js"],
  ["sh <<END\nnode b.js\nEND", "./b.js"],
  ['echo "$(node b.js)"', "./b.js"],
  ["cd a\r\nnode b.js\r\n", "./a/b.js"],
])("the guard sees that %j runs %s", (command, file) => {
  const files = usesOf(command).files.flatMap(({ folders, path }) =>
    folders.map((each) => `${each}/${path}`),
  );
  expect(files).toContain(file);
});
