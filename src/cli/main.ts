// Runs the command that was called, and turns its result or error into output and an exit code.

import { CommanderError } from "commander";
import { EXIT_CODES } from "../core/results/verdict.js";
import { learnSecretsIn } from "../output/conceal.js";
import type { Problem } from "../support/errors.js";
import { defineProgram } from "./program.js";
import { logLostOutput, print, printError, printProblems, withFullDisks } from "./result.js";

function badCall({ code, message }: CommanderError): Problem {
  return {
    message: code === "commander.help" ? "No command was given." : message,
    fix: "See `lackmus --help`.",
  };
}

const name = process.argv.slice(2).find((word) => !word.startsWith("-")) ?? "";
const isHook = name === "hook";
/** `lackmus report` shows the last verdict of these. */
const storesVerdict = ["gate", "diff", "sync-tests", "loop", "twin", "replay"].includes(name);
const verdictStore = (): Promise<typeof import("../report/html/store-verdict.js")> | undefined =>
  storesVerdict ? import("../report/html/store-verdict.js") : undefined;
// Claude Code takes a hook's exit code 2 for "block", and 1 for an error to show.
const failureCode = isHook ? 1 : EXIT_CODES.unknown;
// Set first, so that a process which ends for any other reason is never taken for green.
process.exitCode = failureCode;
const asJson = !isHook && process.argv.includes("--json");
// What --secret gives is the name of a field.
for (const word of process.argv.slice(2)) if (!word.startsWith("--secret=")) learnSecretsIn(word);
process.on("exit", () => {
  if (logLostOutput(!asJson && !isHook && name !== "mcp")) process.exitCode = failureCode;
});
// Node would print it unconcealed, and end with the code for red.
process.on("uncaughtException", (error) => {
  printError(error, asJson);
  process.exit(failureCode);
});

try {
  await defineProgram(async (pending) => {
    const result = await pending;
    (await verdictStore())?.storeEnd(name, withFullDisks(result));
    print(result, asJson);
  })
    .hook("preAction", async () => {
      (await verdictStore())?.storeStart(name);
      await (await import("../support/temp-file.js")).passSignals();
    })
    .parseAsync();
} catch (error) {
  if (error instanceof CommanderError && (error.exitCode === 0 || process.argv[2] === "help")) {
    process.exitCode = 0;
  } else {
    // Commander has printed its own errors already.
    const problems =
      error instanceof CommanderError ? printProblems([badCall(error)], asJson) : printError(error, asJson);
    process.exitCode = failureCode;
    (await verdictStore())?.storeFailure(name, problems, process.argv.includes("--reveal"));
  }
}
