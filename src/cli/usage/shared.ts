// What the groups of commands share: how each is defined, and the flags that several have.

import { type Command, Option } from "commander";
import type { CommandResult } from "../result.js";

export type DefineCommands = (
  command: (usage: string, description: string, example: string) => Command,
  run: (result: CommandResult | Promise<CommandResult>) => Promise<void>,
) => void;

export function withCiFlags(command: Command): Command {
  // Before the command's own flags are parsed, so that a bad call is written down too.
  command.parent?.hook("preSubcommand", async ({ args }, called) => {
    const isAsked = args.some((word) => /^--(junit|sarif|github)(=|$)/.test(word));
    if (called !== command || !isAsked) return;
    if (args.includes("--help") || args.includes("-h")) return;
    (await import("../ci-outputs.js")).openCiOutputs(command.name(), args);
  });
  return command
    .option("--junit <file>", "also write the verdict as JUnit XML")
    .option("--sarif <file>", "also write the verdict as SARIF 2.1.0")
    .option("--github", "in GitHub Actions: also write a step summary and annotations");
}

export function withGuardOptions(command: Command): Command {
  return command
    .option("--criteria <id...>", "only these criteria or specs must be Aligned; no failure is excused")
    .option(
      "--holdout <dir>",
      "add the tests, twins and recordings in this folder, which the agent cannot read",
    )
    .addOption(
      new Option("--sandbox <mode>", "bubblewrap around the judged code (default under guard: auto)").choices(
        ["auto", "required", "off"],
      ),
    )
    .option("--writable <path...>", "further places outside the repository that the sandbox may write");
}
