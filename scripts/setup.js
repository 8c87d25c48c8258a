// Installs the dependencies if the lockfile has changed since they were installed, then builds.
// It runs before anything is installed, so it uses Node alone.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const STAMP = "node_modules/.lockfile-hash";

/** @param {string[]} args */
function npm(...args) {
  // To stderr, so that `npm start --silent -- --json` prints the JSON alone.
  const { status } = spawnSync("npm", args, { stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const hash = createHash("sha256").update(readFileSync("package-lock.json")).digest("hex");
if (!existsSync(STAMP) || readFileSync(STAMP, "utf8") !== hash) {
  npm("ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund");
  writeFileSync(STAMP, hash);
}
npm("run", "--silent", "build");
