// Packs and installs the package from source, with nothing installed or built.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { copyWithout, followFirstSteps, INSTALL_TIMEOUT_MS, succeed } from "../support/installing.js";
import { need } from "../support/needs.js";
import { project, REPOSITORY } from "../support/project.js";

const ONLY_FOR_CHECKS = /biome|cruiser|jest|knip|stryker|vitest/;

/** npm installs all the tools of a git dependency, and the build needs few. */
function withBuildToolsOnly(copy) {
  for (const file of ["package.json", "examples/wallet/package.json"]) {
    const manifest = JSON.parse(copy.read(file));
    const needed = Object.entries(manifest.devDependencies).filter(([name]) => !ONLY_FOR_CHECKS.test(name));
    copy.write({ [file]: { ...manifest, devDependencies: Object.fromEntries(needed) } });
  }
  return copy;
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

test("from a local git URL", { timeout: INSTALL_TIMEOUT_MS }, async (context) => {
  need(context, "git");
  const copy = withBuildToolsOnly(copyWithout("dist"));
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
