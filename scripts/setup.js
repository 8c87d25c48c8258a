// Installs the dependencies if they are missing or older than the lockfile, then builds unless the build is up to date.
// It runs before anything is installed, so it uses Node alone.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const INSTALL_STAMP = "node_modules/.lockfile-hash";
const BUILD_STAMP = "node_modules/.build-hash";
/** With the build's output, so that one which was changed or removed is made again. */
const BUILD_FILES = ["package.json", "package-lock.json", "tsconfig.json", "scripts", "src", "dist"];

/** @param {string[]} args */
function npm(...args) {
  // To stderr, so that `npm pack --json` and `npm start --silent -- --json` print their JSON alone.
  const { status } = spawnSync("npm", args, { stdio: ["ignore", 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

/** @param {string[]} paths */
function hashOf(...paths) {
  const hash = createHash("sha256");
  /** @param {string} path */
  const add = (path) => {
    if (statSync(path).isFile()) hash.update(`${path}\0`).update(readFileSync(path));
    else for (const name of readdirSync(path).sort()) add(join(path, name));
  };
  paths.filter(existsSync).forEach(add);
  return hash.digest("hex");
}

/** @param {string} stamp @param {string} hash */
const holds = (stamp, hash) => existsSync(stamp) && readFileSync(stamp, "utf8") === hash;

const lockfile = hashOf("package-lock.json");
// `prepare` follows an install, which must not be started again; but it also precedes `npm pack`.
const isInstalled =
  process.env.npm_lifecycle_event === "prepare"
    ? existsSync("node_modules/typescript")
    : holds(INSTALL_STAMP, lockfile);
if (!isInstalled) {
  console.error("Installing the dependencies …");
  npm("ci", "--include=dev", "--ignore-scripts", "--no-dry-run", "--no-audit", "--no-fund");
}
if (!isInstalled || ["ci", "install"].includes(process.env.npm_command ?? ""))
  writeFileSync(INSTALL_STAMP, lockfile);
if (!holds(BUILD_STAMP, hashOf(...BUILD_FILES))) {
  console.error("Building Lackmus …");
  npm("run", "--silent", "build");
  writeFileSync(BUILD_STAMP, hashOf(...BUILD_FILES));
}
