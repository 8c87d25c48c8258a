// What some tests need from the machine. CI has all of it, so there a missing program fails the test.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../src/support/programs.js";
import { findNatsServer } from "../../src/systems/nats.js";
import { findLocalPostgres } from "../../src/systems/postgres/local-binaries.js";
import { findBubblewrap } from "../../src/systems/sandbox/bubblewrap.js";
import { findChromium, findFirefox } from "./browsers.ts";
import { REPOSITORY } from "./project.js";

export const SAMPLE_DATA = join(REPOSITORY, "..", "shared", "data");
export const JUNIT_CONSOLE = "/usr/share/java/junit-platform-console-standalone.jar";

const runs = (program) => spawnSync(program, ["--version"]).status === 0;
const PRESENT = {
  actionlint: () => runs("actionlint"),
  shellcheck: () => runs("shellcheck"),
  postgres: () => findLocalPostgres() !== undefined,
  bwrap: () => "program" in findBubblewrap(),
  cc: () => runs("cc"),
  go: () => findProgram("go") !== undefined,
  chromium: () => findChromium() !== undefined,
  firefox: () => findFirefox() !== undefined,
  dotnet: () => findProgram("dotnet") !== undefined,
  jq: () => runs("jq"),
  lean: () => runs("lean"),
  nats: () => findNatsServer() !== undefined,
  redis: () => findProgram("redis-server") !== undefined,
  git: () => runs("git"),
  verdaccio: () => existsSync(join(REPOSITORY, "examples/migration/node_modules/verdaccio-6")),
  openssl: () => spawnSync("openssl", ["version"]).status === 0,
  gotestsum: () => runs("gotestsum") && spawnSync("go", ["version"]).status === 0,
  junit5: () => existsSync(JUNIT_CONSOLE) && runs("javac"),
  python3: () => runs("python3"),
  pytest: () => findProgram("pytest") !== undefined,
};

const answers = new Map();

export function has(program) {
  if (!answers.has(program)) answers.set(program, PRESENT[program]());
  return answers.get(program);
}

export function need({ skip }, program) {
  if (has(program)) return;
  if (process.env.LACKMUS_SKIP_NOTHING) throw new Error(`${program} is not installed, or cannot start`);
  skip(`${program} is not installed, or cannot start`);
}

export function needSampleData({ skip }) {
  if (!existsSync(SAMPLE_DATA)) skip("the sample data folder is absent");
}
