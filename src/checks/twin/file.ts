// Inside a twin's process: runs each twin of the file, with its saved counterexamples.

import { relative, resolve } from "node:path";
import { encode } from "../../core/values/encode.js";
import * as library from "../../index.js";
import { isLackmusError, messageOf, type Problem } from "../../support/errors.js";
import { exists } from "../../support/files.js";
import { quote, quoteAll, shellQuote } from "../../support/text.js";
import { repeatingParts } from "../../twin/budget.js";
import type { Definition } from "../../twin/definition.js";
import type { Host } from "../../twin/driver.js";
import { loadTwins } from "../../twin/load.js";
import type { Drafted, DraftedFinding, Replayable } from "../../twin/record.js";
import { type Recorded, runDefinition } from "../../twin/run.js";
import { counterexampleFolderOf } from "../../twin/saved/folder.js";
import type { SavedFor } from "../../twin/saved/store.js";
import type { Watcher } from "../../twin/search/setup.js";
import type { TwinJob } from "./job.js";

// Loaded on demand, since validation is slow to load and most runs have nothing to read or write.
const store = (): Promise<typeof import("../../twin/saved/store.js")> => import("../../twin/saved/store.js");

export interface TwinWatcher extends Watcher {
  /** Each record of the twin: those of a failure that is being looked into, and the last one. */
  onRecord(record: Drafted): void;
}

/** The problems are those that kept a twin from having a record. */
export async function runTwinsOfFile(
  job: TwinJob,
  host: Host,
  watch: (index: number, twin: string) => TwinWatcher,
): Promise<Problem[]> {
  const { file, budget, litmus, replay, corpus } = job;
  // Taken first, since a twin file may change the working directory.
  const root = process.cwd();
  try {
    const definitions = await loadTwins(file, library);
    const { saved: allSaved, problems } = await savedFor(job, root);
    const savedOf = ({ name }: Definition): SavedFor[] => allSaved.filter(({ twin }) => twin === name);
    const orphans = replay ? [] : allSaved.filter((each) => isOrphan(each, definitions, job, root));
    const unread = [...problems, ...orphans.map((each) => noSuchTwin(each, definitions))];
    const toRun = definitions.filter((definition) => !replay || savedOf(definition).length > 0);
    for (const [index, definition] of toRun.entries()) {
      const repeat = (runs: number, replayed?: string): string =>
        repeatCommand(job, root, runs, replay ?? replayed);
      const watcher = watch(index, definition.name);
      const report = async (record: Recorded): Promise<void> => {
        const all = [...(index === 0 ? unread : []), ...record.problems];
        watcher.onRecord(await drafted({ ...record, problems: all }, file));
      };
      const run = { budget, litmus, corpus, repeat, file, host, watcher, onCounterexample: report };
      await report(
        await runDefinition(definition, { ...run, saved: savedOf(definition), replaysOnly: !!replay }),
      );
    }
    return [];
  } catch (error) {
    const unexpected = {
      file,
      message: `The twin's run failed: ${messageOf(error)}`,
      fix: "If the twin is not the cause, report this as a bug in Lackmus.",
    };
    return isLackmusError(error) ? error.problems : [unexpected];
  }
}

async function savedFor(
  { file, recalls, replay }: TwinJob,
  root: string,
): Promise<{ saved: SavedFor[]; problems: Problem[] }> {
  if (replay) return { saved: [(await store()).readSaved(root, replay)], problems: [] };
  return recalls && exists(resolve(root, counterexampleFolderOf(file)))
    ? (await store()).readSavedFor(root, file)
    : { saved: [], problems: [] };
}

/** `a.twin.ts` and `a.twin.js` share a folder. */
function isOrphan(
  { twin, twinFile }: SavedFor,
  twins: Definition[],
  { file }: TwinJob,
  root: string,
): boolean {
  const isOfSibling =
    twinFile !== undefined &&
    twinFile !== file &&
    counterexampleFolderOf(twinFile) === counterexampleFolderOf(file) &&
    exists(resolve(root, twinFile));
  return !isOfSibling && !twins.some(({ name }) => name === twin);
}

function noSuchTwin({ file, twin }: SavedFor, twins: Definition[]): Problem {
  return {
    file,
    message: `This saved counterexample is of the twin ${quote(twin)}, and no twin here has that name.`,
    fix: `Set its "twin" to the one that it belongs to now (${quoteAll(twins.map(({ name }) => name))}), or delete it.`,
  };
}

/** The record as it can be sent, with the file that would keep its counterexample. */
async function drafted({ further, ...record }: Recorded, file: string): Promise<Drafted> {
  const draft = <Each extends Replayable>(finding: Each) => withDraft(finding, record.name, file);
  return { ...(await draft(record)), ...(further && { further: await Promise.all(further.map(draft)) }) };
}

async function withDraft<Each extends Replayable>(
  { failing, ...finding }: Each,
  twin: string,
  file: string,
): Promise<Omit<Each, "failing"> & Pick<DraftedFinding, "draft">> {
  const { counterexample, savedAs } = finding;
  if (!counterexample) return finding;
  const steps = counterexample.steps.map((step) => ({ ...step, args: encode(step.args) }));
  const encoded = { ...finding, counterexample: { ...counterexample, steps } };
  if (savedAs || !failing?.steps.length) return encoded;
  try {
    return { ...encoded, draft: (await store()).draftOf(file, twin, counterexample, failing) };
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    return { ...encoded, draft: { whyNot: error.message } };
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
        ...(budget.failures === false ? ["--no-failures"] : []),
        ...(budget.keepGoing ? ["--keep-going"] : []),
        ...(litmus ? ["--litmus"] : []),
      ];
  return `npx lackmus twin ${asTyped(file)} ${flags.join(" ")}`;
}
