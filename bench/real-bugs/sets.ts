// The sets of real bugs. A set is a folder with `bugs.mjs`, `twins/` and a `package.json` with an alias for each version.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Step } from "lackmus";

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "lackmus-bench");
/** As it is before the benchmark drops the extra certificates, which a registry may need. */
const NPM_ENV = { ...process.env };

/** A row of `bugs.mjs`, and where its parts are. */
export interface Bug {
  set: string;
  name: string;
  /** The file of a function that makes the twin from Lackmus's exports, one version of the package, and `off`. */
  twin: string;
  /** The folder in which the versions are installed. */
  root: string;
  buggy: string;
  /** Null while no version mends it. */
  fixed: string | null;
  /** What the twin leaves out, since both versions lack it or have it wrong. */
  off: string[];
  /** The length of the shortest known counterexample. The shared set does not give its steps. */
  shortest: number;
  counterexample?: Step[];
}

/** Installs the set's packages only if some bug is picked. */
export async function bugsIn(set: string, folder: string, only: RegExp): Promise<Bug[]> {
  const rows: Omit<Bug, "set" | "root">[] = (await import(pathToFileURL(join(folder, "bugs.mjs")).href))
    .default;
  const picked = rows.filter(({ name }) => only.test(`${set}/${name}`));
  if (picked.length === 0) return [];
  const root = existsSync(join(folder, "package.json")) ? install(folder) : folder;
  return picked.map((row) => ({ ...row, set, root, twin: join(folder, "twins", row.twin) }));
}

/** Outside the project, so that nothing takes these old versions for its dependencies. */
function install(folder: string): string {
  const manifests = ["package.json", "package-lock.json"]
    .filter((name) => existsSync(join(folder, name)))
    .map((name) => ({ name, text: readFileSync(join(folder, name), "utf8") }));
  const root = join(CACHE, createHash("sha256").update(JSON.stringify(manifests)).digest("hex").slice(0, 16));
  if (existsSync(root)) return root;
  mkdirSync(CACHE, { recursive: true });
  const unfinished = mkdtempSync(`${root}-`);
  try {
    for (const { name, text } of manifests) writeFileSync(join(unfinished, name), text);
    const args = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
    execFileSync("npm", args, { cwd: unfinished, env: NPM_ENV, stdio: ["ignore", "ignore", "inherit"] });
    if (!existsSync(root)) renameSync(unfinished, root);
  } finally {
    rmSync(unfinished, { recursive: true, force: true });
  }
  return root;
}
