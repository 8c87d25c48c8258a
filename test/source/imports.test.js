import { expect, test } from "vitest";
import { toolSettingsIn } from "../../src/guard/protected/settings.js";
import { importsOf } from "../../src/source/imports.js";

const TYPES =
  "export type T = 1; export interface I {} export const v = 1; export type Both = 1; export const Both = 1;";
const importsIn = (text, file = "a.ts") =>
  importsOf(file, (path) => ({ [file]: text, "b.ts": TYPES })[path]).map(([first]) => first);

test.for([
  'import "./b";',
  '\ufeffimport a, { T } from "./b"\r\n',
  'import {\n  a, // it\'s (one)\n  b as c,\n} from "./b";',
  '/* first */ import * as a from "./b" with { type: "json" };',
  'export * from "./b";',
  'export { v, type T } from "./b";',
  'import {} from "./b";',
  'import { Both } from "./b";',
  'import b = require("./b");',
  "const b = await import(/* why */ `./b`);",
  'const glob = "src/*";\nconst b = require("./\\x62"); // */',
  'createRequire(import.meta.url)("./b");',
  'jest.requireActual("./b");',
  'import defer * as b from "./b";',
  'const = = {{{ ( `\nimport { v } from "./b";',
])("%j is an import", (text) => {
  expect([...new Set(importsIn(text))]).toEqual(["b"]);
});

test.for([
  'import type { v } from "./b";',
  'import { T, I, type v } from "./b";',
  'export type { v } from "./b";',
  'let b: typeof import("./b");',
  'f(); // require("./b")',
  "const text = 'import \"./b\"';",
  'require("./" + name); require("b");',
  'import type { v } from "./b"; // import "./b"\nconst a = b |> f(%);',
])("%j is none", (text) => {
  expect(importsIn(text)).toEqual([]);
});

test("Flow's imports are read", () => {
  const text =
    'import type { A } from "./a";\nimport b from "./b";\nconst f = (a: ?A): void => require("./c");';
  expect(importsIn(text, "a.js")).toEqual(["b", "c"]);
});

test.for([
  [
    "jest.config.js",
    'const own = ["./a"]; // setupFiles: ["./no"]\nmodule.exports = { setupFiles: [...own,\n"./b"] };',
  ],
  ["vitest.config.ts", 'const setupFiles = ["./a", "./b"]; export default { test: { setupFiles } };'],
  [
    "package.json",
    '\ufeff{ "exports": { "setupFiles": "./no" }, "jest": { "setupFiles": [["./a"], "./b"] } }',
  ],
  [".mocharc.yml", "setupFiles:\n  - ./a\n  - './b'"],
])("a setting is read in %s", ([file, text]) => {
  expect(
    toolSettingsIn(file, text, /^setupFiles$/)
      .flat()
      .sort(),
  ).toEqual(["./a", "./b"]);
});
