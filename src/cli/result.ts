// What a command returns, and how that is printed.

import type { Project } from "../config/project.js";
import { EXIT_CODES, type Verdict } from "../core/results/verdict.js";
import type { GateResult } from "../gate/gate.js";
import { lostOutput, writeData, writeText } from "../output/streams.js";
import { jsonWithoutCommands, withoutCommands } from "../report/ci/plain-log.js";
import { describeProblem, isLackmusError, messageOf, type Problem } from "../support/errors.js";
import { fullDiskProblems, problemsIfFullDisk } from "../support/full-disk.js";
import { jsonInPieces } from "../support/json-lines.js";
import { printable } from "../support/text.js";

const JSON_FORMAT_VERSION = 1;

export interface CommandResult {
  /** Decides the exit code. */
  verdict: Verdict;
  text: string;
  /** The text is the content of a file, such as generated code, and is printed as it is. */
  isVerbatim?: boolean;
  json: Record<string, unknown>;
  /** For CI's formats, what the JSON lacks: the verdict's reason in a line, or the gate's whole result. */
  summary?: string;
  judged?: { project: Project; gated: GateResult };
}

let isOnGitHub = process.env.GITHUB_ACTIONS === "true";
const logged = new Set<string>();
let beforePrint: ((result: CommandResult) => void) | undefined;

/** From now on, GitHub's runner can take no printed line for a command. */
export function escapeWorkflowCommands(): void {
  isOnGitHub = true;
}

export function onResult(listener: (result: CommandResult) => void): void {
  beforePrint = listener;
}

export function jsonText(json: CommandResult["json"]): string {
  return JSON.stringify({ version: JSON_FORMAT_VERSION, ...json }, null, 2);
}

export function print(given: CommandResult, asJson: boolean): void {
  beforePrint?.(withFullDisks(given));
  const { verdict, text, isVerbatim, json } = withFullDisks(given);
  if (asJson) writeData("stdout", { version: JSON_FORMAT_VERSION, ...json }, jsonLines);
  else if (text !== "")
    writeText("stdout", `${text}\n`, isOnGitHub && !isVerbatim ? withoutCommands : String);
  logProblems(fullDiskProblems());
  process.exitCode = EXIT_CODES[verdict];
}

function* jsonLines(document: object): Generator<string> {
  for (const piece of jsonInPieces(document)) yield isOnGitHub ? jsonWithoutCommands(piece) : piece;
}

/** A run on a full disk has no verdict. What it has found is still shown, unless that would read as green. */
export function withFullDisks(result: CommandResult): CommandResult {
  const problems = fullDiskProblems();
  if (problems.length === 0) return result;
  if (result.verdict === "green") return resultOfProblems(problems);
  const own = (result.json.problems ?? []) as Problem[];
  const others = own.filter(({ message }) => !problems.some((each) => each.message === message));
  return {
    ...result,
    verdict: "unknown",
    text: result.verdict === "unknown" ? result.text : `${result.text}\n\nunknown: the disk is full`,
    json: { ...result.json, verdict: "unknown", problems: [...problems, ...others] },
  };
}

/** For a person, beside the result: stdout stays free for JSON and for generated code. */
export function log(text: string): void {
  logLines(`${text}\n`);
}

/** `text` brings its own line ends. */
export function logLines(text: string): void {
  writeText("stderr", printable(text), isOnGitHub ? withoutCommands : String);
}

/** Each once. */
export function logProblems(problems: Problem[]): void {
  const texts = problems.map(describeProblem).filter((text) => !logged.has(text));
  for (const text of texts) logged.add(text);
  if (texts.length > 0) log(texts.join("\n"));
}

/** For the very end, since a stream reports its error late. Gives whether any output was lost. */
export function logLostOutput(isStdoutFree: boolean): boolean {
  logProblems(lostOutput("stdout"));
  if (isStdoutFree)
    for (const each of lostOutput("stderr")) writeText("stdout", `${describeProblem(each)}\n`);
  return [...lostOutput("stdout"), ...lostOutput("stderr")].length > 0;
}

/** The document keeps the lists that readers of any command's JSON rely on. */
export function resultOfProblems(problems: Problem[]): CommandResult {
  const findings = problems.map((problem) => ({ severity: "error", id: problem.file ?? "", ...problem }));
  return {
    verdict: "unknown",
    text: "",
    json: { verdict: "unknown", problems, nodes: [], checks: [], findings },
  };
}

export function printProblems(problems: Problem[], asJson: boolean): Problem[] {
  print(resultOfProblems(problems), asJson);
  return problems;
}

export function printError(error: unknown, asJson: boolean): Problem[] {
  const fix = "This is a bug in Lackmus. Please report it with the output of LACKMUS_DEBUG=1.";
  const problems = isLackmusError(error)
    ? error.problems
    : (problemsIfFullDisk(error) ?? [{ message: `Unexpected error: ${messageOf(error)}`, fix }]);
  logProblems(problems);
  if (process.env.LACKMUS_DEBUG && error instanceof Error) log(error.stack ?? "");
  return printProblems(problems, asJson);
}
