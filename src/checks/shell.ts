// Runs a check's shell command, and tells a command that ended from one that could not run.

import type { CheckOutcome } from "../core/results/check.js";
import { noResult } from "../core/results/check.js";
import type { Problem } from "../support/errors.js";
import { duration, quote } from "../support/text.js";
import { commandIsMissing, describeExit, type Exit, finish, startShell } from "../systems/process.js";
import type { CheckContext } from "./context.js";

interface ShellCheck {
  run: string;
  env: Record<string, string>;
  timeoutMs: number;
}

export type ShellRun = { exit: Exit; output: string } | CheckOutcome;

/** `command` is `run` with its placeholders filled in. */
export async function runShell(
  { run, env, timeoutMs }: ShellCheck,
  command: string,
  context: CheckContext,
): Promise<ShellRun> {
  const { root, isolation } = context;
  const running = startShell(command, {
    cwd: root,
    env: { ...isolation?.env, ...env },
    sandbox: isolation?.sandbox,
  });
  const { exit, output } = await finish(running, timeoutMs, context.signal);
  if (!exit) {
    const problems = [timeoutProblem(timeoutMs, context)];
    return noResult("timed-out", "timed out", { problems, output });
  }
  if (!commandIsMissing(exit)) return { exit, output };
  const problem = {
    ...context.placeOf("run"),
    message: `The command ${quote(run)} ${describeExit(exit)}: a program was not found, or is not executable.`,
    fix: 'Install it (for a package, run `npm install`), or correct "run".',
  };
  return noResult("command-not-found", "the command was not found", { problems: [problem], output });
}

export function timeoutProblem(timeoutMs: number, context: CheckContext): Problem {
  return {
    ...context.placeOf("timeoutMs"),
    message: `The check timed out after ${duration(timeoutMs)} and was stopped.`,
    fix: 'Find what hangs, or raise its "timeoutMs".',
  };
}
