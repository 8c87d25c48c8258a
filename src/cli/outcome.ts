// What a command hands back, and how that reaches the terminal.

import { describeProblem, isLackmusError, messageOf, type Problem } from "../support/errors.js";
import { printable } from "../support/text.js";
import { EXIT_CODES, type Verdict } from "../verdict/evidence.js";

const JSON_FORMAT_VERSION = 1;

export interface Outcome {
  /** Decides the exit code. */
  verdict: Verdict;
  text: string;
  json: Record<string, unknown>;
}

export function toJson(json: Outcome["json"]): string {
  return JSON.stringify({ version: JSON_FORMAT_VERSION, ...json }, null, 2);
}

export function print({ verdict, text, json }: Outcome, asJson: boolean): void {
  const output = asJson ? toJson(json) : text;
  if (output !== "") process.stdout.write(`${output}\n`);
  process.exitCode = EXIT_CODES[verdict];
}

/** For a person, beside the result: stdout stays free for JSON and for generated code. */
export function tell(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** The document keeps the lists that readers of any command's JSON rely on. */
export function printProblems(problems: Problem[], asJson: boolean): void {
  const findings = problems.map((problem) => ({ severity: "error", id: problem.file ?? "", ...problem }));
  print(
    { verdict: "unknown", text: "", json: { verdict: "unknown", problems, nodes: [], checks: [], findings } },
    asJson,
  );
}

export function printError(error: unknown, asJson: boolean): void {
  const fix = "This is a bug in Lackmus. Please report it with the output of LACKMUS_DEBUG=1.";
  const problems = isLackmusError(error)
    ? error.problems
    : [{ message: `Unexpected error: ${messageOf(error)}`, fix }];
  tell(problems.map(describeProblem).join("\n"));
  if (process.env.LACKMUS_DEBUG && error instanceof Error) tell(error.stack ?? "");
  printProblems(problems, asJson);
}
