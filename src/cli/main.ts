// Parses the call. Each command loads its code only when it runs, so that --help stays quick.

import { createRequire } from "node:module";
import { Command, CommanderError } from "commander";
import { EXIT_CODES } from "../verdict/evidence.js";
import { defineAgentCommands } from "./agent-usage.js";
import { defineGateCommands } from "./gate-usage.js";
import { defineGraphCommands } from "./graph-usage.js";
import { defineLoopCommands } from "./loop-usage.js";
import { defineMigrateCommand } from "./migrate-usage.js";
import type { Outcome } from "./outcome.js";
import { defineParityCommands } from "./parity-usage.js";
import { defineRatchetCommand } from "./ratchet-usage.js";
import { defineScaffoldCommands } from "./scaffold-usage.js";
import { defineTwinCommand } from "./twin-usage.js";

const COMMAND_GROUPS = [
  defineScaffoldCommands,
  defineGateCommands,
  defineLoopCommands,
  defineTwinCommand,
  defineParityCommands,
  defineGraphCommands,
  defineMigrateCommand,
  defineRatchetCommand,
  defineAgentCommands,
];

function defineProgram(run: (outcome: Outcome | Promise<Outcome>) => Promise<void>): Command {
  const program = new Command("lackmus")
    .description("Decides whether software is done, by evidence that its author cannot fake.")
    .version(createRequire(import.meta.url)("../../package.json").version)
    .option("--json", "print one JSON document on stdout, and nothing else there")
    .configureHelp({ showGlobalOptions: true })
    .addHelpText(
      "after",
      "\nExit codes: 0 green, 1 red, 2 unknown (bad call, bad input, a check could not run),\n3 needs-person (the protected set changed, or the agent asked).",
    )
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
  const command = (usage: string, description: string, example: string): Command =>
    program.command(usage).description(description).addHelpText("after", `\nExample:\n  lackmus ${example}`);

  for (const define of COMMAND_GROUPS) define(command, run);
  return program;
}

const isHook = process.argv.slice(2).find((word) => !word.startsWith("-")) === "hook";
// Claude Code takes a hook's exit code 2 for "block", and 1 for an error to show.
const failureCode = isHook ? 1 : EXIT_CODES.unknown;
// Set first, so that a process which ends for any other reason is never taken for green.
process.exitCode = failureCode;
// A reader that has seen enough, such as `head`, does not change the verdict.
process.stdout.on("error", () => {});
const asJson = !isHook && process.argv.includes("--json");

try {
  await defineProgram(async (outcome) => {
    const [result, { print }] = await Promise.all([outcome, import("./outcome.js")]);
    print(result, asJson);
  }).parseAsync();
} catch (error) {
  if (error instanceof CommanderError && (error.exitCode === 0 || process.argv[2] === "help")) {
    process.exitCode = 0;
  } else {
    const { printError, printProblems } = await import("./outcome.js");
    // Commander has printed its own errors already.
    if (error instanceof CommanderError) {
      const message = error.code === "commander.help" ? "No command was given." : error.message;
      printProblems([{ message, fix: "See `lackmus --help`." }], asJson);
    } else printError(error, asJson);
    process.exitCode = failureCode;
  }
}
