// Prints and saves the failures that twins had found when a signal or a time limit cut the command short.

import { type Findings, onTwinRun } from "../checks/twin/findings.js";
import type { TwinResult } from "../core/results/twin.js";
import { badge } from "../report/style.js";
import { printable } from "../support/text.js";
import { onInterrupt } from "../systems/cleanup.js";
import { conclude } from "../twin/conclude.js";
import { withDraftSaved } from "../twin/saved/write.js";
import { type CommandResult, log, print, resultOfProblems } from "./result.js";

const INTERRUPTED = "a twin had failed when the run was interrupted";

interface SaveOptions {
  saves?: boolean;
  /** The project's folder, where the twins may run in a copy of it. */
  home?: string;
}

export async function savingFailuresIfInterrupted<Result>(
  { saves = true, home }: SaveOptions,
  command: () => Promise<Result>,
): Promise<Result> {
  const runs: Findings[] = [];
  const resultsOf = ({ root, file, failures }: Findings): TwinResult[] =>
    failures().map((record) => conclude(saves ? withDraftSaved(home ?? root, record) : record, file));
  let stopListening: (() => Promise<void>) | undefined;
  onTwinRun((run) => {
    runs.push(run);
    stopListening ??= onInterrupt(() => printInterrupted(runs.splice(0).flatMap(resultsOf)));
  });
  try {
    return await command();
  } finally {
    onTwinRun(undefined);
    // Only now, since a file that appears while the checks run would be a change of the judged tree.
    const ended = runs.splice(0);
    const wasCutShort = ended.some(({ isOutOfTime }) => isOutOfTime);
    for (const { name, savedAs, notes } of wasCutShort ? ended.flatMap(resultsOf) : [])
      log(savedAs ? `The counterexample of "${name}" is saved in ${savedAs}` : notes.join("\n"));
    await stopListening?.();
  }
}

async function printInterrupted(twins: TwinResult[]): Promise<void> {
  if (twins.length === 0) return;
  const reports = printable(twins.map(({ report }) => report).join("\n\n"));
  const result: CommandResult = {
    verdict: "red",
    text: `${reports}\n\n${badge("red")}: ${INTERRUPTED}`,
    summary: INTERRUPTED,
    json: { ...resultOfProblems([]).json, verdict: "red", twins },
  };
  print(result, process.argv.includes("--json"));
  // The signal ends this process next, with whatever is not written yet.
  await new Promise((written) => process.stdout.write("", written));
}
