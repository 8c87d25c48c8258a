// CODEOWNERS: GitHub's matching rules, the check, and the block.

import { mkdirSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { patternsOf } from "../../src/guard/codeowners/globs.js";
import { Codeowners } from "../../src/guard/codeowners/rules.js";
import { nodeFiles, spec } from "../support/nodes.js";
import { COMMAND, callInProcess, project, run } from "../support/project.js";

callInProcess();

const FILE = ".github/CODEOWNERS";
const WRITE = ["protect", "--owner", "@org/team", "--write"];

const ownersIn = (text, path) => new Codeowners(text).ruleFor(path)?.owners ?? [];
const pathsOf = ({ unowned }) => unowned.map(({ path }) => path);

function guarded(files = {}) {
  return project({
    ...nodeFiles(spec("spec-s", "A")),
    "lackmus.json": { checks: { twin: { kind: "twin", files: ["twin/*.twin.ts"] } } },
    "package.json": {},
    "twin/a.twin.ts": 'import "./my [model]";',
    "twin/my [model].ts": "",
    "src/app.js": "",
    ...files,
  });
}

describe("matching", () => {
  test.each([
    ["*", ["a", ".a/b/c"], []],
    ["*.js", ["a.js", "x/.a.js", "a.js/b"], ["a.jsx", "a.JS"]],
    ["/build/logs/", ["build/logs/a", "build/logs/a/b"], ["build/logs", "x/build/logs/a"]],
    ["docs/*", ["docs/a.md"], ["docs/a/b.md", "x/docs/a.md", "docs"]],
    ["apps/", ["apps/a", "x/apps/a/b"], ["apps", "my-apps/a"]],
    ["**/logs", ["logs", "a/b/logs/c"], ["a/blogs/c"]],
    ["/a/**/b", ["a/b", "a/x/y/b/c"], ["a/xb"]],
    ["/a/**", ["a/b/c"], ["a"]],
    ["/a?c", ["abc"], ["a/c", "ac"]],
    ["*.{js,ts}", ["a.{js,ts}"], ["a.js"]],
    ["/a\\ b/\\[id\\]\\*", ["a b/[id]*"], ["a b/[id]x"]],
    ["/", [], ["a"]],
    [`${"*a".repeat(40)}b`, [], ["a".repeat(200)]],
  ])("%s", (pattern, matched, unmatched) => {
    const owned = [...matched, ...unmatched].filter((path) => ownersIn(`${pattern} @org/a`, path).length > 0);
    expect(owned).toEqual(matched);
  });

  test("the last match wins, a comment is no owner, and a line with no owner un-owns", () => {
    const text = "* @org/a\r\n\t/x\t@org/b  team@example.com # @org/c\r\n/x/y # @org/c\r\n# /z";
    expect(["z", "x/a", "x/y/a"].map((path) => ownersIn(text, path))).toEqual([
      ["@org/a"],
      ["@org/b", "team@example.com"],
      [],
    ]);
  });

  test.each(["!a", "[a] @org/b", "\\#a @org/b", "*** @org/b", "a org/b", "a @org/b, @org/c", "a b @org/b"])(
    "an invalid line is skipped: %s",
    (line) => {
      const { rules, skipped } = new Codeowners(`* @org/a\n${line}`);
      expect([rules.length, skipped[0]?.line]).toEqual([1, 2]);
    },
  );

  test("a glob becomes patterns that GitHub understands", () => {
    expect(["{a,b{,c}}.js", "v[0-9] #.@(x|y)", "!(a).{1..3}"].flatMap(patternsOf).sort()).toEqual(
      expect.arrayContaining(["a.js", "b.js", "bc.js", "v?\\ ?.x", "v?\\ ?.y", "*.*"]),
    );
  });
});

describe("the check", () => {
  test("reads .github/, then the top, then docs/; a place of higher precedence needs an owner too", async () => {
    const user = guarded({
      CODEOWNERS: "* @org/team\n/.github/CODEOWNERS\n",
      "docs/CODEOWNERS": "* @org/team",
    });
    expect(await user.json("protect")).toMatchObject({
      code: 1,
      file: "CODEOWNERS",
      unread: ["docs/CODEOWNERS"],
      unowned: [{ path: FILE, exists: false, line: 2 }],
    });
    user.write({ [FILE]: "\ufeff* @org/team" });
    expect(await user.json("protect", "--check")).toMatchObject({ code: 0, verdict: "green", file: FILE });
  });

  test("names the line that un-owns a file, or a place for one", async () => {
    const { code, stdout } = await guarded({
      [FILE]: "* @org/team\n/twin/my*\n/.spot/drafts/\n*.md\n/src/*.css\n!x",
    }).lackmus("protect");
    expect(code).toBe(1);
    expect(stdout).toContain(`${FILE}:2 (/twin/my*) names no owner for twin/my [model].ts`);
    expect(stdout).toContain(":3 (/.spot/drafts/) names no owner for new files such as .spot/drafts/");
    expect(stdout).toContain(":4 (*.md) names no owner for new files such as recordings/new.md");
    expect(stdout).toContain(':6: "!" does not negate');
    expect(stdout).not.toContain(":5");
  });

  test("owners for today's files are not enough", async () => {
    const today = [FILE, "lackmus.json", "package.json", ".spot/spec-s.json", "twin/a.twin.ts", "twin/my*"];
    const result = await guarded({ [FILE]: today.map((path) => `/${path} @org/team\n`).join("") }).json(
      "protect",
    );
    expect([result.code, result.unowned.some(({ exists }) => exists)]).toEqual([1, false]);
    expect(pathsOf(result)).toEqual(
      expect.arrayContaining([
        ".spot/new.json",
        "twin/new.twin.ts",
        "vitest.config.js",
        ".github/workflows/new.yml",
      ]),
    );
  });

  test("a file of 3 MB gives no owners, and gets no block", async () => {
    const user = guarded({ [FILE]: `* @org/team\n#${"x".repeat(3_000_000)}` });
    expect(await user.json("protect")).toMatchObject({ code: 1, tooLarge: true });
    expect(await user.lackmus(...WRITE)).toMatchObject({ code: 2 });
  });
});

describe("the block", () => {
  test("is shown, then written once; it covers new files, and leaves the code alone", async () => {
    const user = guarded({ "src/app.config.js": "" });
    const shown = await user.json("protect", "--owner", "@org/team");
    expect([shown.written, user.has(FILE)]).toEqual([false, false]);
    expect(await user.json(...WRITE)).toMatchObject({ code: 0, written: true, unowned: [] });
    const text = user.read(FILE);
    expect(text).toBe(`${shown.block.join("\n")}\n`);
    expect(shown.block.length).toBeLessThan(130);
    for (const path of [
      FILE,
      ".spot/a/b.json",
      "twin/b.twin.ts",
      "twin/my [model].js",
      "a/vitest.config.mts",
    ])
      expect(ownersIn(text, path), path).toEqual(["@org/team"]);
    for (const path of ["src/app.js", "src/app.config.js", "test/a.test.js", "README.md"])
      expect(ownersIn(text, path), path).toEqual([]);
    expect(await user.json("protect", "--write")).toMatchObject({
      code: 0,
      changed: false,
      owners: ["@org/team"],
    });
  });

  test("keeps the user's lines, and says what it takes from them", async () => {
    const own = "\ufeff/src/ @org/app\r\n/package.json @org/deps";
    const user = guarded({ "docs/CODEOWNERS": own });
    const read = () => user.read("docs/CODEOWNERS");
    expect((await user.lackmus(...WRITE)).stdout).toContain(
      "line 2 (/package.json), from @org/deps: package.json",
    );
    expect([read().startsWith(`${own}\r\n`), /[^\r]\n/.test(read()), user.has(FILE)]).toEqual([
      true,
      false,
      false,
    ]);

    user.write({ "docs/CODEOWNERS": `${read()}/package.json @org/deps\r\n` });
    expect(await user.json("protect", "--owner", "@org/new", "--write")).toMatchObject({ takenOver: [] });
    expect(ownersIn(read(), "package.json")).toEqual(["@org/deps"]);

    user.write({ "docs/CODEOWNERS": `${read()}/.spot\r\n` });
    expect(await user.json("protect", "--write")).toMatchObject({
      code: 0,
      takenOver: [{ files: ["package.json"] }],
    });
    expect(ownersIn(read(), ".spot/spec-s.json")).toEqual(["@org/new"]);
  });

  test("projects in subfolders share one file", async () => {
    const user = project({
      "a b/lackmus.json": {},
      "c/lackmus.json": {},
      "d/package.json": {},
      "README.md": "",
    });
    mkdirSync(user.path(".git"));
    const protect = (folder, ...args) =>
      run(process.execPath, [COMMAND, "protect", "--write", ...args], { cwd: user.path(folder) });
    await protect("a b", "--owner", "@org/a");
    await protect("c", "--owner", "@org/c");
    const text = user.read(FILE);
    expect([(await protect("a b")).code, user.read(FILE)]).toEqual([0, text]);
    const paths = ["a b/.spot/x.json", "c/x/package.json", "vitest.config.js", "d/package.json", "README.md"];
    expect(paths.map((path) => ownersIn(text, path).join())).toEqual(["@org/a", "@org/c", "@org/c", "", ""]);
  });
});

test.each([
  ["is no owner", {}, ["protect", "--owner", "org/team", "--write"]],
  ["Add --owner", {}, ["protect", "--write"]],
  ["cannot be used with", {}, [...WRITE, "--check"]],
  ["do not pair up", { [FILE]: "# lackmus protect: begin\n/src @org/app\n" }, WRITE],
  ["CR alone", { [FILE]: "# all\r* @org/team\r" }, ["protect"]],
  ["UTF-16", { [FILE]: Buffer.from("\ufeff* @org/team", "utf16le") }, ["protect"]],
])("bad input is unknown, and changes nothing: %s", async (message, files, args) => {
  const user = guarded(files);
  const before = user.snapshot();
  expect(await user.lackmus(...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(user.snapshot()).toEqual(before);
});

test("a link is not taken for a CODEOWNERS file", async () => {
  const user = guarded({ owners: "* @org/team" });
  symlinkSync("owners", user.path("CODEOWNERS"));
  expect((await user.lackmus("protect")).code).toBe(2);
});
