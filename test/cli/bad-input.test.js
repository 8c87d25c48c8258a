// Bad input gets the file, the place, the fix, exit 2 and no stack trace, and nothing is overwritten.

import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { nodeFiles, spec } from "../support/nodes.js";
import { callInProcess, project } from "../support/project.js";

callInProcess();

const NODE = ".spot/n.json";
const CONFIG = "lackmus.json";
const withTwin = (source) => ({
  [CONFIG]: { checks: { twin: { kind: "twin", files: ["a.twin.ts"] } } },
  "a.twin.ts": source,
});
const A_TWIN = `import { twin } from "lackmus";
const base = twin("t", { model: () => ({}), system: { start() {}, reset() {} } }).operation("o", { model: () => 1, real: () => 1 });`;

async function expectRefused(files, args, message) {
  const user = project({ ...nodeFiles(spec("s", "A")), ...files });
  const before = user.snapshot();
  const { code, text } = await user.lackmus(...args);
  expect(text).toMatch(message);
  expect(text).toMatch(/Fix: \S/);
  expect(text).not.toMatch(/^\s+at .*:\d+/m);
  expect([code, user.snapshot()]).toEqual([2, before]);
}

test.each([
  [NODE, '{\n  "id": "n"\n  "kind": "term"\n}', /n\.json:3:3: Broken JSON: a comma is expected/],
  [NODE, '{\r\n"id": "n",\r\n}', /n\.json:2:10: .*\n.*Remove the trailing comma/],
  [NODE, '{ "id": "n", "kind": "te', /n\.json:1:\d+: Broken JSON: a string is not closed/],
  [NODE, "", /n\.json: The file is empty/],
  [NODE, "[]", /n\.json:1:1: The file cannot be \[\]\.\n.*an object/],
  [NODE, "[".repeat(100_000), /nests deeper than 64/],
  [NODE, Buffer.from('{\n"id": "\xe9"}', "latin1"), /n\.json:2: The file is not valid UTF-8/],
  [
    NODE,
    '{ "id": "n", "kind": "spec", "title": "t",\n"criteria": [],\n"criteria": [] }',
    /n\.json:3:1: The field "criteria" is given twice/,
  ],
  [NODE, { id: "n", kind: "spek" }, /n\.json:3:3: "kind" cannot be "spek"\.\n.*Did you mean "spec"/],
  [NODE, { id: "n" }, /"kind" is missing\.\n.*Use one of: spec, test/],
  [
    NODE,
    { id: "n", kind: "component", name: "n", dependson: [] },
    /n\.json:5:3: Unknown field "dependson"\.\n.*Did you mean "dependsOn"/,
  ],
  [
    NODE,
    { id: "n", kind: "component", name: "n", dependsOn: "x" },
    /n\.json:5:3: "dependsOn" cannot be "x"\.\n.*Give an array/,
  ],
  [
    NODE,
    { ...spec("n"), criteria: [{ given: "g", when: "w" }] },
    /n\.json:6:5: "criteria\[0\]\.then" is missing/,
  ],
  [NODE, spec("n", "../../escape"), /"criteria\[0\]\.id" cannot be "..\/..\/escape"/],
  [
    NODE,
    { id: "n", kind: "risk", statement: "s", likelihood: "Hihg", impact: "Low" },
    /"likelihood".*\n.*Low, Medium, High, Critical/,
  ],
  [
    NODE,
    { id: "n", kind: "invariant", description: "d", rule: "SpecsNeedTest" },
    /Did you mean "SpecsNeedTests"/,
  ],
  [
    NODE,
    { id: "n", kind: "invariant", description: "d", rule: { type: "IdPrefix", kind: "term" } },
    /"rule\.prefix" is missing/,
  ],
  [
    NODE,
    { version: 2, id: "n", kind: "term", name: "n", novel: 1 },
    /^\.spot\/n\.json:2:3: "version".*\n.*Upgrade Lackmus.*\n$/,
  ],
  [NODE, { Id: "n", Payload: {} }, /"Payload.Case" is missing/],
  [".spot/n.jsonc", "{}", /n\.jsonc: Only \.json files/],
  [NODE, "{ // why\n}", /n\.json:1:3: Broken JSON: JSON has no comments/],
  [CONFIG, "{\n /* why }", /lackmus\.json:2:2: A comment is not closed/],
  [CONFIG, { check: {} }, /lackmus\.json:2:3: Unknown field "check"\.\n.*Did you mean "checks"/],
  [CONFIG, { specs: ".spot" }, /lackmus\.json:2:3: "specs" cannot be/],
  [CONFIG, { specs: [".spot", "gone"] }, /lackmus\.json:4:5: The specs entry "gone" matches no node file/],
  [CONFIG, { checks: { a: { kind: "test", run: "x" } } }, /lackmus\.json:4:7: .*\n.*Did you mean "tests"/],
  [CONFIG, { checks: { a: { kind: "command" } } }, /"checks\.a\.run" is missing/],
  [
    CONFIG,
    { checks: { a: { kind: "tests", run: "vitest run" } } },
    /lackmus\.json:5:7: .*\n.*write JUnit XML to \{report\}/,
  ],
  [CONFIG, { checks: { a: { kind: "command", run: "x", timeoutMs: 2 ** 31 } } }, /"checks\.a\.timeoutMs"/],
  [
    CONFIG,
    '{ "checks": { "__proto__": { "kind": "command", "run": "false" } } }',
    /cannot be named "__proto__"/,
  ],
])("%s, case %#", (file, content, message) =>
  expectRefused({ [file]: content }, ["derive-tests", "--write"], message),
);

test.each(["gate", "list", "validate", "diff", "derive-code", "sync-tests", "twin", "init"])(
  "%s refuses a broken config",
  (command) => expectRefused({ [CONFIG]: "{" }, [command], /lackmus\.json:1:2/),
);

test("every broken file is named at once", () =>
  expectRefused({ ".spot/a.json": "{", ".spot/b.json": "{" }, ["list"], /a\.json.*b\.json/s));

test.each(["command", "tests"])("a missing program in a %s check", (kind) =>
  expectRefused(
    { [CONFIG]: { checks: { a: { kind, run: "no-such-program {report}" } } } },
    ["gate"],
    /lackmus\.json:5:7: The command .* not found/,
  ),
);

describe.each(["twin", "gate"])("a twin file under %s", (command) => {
  test.each([
    [
      "has a syntax error",
      "\nconst a = (;",
      /a\.twin\.ts:2:12: The twin file does not load: Unexpected token/,
    ],
    [
      "imports what is not there",
      'import "./absent.js";',
      /a\.twin\.ts.*Cannot find module '\.\/absent\.js'/,
    ],
    ["throws", '\n\nthrow new Error("no");', /a\.twin\.ts:3: The twin file does not load: no/],
    ["exits", "process.exit(0);", /a\.twin\.ts.*process\.exit\(0\)/],
    [
      "waits for ever",
      "await new Promise(() => {});",
      /a\.twin\.ts: The twin's process exited .* before it had a result/,
    ],
    ["exports no twin", "export default 1;", /a\.twin\.ts: The default export is not a twin/],
    [
      "misspells an option",
      `${A_TWIN}\nexport default base.invariant("i", { hold: () => true });`,
      /a\.twin\.ts:3: .*no option "hold"/,
    ],
    [
      "drops a call's result",
      `${A_TWIN}\nbase.invariant("i", { holds: () => false });\nexport default base;`,
      /\.invariant\("i"\).*would never run/,
    ],
  ])("%s", (_, source, message) => expectRefused(withTwin(source), [command], message));
});

test("with --json, the problem is a JSON document", async () => {
  const result = await project({ [NODE]: '{\n"id": 1 2}' }).json("gate");
  expect(result).toMatchObject({
    code: 2,
    version: 1,
    verdict: "unknown",
    nodes: [],
    checks: [],
    problems: [{ file: NODE, line: 2, fix: expect.any(String) }],
  });
});

test("an empty folder points to init", async () => {
  expect(await project().lackmus("gate")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("lackmus init"),
  });
});

test.each([
  [[]],
  [["gat"]],
  [["gate", "--base", "main"]],
  [["gate", "extra"]],
  [["twin", "--runs", "0"]],
  [["twin", "--seed", "x"]],
  [["twin", "absent.ts"]],
])("the call %j is refused", async (args) => {
  const user = project(nodeFiles(spec("s", "A")));
  expect(await user.lackmus(...args)).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(/\S/),
  });
  expect(await user.json(...args)).toMatchObject({ code: 2, verdict: "unknown" });
});

test.each([
  ["a BOM and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
])("%s is fine in nodes and config", async (_, encode) => {
  const files = { [NODE]: { ...spec("n", "A"), title: "Größe" }, [CONFIG]: { specs: [".spot"] } };
  const encoded = Object.entries(files).map(([file, value]) => [
    file,
    encode(JSON.stringify(value, null, 2)),
  ]);
  expect(await project(Object.fromEntries(encoded)).json("list")).toEqual(await project(files).json("list"));
});

test("a node file that is a dangling link is not passed over", async () => {
  const user = project(nodeFiles(spec("s", "A")));
  symlinkSync("gone.json", user.path(NODE));
  expect(await user.lackmus("list")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(".spot/n.json: This link leads nowhere"),
  });
});
