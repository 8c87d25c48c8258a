// Installs the dependencies if they are missing or older than the lockfile, then builds.
// It runs before anything is installed, so it uses Node alone.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const STAMP = "node_modules/.lockfile-hash";

/** @param {string[]} args */
function npm(...args) {
  // To stderr, so that `npm pack --json` and `npm start --silent -- --json` print their JSON alone.
  const { status } = spawnSync("npm", args, { stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

const hash = createHash("sha256").update(readFileSync("package-lock.json")).digest("hex");
// `prepare` follows an install, which must not be started again; but it also precedes `npm pack`.
const isInstalled =
  process.env.npm_lifecycle_event === "prepare"
    ? existsSync("node_modules/typescript")
    : existsSync(STAMP) && readFileSync(STAMP, "utf8") === hash;
if (!isInstalled) npm("ci", "--include=dev", "--ignore-scripts", "--no-dry-run", "--no-audit", "--no-fund");
if (!isInstalled || ["ci", "install"].includes(process.env.npm_command ?? "")) writeFileSync(STAMP, hash);
npm("run", "--silent", "build");
