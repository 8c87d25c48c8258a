// Installs the packed tarball in an empty folder, and uses it there.

import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { copyWithout, followFirstSteps, INSTALL_TIMEOUT_MS, succeed } from "../support/installing.js";
import { convergenceOf, FIXTURES, project, REPOSITORY } from "../support/project.js";

/** Folders that each hold a `node` and an `npm`. */
const NODE_FOLDERS = process.env.LACKMUS_NODE_FOLDERS?.split(delimiter) ?? [dirname(process.execPath)];

/** Users have either. */
const COMPILERS = ["typescript", "@typescript/native"].map((name) =>
  join(REPOSITORY, "node_modules", name, "bin", "tsc"),
);

let tarball;

async function pack() {
  // With the build that the suite tests. source.test.js shows that npm would make one.
  const copy = copyWithout().write({ "scripts/setup.js": "" });
  const [{ filename }] = JSON.parse(await succeed(copy, "npm", "pack", "--json"));
  return readFileSync(copy.path(filename));
}

/** Parsers, the twin's worker and PGlite load late, so only their use shows that the tarball has them. */
async function useEveryPart(user) {
  const config = JSON.parse(user.read("lackmus.json"));
  config.specs.push("more.md", "more.feature");
  config.checks.twin = { kind: "twin", files: ["answer.twin.ts"], steps: 3 };
  config.checks.tap = { kind: "tests", run: "printf '1..1\\nok 1 - [spot: REQ-3]\\n' > {report}" };
  user.write({
    "lackmus.json": config,
    "more.md": "- **REQ-2** The database answers.\n",
    "more.feature": "Feature: More\n  @REQ-3\n  Scenario: TAP\n    Then it is read\n",
    "answer.twin.ts": `import { postgres, twin } from "lackmus";
      export default twin("answer", { model: () => ({}), system: postgres({ server: "pglite" }) }).operation("ask", {
        covers: ["REQ-2"],
        model: () => [{ n: 42 }],
        real: (db) => db.query("select 42 as n"),
      });`,
  });
  const lackmus = (...args) => succeed(user, "node", "node_modules/.bin/lackmus", ...args);
  expect(convergenceOf(JSON.parse(await lackmus("gate", "--json")))).toMatchObject({
    "REQ-1": "Aligned",
    "REQ-2": "Aligned",
    "REQ-3": "Aligned",
  });
  expect(await succeed(user, "node", "-p", 'typeof require("lackmus").twin')).toBe("function\n");
}

async function checkTypes(user) {
  const strict = {
    strict: true,
    exactOptionalPropertyTypes: true,
    noUncheckedIndexedAccess: true,
    skipLibCheck: false,
    noEmit: true,
    target: "es2023",
    lib: ["es2023"],
    types: ["node"],
    typeRoots: [join(REPOSITORY, "node_modules", "@types")],
  };
  user.write({
    "typed.twin.mts": readFileSync(join(FIXTURES, "typed.twin.ts")),
    "required.cts": 'import lackmus = require("lackmus");\nexport const id = lackmus.ref("a");',
    "live.twin.mts": readFileSync(join(REPOSITORY, "docs/live-twins.md"), "utf8").match(
      /```ts\n(.*?)```/s,
    )[1],
  });
  for (const module of ["nodenext", "preserve"]) {
    user.write({ "tsconfig.json": { compilerOptions: { ...strict, module }, include: ["*.mts", "*.cts"] } });
    for (const compiler of COMPILERS) await succeed(user, "node", compiler);
  }
}

test.for(NODE_FOLDERS)(
  "from the tarball, on the Node in %s",
  { timeout: INSTALL_TIMEOUT_MS },
  async (folder) => {
    const user = Object.assign(project(), { env: { PATH: folder + delimiter + process.env.PATH } });
    expect(await succeed(user, "node", "-p", "process.execPath")).toBe(
      `${realpathSync(join(folder, "node"))}\n`,
    );
    tarball ??= await pack();
    await followFirstSteps(user, project({ "lackmus.tgz": tarball }).path("lackmus.tgz"));
    await useEveryPart(user);
    if (folder !== NODE_FOLDERS[0]) return;

    await checkTypes(user);
    expect(user.has(JSON.parse(user.read("lackmus.json")).$schema)).toBe(true);
    expect(user.has("node_modules/lackmus/lean/Audit.lean")).toBe(true);
    expect(user.has("node_modules/lackmus/skills/write-a-twin/SKILL.md")).toBe(true);
    const shipped = readdirSync(user.path("node_modules/lackmus"));
    expect(shipped.filter((name) => ["src", "test", "examples", ".spot"].includes(name))).toEqual([]);
  },
);
