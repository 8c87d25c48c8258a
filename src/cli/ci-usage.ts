// The flags that write a command's verdict for CI.

import type { Command } from "commander";

export function withCiFlags(command: Command): Command {
  // Before the command's own flags are parsed, so that a bad call is written down too.
  command.parent?.hook("preSubcommand", async ({ args }, called) => {
    const isAsked = args.some((word) => /^--(junit|sarif|github)(=|$)/.test(word));
    if (called !== command || !isAsked) return;
    if (args.includes("--help") || args.includes("-h")) return;
    (await import("./ci-outputs.js")).openCiOutputs(command.name(), args);
  });
  return command
    .option("--junit <file>", "also write the verdict as JUnit XML")
    .option("--sarif <file>", "also write the verdict as SARIF 2.1.0")
    .option("--github", "in GitHub Actions: also write a step summary and annotations");
}
