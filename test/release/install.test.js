// Installs the package as a user would: from a tarball, and from source with nothing installed or built.

import { cpSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { need } from "../support/needs.js";
import { convergenceOf, FIXTURES, project, REPOSITORY, run } from "../support/project.js";

const INSTALL_TIMEOUT_MS = 600_000;
const ONLY_FOR_CHECKS = /biome|cruiser|jest|knip|stryker|vitest/;
/** Folders that each hold a `node` and an `npm`. */
const NODE_FOLDERS = process.env.LACKMUS_NODE_FOLDERS?.split(delimiter) ?? [dirname(process.execPath)];

async function succeed({ root, env }, program, ...args) {
  const { code, text, stdout } = await run(program, args, {
    cwd: root,
    env: {
      ...env,
      NODE_EXTRA_CA_CERTS: process.env.REGISTRY_CA_CERTS,
      npm_config_prefer_offline: "true",
      npm_config_audit: "false",
      npm_config_update_notifier: "false",
    },
  });
  expect(code, `${program} ${args.join(" ")}\n${text}`).toBe(0);
  return stdout;
}

function copyWithout(...names) {
  const copy = project();
  const leftOut = ["node_modules", ".git", ".lake", ...names];
  cpSync(REPOSITORY, copy.root, { recursive: true, filter: (path) => !leftOut.includes(basename(path)) });
  return copy;
}

/** npm installs a git dependency's own tools, and builds it twice. The suite's own build has checked the types. */
function withQuickBuild(copy) {
  for (const file of ["package.json", "examples/wallet/package.json"]) {
    const manifest = JSON.parse(copy.read(file));
    const needed = Object.entries(manifest.devDependencies).filter(([name]) => !ONLY_FOR_CHECKS.test(name));
    copy.write({ [file]: { ...manifest, devDependencies: Object.fromEntries(needed) } });
  }
  const config = JSON.parse(copy.read("tsconfig.json"));
  Object.assign(config.compilerOptions, { noCheck: true, declaration: false });
  return copy.write({ "tsconfig.json": config });
}

async function followFirstSteps(user, source) {
  await succeed(user, "npm", "install", "--prefix", ".", "--engine-strict", "--save-dev", source);
  const lackmus = (...args) => run("npx", ["--no", "lackmus", ...args], { cwd: user.root, env: user.env });
  expect((await lackmus("init")).code).toBe(0);

  const red = await lackmus("gate");
  expect([red.code, red.stdout]).toEqual([
    1,
    expect.stringMatching(
      /Pending +REQ-1 .*Next: run `npx lackmus derive-code --out test\/spec\.test\.mjs`/s,
    ),
  ]);

  user.write({
    "test/first.test.mjs": 'import { test } from "node:test";\ntest("[spot: REQ-1] it works", () => {});',
  });
  const green = await lackmus("gate", "--json");
  expect([green.code, convergenceOf(JSON.parse(green.stdout))]).toEqual([
    0,
    { "spec-first": "Aligned", "REQ-1": "Aligned" },
  ]);
}

async function packed() {
  // With the build that the suite tests. The first and the last test show that npm would make one.
  const copy = copyWithout().write({ "scripts/setup.js": "" });
  const [{ filename }] = JSON.parse(await succeed(copy, "npm", "pack", "--json"));
  return copy.path(filename);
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
    "live.twin.mts": readFileSync(join(REPOSITORY, "docs/reference/live.md"), "utf8").split(/```\w*\n/)[1],
  });
  for (const module of ["nodenext", "preserve"]) {
    user.write({ "tsconfig.json": { compilerOptions: { ...strict, module }, include: ["*.mts", "*.cts"] } });
    await succeed(user, join(REPOSITORY, "node_modules", ".bin", "tsc"));
  }
}

test("npm pack installs what is missing and builds, and prints its JSON alone", async () => {
  const tool = { name: "typescript", version: "1.0.0" };
  const manifest = { name: "tiny", version: "1.0.0", devDependencies: { typescript: "file:tool" } };
  const { prepare } = JSON.parse(readFileSync(join(REPOSITORY, "package.json"), "utf8")).scripts;
  const build = "echo building; mkdir dist && cp node_modules/typescript/built.js dist";
  const packages = { "": manifest, "node_modules/typescript": { resolved: "tool", link: true }, tool };
  const tiny = project({
    "package.json": { ...manifest, type: "module", files: ["dist"], scripts: { prepare, build } },
    "package-lock.json": { lockfileVersion: 3, packages },
    "scripts/setup.js": readFileSync(join(REPOSITORY, "scripts", "setup.js")),
    "tool/package.json": tool,
    "tool/built.js": "",
  });
  const [{ files }] = JSON.parse(await succeed(tiny, "npm", "pack", "--json", "--dry-run"));
  expect(files.map(({ path }) => path)).toEqual(["dist/built.js", "package.json"]);
});

test.for(NODE_FOLDERS)(
  "from the tarball, on the Node in %s",
  { timeout: INSTALL_TIMEOUT_MS },
  async (folder) => {
    const user = Object.assign(project(), { env: { PATH: folder + delimiter + process.env.PATH } });
    expect(await succeed(user, "node", "-p", "process.execPath")).toBe(
      `${realpathSync(join(folder, "node"))}\n`,
    );
    await followFirstSteps(user, await packed());
    await useEveryPart(user);
    if (folder !== NODE_FOLDERS[0]) return;

    await checkTypes(user);
    expect(user.has(JSON.parse(user.read("lackmus.json")).$schema)).toBe(true);
    expect(user.has("node_modules/lackmus/lean/Audit.lean")).toBe(true);
    const shipped = readdirSync(user.path("node_modules/lackmus"));
    expect(shipped.filter((name) => ["src", "test", "examples", ".spot"].includes(name))).toEqual([]);
  },
);

test("from a local git URL", { timeout: INSTALL_TIMEOUT_MS }, async (context) => {
  need(context, "git");
  const copy = withQuickBuild(copyWithout("dist"));
  const git = (...args) =>
    succeed(
      copy,
      "git",
      "-c",
      "user.name=test",
      "-c",
      "user.email=test@example.invalid",
      "-c",
      "commit.gpgsign=false",
      ...args,
    );
  await git("init");
  await git("add", ".");
  await git("commit", "-m", "Copy");
  await followFirstSteps(project(), `git+${pathToFileURL(copy.root)}`);
});
