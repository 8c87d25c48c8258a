// Runs Stryker. If MUTATION_REPORTS names a folder, a report for the same inputs is taken from there instead.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, relative } from "node:path";
import { Stryker } from "@stryker-mutator/core";
import { build } from "rolldown";
import { globSync } from "tinyglobby";
import bundleOptions from "./bundle-options.js";

const CONFIG = "stryker.config.json";
const REPORT = "reports/mutation/mutation.json";

/** The lockfile stands for the installed packages. */
async function findInputs() {
  const { mutate } = JSON.parse(readFileSync(CONFIG, "utf8"));
  const { output } = await build({ ...bundleOptions, write: false });
  const bundled = output.flatMap(({ moduleIds }) => moduleIds.filter(isAbsolute));
  const files = [
    ...bundled.map((path) => relative(".", path)),
    ...globSync(mutate),
    ...globSync([CONFIG, "test/mutation/*", "package.json", "package-lock.json", "tsconfig.json"]),
  ];
  return [...new Set(files)].sort();
}

function hashOf(files) {
  const contents = files.map((file) => [file, readFileSync(file, "base64")]);
  return createHash("sha256")
    .update(JSON.stringify([process.version, contents]))
    .digest("hex");
}

/** Stryker's copy gets the inputs alone, so a file that the hash leaves out cannot bear on the report. */
async function runStryker(inputs) {
  rmSync(REPORT, { force: true });
  const ignorePatterns = ["**", ...inputs.map((file) => `!/${file}`)];
  await new Stryker({ configFile: CONFIG, ignorePatterns }).runMutationTest();
}

/** A run that is cut short leaves no half of a file. */
function copyWhole(from, to) {
  mkdirSync(dirname(to), { recursive: true });
  writeFileSync(`${to}.${process.pid}`, readFileSync(from));
  renameSync(`${to}.${process.pid}`, to);
}

const inputs = await findInputs();
const hash = hashOf(inputs);
const kept = process.env.MUTATION_REPORTS && join(process.env.MUTATION_REPORTS, `${hash}.json`);

if (kept && existsSync(kept)) {
  console.log(`The ${inputs.length} inputs are unchanged, so the report is ${kept}.`);
  copyWhole(kept, REPORT);
} else {
  await runStryker(inputs);
  if (hashOf(await findInputs()) !== hash) throw new Error("An input changed during the run. Run it again.");
  if (kept) copyWhole(REPORT, kept);
}
