// The flags of the commands that write a first config, twin or test.

import { Option } from "commander";
import type { RunnerFlag } from "../../scaffold/skeletons/framework.js";
import type { DefineCommands } from "./shared.js";

const RUNNERS: RunnerFlag[] = [
  "vitest",
  "jest",
  "mocha",
  "node",
  "pytest",
  "xunit",
  "dotnet",
  "junit",
  "junit5",
  "maven",
  "gradle",
  "go",
  "cargo",
  "playwright",
];

const scaffoldCommands = (): Promise<typeof import("../scaffold-commands.js")> =>
  import("../scaffold-commands.js");

export const defineScaffoldCommands: DefineCommands = (command, run) => {
  command("init", "detect test runners, specs and workspace, and write lackmus.json", "init --twin")
    .option("--twin", "also write an example twin, with a little service to run against")
    .option("--here", "set up this folder even if it has no manifest (default: the nearest project)")
    .action(async (options) => run((await scaffoldCommands()).initCommand(options)));
  command(
    "derive-code",
    "run every check, and write a failing test for what nothing covers",
    "derive-code --out test/spec.test.mjs",
  )
    .option("--out <file>", "a new file to write (default: stdout)")
    .addOption(new Option("--runner <name>", "the test runner (default: detected)").choices(RUNNERS))
    .action(async (options) => run((await scaffoldCommands()).deriveCodeCommand(options)));
};
