// lackmus.json as people write it: the same result as a clean file, or a message that names the cause.

import { mkdirSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { listedFiles } from "../../src/checks/listed-files.js";
import { checksOf, openProject } from "../../src/config/project.js";
import { isLackmusError } from "../../src/support/errors.js";
import { parseJson } from "../../src/support/json.js";
import { parseSettings } from "../../src/support/settings.js";
import { project } from "../support/project.js";

const SEEDED = { seed: 7, numRuns: 400 };
const asFile = (text) => ({ text, encoding: "utf-8", bom: false });
const parse = (text) => parseSettings(asFile(text), "f.json").value;

function problemOf(action) {
  try {
    action();
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    return error.problems[0];
  }
  return undefined;
}

describe("comments and trailing commas", () => {
  const CLEAN = { specs: [], checks: { b: { kind: "command", run: "curl http://x/*,]" } } };
  const TYPED = `// Ours.
{
  "specs": [ /* none yet */ ],
  "checks": {
    // "a": { "kind": "command", "run": "false" },
    "b": { "kind": "command", "run": "curl http://x/*,]", }, // why
  },
}`;

  test.each([
    ["UTF-8", TYPED],
    ["a BOM and CRLF", `\ufeff${TYPED.replaceAll("\n", "\r\n")}`],
    ["UTF-16LE", Buffer.from(`\ufeff${TYPED}`, "utf16le")],
    ["UTF-16BE", Buffer.from(`\ufeff${TYPED}`, "utf16le").swap16()],
  ])("in %s change neither the config nor its places", (_, content) => {
    const typed = openProject(project({ "lackmus.json": content }).root);
    expect(checksOf(typed)).toEqual(checksOf(openProject(project({ "lackmus.json": CLEAN }).root)));
    expect(typed.placeOf(["checks", "b"])).toEqual({ file: "lackmus.json", line: 6, column: 5 });
  });

  test.each(["[,]", "{,}", "[1,,]", '{"a":,}', "[1/**/2]", "1/**/2", "/*/", "// only", '{"a":1,/**/"a":2}'])(
    "excuse no other mistake: %s",
    (text) => expect(problemOf(() => parse(text))).toMatchObject({ file: "f.json" }),
  );

  test("between any tokens of any value leave that value", () => {
    const filler = fc.constantFrom("", " ", "\r\n", '// ",]\n', "/* } \n // */", "/**/", "//\r");
    const trap = fc.constantFrom("//", "/* a */", ",]", '\\"', "\\");
    const value = fc.oneof(fc.jsonValue({ maxDepth: 3 }), fc.dictionary(trap, fc.array(trap)));
    fc.assert(
      fc.property(value, fc.infiniteStream(filler), (each, fillers) => {
        const clean = JSON.stringify(each, null, 1);
        const typed = clean.replace(/\n *([\]}]?)/g, (_, end) =>
          [fillers.next().value, end && ",", fillers.next().value, end].join(""),
        );
        expect(parse(typed)).toEqual(JSON.parse(clean));
      }),
      SEEDED,
    );
  });
});

test("any text is read as JSON.parse reads it, or refused with a fix", () => {
  const piece = fc.constantFrom(
    ...'{}[],:"\\/*\n \0\u00a0\u2028',
    '"a"',
    '"a":',
    "1",
    "-",
    "null",
    "//",
    "/*",
    "*/",
  );
  fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 12 }), (text) => {
      const [strict, lenient] = [parseJson, parseSettings].map((read) => () => read(asFile(text), "f").value);
      const [strictProblem, lenientProblem] = [strict, lenient].map(problemOf);
      if (strictProblem) expect([strictProblem.fix, lenientProblem?.fix]).not.toContain("");
      else expect([strict(), lenient()]).toEqual([JSON.parse(text), JSON.parse(text)]);
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});

test.each([
  ["little", Buffer.from("{}\n", "utf16le")],
  ["big", Buffer.from("{}\n", "utf16le").swap16()],
])("%s-endian UTF-16 without a BOM is named", (_, bytes) => {
  const { root } = project({ "lackmus.json": bytes });
  expect(problemOf(() => openProject(root)).message).toMatch(/UTF-16 .*without a BOM/);
});

describe("a config under a name that is nearly right", () => {
  test.each(["Lackmus.json", "lackmus.JSON", "lackmus.jsonc", "lackmus.json.txt"])("%s is named", (name) => {
    for (const beside of [{}, { ".spot/a.json": {} }]) {
      const user = project({ [name]: {}, "src/a.js": "", ...beside });
      // Where the file system ignores case, it is simply found.
      const expected = user.has("lackmus.json") ? undefined : `../${name}`;
      expect(problemOf(() => openProject(user.path("src")))?.file).toBe(expected);
    }
  });

  test("does not matter beside the real one, or outside the repository", () => {
    const user = project({ "lackmus.jsonc": "", "a/lackmus.json": {}, "a/b/lackmus.jsonc": "" });
    mkdirSync(user.path("c/.git"), { recursive: true });
    expect(["a/b", "c"].map((at) => openProject(user.path(at)).root)).toEqual(["a", "c"].map(user.path));
  });
});

test.skipIf(process.platform === "darwin").each([
  ["Twin", /"twin", in other letter case/],
  ["Twin/*.twin.ts", /"twin\/a\.twin\.ts", in other letter case/],
  ["./twin/A.twin.ts", /"twin\/a\.twin\.ts", in other letter case/],
  ["twin/Deep/*.ts", /"twin\/deep\/b\.twin\.ts", in other letter case/],
  ["twin\\a.twin.ts", /Write "\/" between folders/],
  ["caf\u00e9/*.twin.ts", /another Unicode form/],
  ["other", /^The usual fix$/],
  ["empty", /^The usual fix$/],
])("the entry %s matches nothing, and the fix says why", (entry, fix) => {
  const files = ["twin/a.twin.ts", "twin/deep/b.twin.ts", "cafe\u0301/a.twin.ts", "empty/a.txt"];
  const { root } = project(Object.fromEntries(files.map((file) => [file, ""])));
  const kind = { inFolder: "**/*.twin.ts", noun: "twin file", fix: "The usual fix" };
  expect(problemOf(() => listedFiles(root, [entry], kind, () => undefined)).fix).toMatch(fix);
});
