// Installs the package as a user would: from a tarball, and from source with nothing installed or built.

import { cpSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { need } from "../support/needs.js";
import { convergenceOf, project, REPOSITORY, run } from "../support/project.js";

const INSTALL_TIMEOUT_MS = 600_000;
const ONLY_FOR_CHECKS = /biome|cruiser|jest|knip|stryker|vitest/;

async function succeed(cwd, program, ...args) {
  const { code, text, stdout } = await run(program, args, {
    cwd,
    env: {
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

async function followFirstSteps(source) {
  const user = project();
  await succeed(user.root, "npm", "install", "--prefix", ".", "--save-dev", source);
  const lackmus = (...args) => run("npx", ["--no", "lackmus", ...args], { cwd: user.root });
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
  return user;
}

test("npm pack installs what is missing and builds, and prints its JSON alone", async () => {
  const tool = { name: "typescript", version: "1.0.0" };
  const manifest = { name: "tiny", version: "1.0.0", devDependencies: { typescript: "file:tool" } };
  const { prepare } = JSON.parse(readFileSync(join(REPOSITORY, "package.json"), "utf8")).scripts;
  const build = "echo building; mkdir dist && cp node_modules/typescript/built.js dist";
  const packages = { "": manifest, "node_modules/typescript": { resolved: "tool", link: true }, tool };
  const { root } = project({
    "package.json": { ...manifest, type: "module", files: ["dist"], scripts: { prepare, build } },
    "package-lock.json": { lockfileVersion: 3, packages },
    "scripts/setup.js": readFileSync(join(REPOSITORY, "scripts", "setup.js")),
    "tool/package.json": tool,
    "tool/built.js": "",
  });
  const [{ files }] = JSON.parse(await succeed(root, "npm", "pack", "--json", "--dry-run"));
  expect(files.map(({ path }) => path)).toEqual(["dist/built.js", "package.json"]);
});

test("from the tarball of npm pack", { timeout: INSTALL_TIMEOUT_MS }, async () => {
  // With the build that the suite tests. The tests above and below show that npm would make one.
  const copy = copyWithout().write({ "scripts/setup.js": "" }).root;
  const [{ filename }] = JSON.parse(await succeed(copy, "npm", "pack", "--json"));
  const user = await followFirstSteps(join(copy, filename));

  expect(user.has(JSON.parse(user.read("lackmus.json")).$schema)).toBe(true);
  expect(user.has("node_modules/lackmus/lean/Audit.lean")).toBe(true);
  expect(
    readdirSync(user.path("node_modules/lackmus")).filter((name) =>
      ["src", "test", "examples"].includes(name),
    ),
  ).toEqual([]);
  const script = 'const { postgres } = require("lackmus"); const system = postgres({ server: "pglite" });';
  const query =
    'system.start({ root: ".", note() {} }).then(async (db) => { console.log((await db.query("select 42 as n"))[0].n); await system.stop(db); })';
  expect(await succeed(user.root, "node", "-e", script + query)).toContain("42");
});

test("from a local git URL", { timeout: INSTALL_TIMEOUT_MS }, async (context) => {
  need(context, "git");
  const copy = withQuickBuild(copyWithout("dist")).root;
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
  await followFirstSteps(`git+${pathToFileURL(copy)}`);
});
