// Inside a twin's process: runs each twin of the file, with its saved counterexamples.

import { relative, resolve } from "node:path";
import { encode } from "../compare/encode.js";
import * as library from "../index.js";
import { isLackmusError, messageOf } from "../support/errors.js";
import { exists } from "../support/files.js";
import { quote, shellQuote } from "../support/text.js";
import { repeatingParts } from "../twin/budget.js";
import type { PlannedStep } from "../twin/draws.js";
import type { Host } from "../twin/driver.js";
import { loadTwins } from "../twin/load.js";
import { runDefinition } from "../twin/run.js";
import { counterexampleFolderOf } from "../twin/saved/folder.js";
import type { SavedFor } from "../twin/saved/store.js";
import { notSaved } from "../twin/saved/write.js";
import type { Watcher } from "../twin/search/search.js";
import type { TwinJob, WorkerRecord, WorkerReply } from "./twin-job.js";

// Loaded on demand, since validation is slow to load and most runs have nothing to read or write.
const store = (): Promise<typeof import("../twin/saved/store.js")> => import("../twin/saved/store.js");

export interface TwinWatcher extends Watcher {
  onEarlyEnd(): void;
}

export async function runTwinsOfFile(
  job: TwinJob,
  host: Host,
  watch: (index: number, twin: string) => TwinWatcher,
): Promise<WorkerReply> {
  const { file, budget, litmus, replay } = job;
  // Taken first, since a twin file may change the working directory.
  const root = process.cwd();
  const records: WorkerRecord[] = [];
  try {
    const definitions = await loadTwins(file, library);
    const allSaved = await savedFor(job, root);
    const orphans = replay
      ? []
      : allSaved.filter(({ twin }) => !definitions.some(({ name }) => name === twin));
    for (const [index, definition] of definitions.entries()) {
      const saved = allSaved.filter(({ twin }) => twin === definition.name);
      if (replay && saved.length === 0) continue;
      const repeat = (runs: number, replayed?: string): string =>
        repeatCommand(job, root, runs, replay ?? replayed);
      const run = { budget, litmus, saved, replaysOnly: replay !== undefined, repeat, file, host };
      const watcher = watch(index, definition.name);
      const { failing = [], ...record } = await runDefinition(definition, { ...run, watcher });
      if (!record.isComplete) watcher.onEarlyEnd();
      for (const orphan of orphans.splice(0))
        record.notes.push(`${orphan.file} was not replayed: no twin here is named ${quote(orphan.twin)}.`);
      if (job.saves) await addDraft(record, file, failing);
      for (const step of record.counterexample?.steps ?? []) step.args = encode(step.args);
      records.push(record);
    }
    return { records, problems: [] };
  } catch (error) {
    const unexpected = {
      file,
      message: `The twin's run failed: ${messageOf(error)}`,
      fix: "If the twin is not the cause, report this as a bug in Lackmus.",
    };
    return { records, problems: isLackmusError(error) ? error.problems : [unexpected] };
  }
}

async function savedFor({ file, recalls, replay }: TwinJob, root: string): Promise<SavedFor[]> {
  if (replay) return [(await store()).readSaved(root, replay)];
  return recalls && exists(resolve(root, counterexampleFolderOf(file)))
    ? (await store()).readSavedFor(root, file)
    : [];
}

async function addDraft(record: WorkerRecord, file: string, failing: PlannedStep[]): Promise<void> {
  const { counterexample, savedAs, name } = record;
  if (savedAs || !counterexample?.steps.length) return;
  try {
    record.draft = (await store()).draftOf(file, name, counterexample, failing);
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    record.notes.push(notSaved(error));
  }
}

function repeatCommand(
  { file, cwd, budget, litmus, workers }: TwinJob,
  root: string,
  runs: number,
  replayed: string | undefined,
): string {
  const asTyped = (path: string): string => shellQuote(relative(cwd, resolve(root, path)));
  const flags = replayed
    ? [`--replay ${asTyped(replayed)}`]
    : [
        ...repeatingParts(budget, runs).map(([name, value]) => `--${name} ${value}`),
        // The budget is one worker's share, which the check's own "workers" must not split again.
        ...(workers === undefined ? [] : ["--workers 1"]),
        ...(litmus ? ["--litmus"] : []),
      ];
  return `npx lackmus twin ${asTyped(file)} ${flags.join(" ")}`;
}
