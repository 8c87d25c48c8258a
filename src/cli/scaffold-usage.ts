// The flags of the commands that write a first config, twin or test.

import { Option } from "commander";
import type { DefineCommands } from "./usage.js";

const scaffoldCommands = (): Promise<typeof import("./scaffold-commands.js")> =>
  import("./scaffold-commands.js");

export const defineScaffoldCommands: DefineCommands = (command, run) => {
  command("init", "detect the test runner, write lackmus.json and a first spec", "init").action(async () =>
    run((await scaffoldCommands()).initCommand()),
  );
  command(
    "derive-code",
    "run every check, and write a failing test for what nothing covers",
    "derive-code --out test/spec.test.mjs",
  )
    .option("--out <file>", "a new file to write (default: stdout)")
    .addOption(
      new Option("--runner <name>", "the test runner (default: detected)").choices([
        "vitest",
        "jest",
        "node",
      ]),
    )
    .action(async (options) => run((await scaffoldCommands()).deriveCodeCommand(options)));
};
