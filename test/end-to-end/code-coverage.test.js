// The coverage of the system's code, beside a user's own, and through the gate.

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { code, mathProject, RIGHT, TWIN, twinFile } from "../support/guarded.js";
import { need } from "../support/needs.js";
import { callInProcess, project, REPOSITORY, run } from "../support/project.js";

callInProcess();

const SIGN = `export function sign(n) {
  if (n < 0) {
    return -1;
  }
  if (n > 9) {
    return 2;
  }
  return 1;
}
`;
/** The model's helper makes Lackmus look up a function's file. */
const testWith = (runner) => `import { test } from "${runner}";
import { fc, runTwin, twin } from "${pathToFileURL(join(REPOSITORY, "dist/index.js"))}";
import { one } from "./one.js";
import { sign } from "./sign.js";
test("twin", async () => {
  sign(-1);
  const { notes } = await runTwin(
    twin("sign", { model: () => ({}), system: { start() {}, reset() {} } })
      .operation("sign", { args: fc.nat(9), model: () => one(), real: (_, n) => sign(n) }),
    { steps: 5 },
  );
  console.log(notes.join());
});`;

test.each([
  ["node:test", ["--test", "--experimental-test-coverage", "--test-reporter=tap"], /sign\.js .*\| 6-7\s*$/m],
  [
    "vitest",
    [
      "node_modules/vitest/vitest.mjs",
      "run",
      "--coverage",
      "--coverage.reporter=text",
      "--coverage.include=sign.js",
    ],
    /sign\.js .*\| 6\s*$/m,
  ],
])("under the coverage of %s, only the line that did not run is missing", async (runner, args, missing) => {
  const { root } = project({
    "package.json": { type: "module" },
    "sign.js": SIGN,
    "one.js": "export const one = () => 1;",
    "sign.test.js": testWith(runner),
  }).withPackages();
  const { text } = await run(process.execPath, args, { cwd: root, env: { NO_COLOR: "1" } });
  expect(text).toMatch(missing);
  expect(text).toContain(
    "The search ran without coverage of the system's code, since another tool is measuring that.",
  );
});

test("under --base and in the sandbox, changed code comes first", async (context) => {
  need(context, "bwrap");
  const long = "export function old(a) {\n  a++;\n  return a;\n}";
  const user = mathProject({
    "lackmus.json": { specs: [], checks: { twin: TWIN } },
    "src/math.js": long + RIGHT,
    "twin/math.twin.js": twinFile(),
  }).commit();
  user.write({ "src/math.js": (long + code("a < 0 ? -1 : a * b")).replaceAll("\n", "\r\n") });
  const { checks, guard } = await user.json("gate", "--base", "HEAD");
  const { twins, output } = checks.find(({ name }) => name === "twin");
  expect([guard.level, twins[0].verdict]).toEqual(["sandbox", "green"]);
  expect(twins[0].reach.code.unreached.map(({ line, isChanged }) => [line, isChanged])).toEqual([
    [6, true],
    [1, undefined],
    [5, undefined],
  ]);
  expect(output).toContain("Code of the system never reached:\n  src/math.js:6 (changed)  export const mul");
});
