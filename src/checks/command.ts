// The check kind `command`: it must exit with 0. It can make a run red, but is no evidence for anything.

import type { CheckConfigOf } from "../config/schema.js";
import type { CheckOutcome } from "../core/results/check.js";
import { describeExit } from "../systems/process.js";
import type { CheckContext } from "./context.js";
import { runShell } from "./shell.js";

export async function runCommandCheck(
  check: CheckConfigOf<"command">,
  context: CheckContext,
): Promise<CheckOutcome> {
  const run = await runShell(check, check.run, context);
  if ("observed" in run) return run;
  const { exit, output } = run;
  const observed = { kind: "command", exitCode: exit.code } as const;
  return { observed, summary: describeExit(exit), evidence: [], ...(exit.code !== 0 && { output }) };
}
