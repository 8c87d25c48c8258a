// What a command hands back, and how that reaches the terminal.

import type { Project } from "../config/project.js";
import type { Gated } from "../gate/gate.js";
import { jsonWithoutCommands, withoutCommands } from "../report/ci/plain-log.js";
import { describeProblem, isLackmusError, messageOf, type Problem } from "../support/errors.js";
import { jsonInPieces } from "../support/json-lines.js";
import { printable } from "../support/text.js";
import { EXIT_CODES, type Verdict } from "../verdict/evidence.js";

const JSON_FORMAT_VERSION = 1;

export interface Outcome {
  /** Decides the exit code. */
  verdict: Verdict;
  text: string;
  /** The text is the content of a file, such as generated code, and is printed as it is. */
  isVerbatim?: boolean;
  json: Record<string, unknown>;
  /** For CI's formats, what the JSON lacks: the verdict's reason in a line, or the gate's whole result. */
  summary?: string;
  judged?: { project: Project; gated: Gated };
}

let isOnGitHub = process.env.GITHUB_ACTIONS === "true";
let beforePrint: ((outcome: Outcome) => void) | undefined;

/** From now on, no line that is printed is a workflow command. */
export function guardLog(): void {
  isOnGitHub = true;
}

export function onOutcome(listener: (outcome: Outcome) => void): void {
  beforePrint = listener;
}

export function toJson(json: Outcome["json"]): string {
  return JSON.stringify({ version: JSON_FORMAT_VERSION, ...json }, null, 2);
}

export function print(outcome: Outcome, asJson: boolean): void {
  const { verdict, text, isVerbatim, json } = outcome;
  beforePrint?.(outcome);
  const guarded = asJson ? jsonWithoutCommands : isVerbatim ? String : withoutCommands;
  for (const plain of asJson ? jsonInPieces({ version: JSON_FORMAT_VERSION, ...json }) : [text]) {
    const output = isOnGitHub ? guarded(plain) : plain;
    // As bytes, which take the least room while they wait for a slow reader.
    if (output !== "") process.stdout.write(Buffer.from(`${output}\n`));
  }
  process.exitCode = EXIT_CODES[verdict];
}

/** For a person, beside the result: stdout stays free for JSON and for generated code. */
export function tell(text: string): void {
  const plain = printable(text);
  process.stderr.write(`${isOnGitHub ? withoutCommands(plain) : plain}\n`);
}

/** Whether output that comes in pieces has to go through `tell`, in whole lines. */
export function isLogGuarded(): boolean {
  return isOnGitHub;
}

/** The document keeps the lists that readers of any command's JSON rely on. */
export function outcomeOfProblems(problems: Problem[]): Outcome {
  const findings = problems.map((problem) => ({ severity: "error", id: problem.file ?? "", ...problem }));
  return {
    verdict: "unknown",
    text: "",
    json: { verdict: "unknown", problems, nodes: [], checks: [], findings },
  };
}

export function printProblems(problems: Problem[], asJson: boolean): Problem[] {
  print(outcomeOfProblems(problems), asJson);
  return problems;
}

export function printError(error: unknown, asJson: boolean): Problem[] {
  const fix = "This is a bug in Lackmus. Please report it with the output of LACKMUS_DEBUG=1.";
  const problems = isLackmusError(error)
    ? error.problems
    : [{ message: `Unexpected error: ${messageOf(error)}`, fix }];
  tell(problems.map(describeProblem).join("\n"));
  if (process.env.LACKMUS_DEBUG && error instanceof Error) tell(error.stack ?? "");
  return printProblems(problems, asJson);
}
