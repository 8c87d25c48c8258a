// All commands and their flags. Each loads its code only when it runs, so that --help stays quick.

import { createRequire } from "node:module";
import { Command } from "commander";
import { writeHelp, writeText } from "../output/streams.js";
import type { CommandResult } from "./result.js";
import { defineAgentCommands } from "./usage/agents.js";
import { defineGraphCommands } from "./usage/graph.js";
import { defineJudgeCommands } from "./usage/judge.js";
import { defineParityCommands } from "./usage/parity.js";
import { defineScaffoldCommands } from "./usage/set-up.js";
import type { DefineCommands } from "./usage/shared.js";
import { defineTwinCommand } from "./usage/twin.js";

const COMMAND_GROUPS: Record<string, DefineCommands[]> = {
  "Set up:": [defineScaffoldCommands],
  "Judge:": [defineJudgeCommands],
  "Oracles:": [defineTwinCommand, defineParityCommands],
  "Agents:": [defineAgentCommands],
  "The spec graph:": [defineGraphCommands],
};

export function defineProgram(
  run: (result: CommandResult | Promise<CommandResult>) => Promise<void>,
): Command {
  const program = new Command("lackmus")
    .description("Decides whether software is done, by evidence that its author cannot fake.")
    .version(createRequire(import.meta.url)("../../package.json").version)
    .option("--json", "print one JSON document on stdout, and nothing else there")
    .configureOutput({
      writeOut: writeHelp,
      writeErr: (text) => writeText("stderr", text),
    })
    .configureHelp({ showGlobalOptions: true })
    .addHelpText(
      "after",
      "\nExit codes: 0 green, 1 red, 2 unknown (bad call, bad input, a check could not run),\n3 needs-person (the protected set changed, or the agent asked).",
    )
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
  const command = (usage: string, description: string, example: string): Command =>
    program.command(usage).description(description).addHelpText("after", `\nExample:\n  lackmus ${example}`);

  for (const [heading, group] of Object.entries(COMMAND_GROUPS)) {
    program.commandsGroup(heading);
    for (const define of group) define(command, run);
  }
  return program.commandsGroup("Help:").helpCommand(true);
}
