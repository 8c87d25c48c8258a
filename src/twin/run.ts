// Runs one twin, from starting its system to the record of what happened.

import { resolve } from "node:path";
import { gapsIn } from "../core/policy/twin.js";
import { isLackmusError, type Problem } from "../support/errors.js";
import { quote } from "../support/text.js";
import { haltIfInterrupted } from "../systems/cleanup.js";
import { serialPartsOf } from "../systems/serial.js";
import type { RunContext } from "../systems/system.js";
import type { Budget } from "./budget.js";
import { type ConditionSettings, settingsOf } from "./conditions/settings.js";
import { Coverage } from "./coverage.js";
import type { Definition } from "./definition.js";
import { Driver, type Host } from "./driver.js";
import { Litmus } from "./litmus/litmus.js";
import { type Replayable, type RunRecord, storyOf } from "./record.js";
import { replaySaved, type Saved } from "./saved/replay-saved.js";
import { Findings } from "./search/findings.js";
import { search } from "./search/search.js";
import type { SearchResult, SearchSetup, Watcher } from "./search/setup.js";
import type { DrivenTwin } from "./sequence.js";
import { sharedCodeWarnings } from "./source/shared-code.js";
import { coverageOfSystem } from "./source/system-code.js";

const DEFAULT_STEP_TIMEOUT_MS = 10_000;

export interface RunSetup {
  budget: Budget;
  /** The call or command that repeats a search of so many sequences, or the replay of a file. */
  repeat(runs: number, replayed?: string): string;
  stepTimeoutMs?: number;
  root?: string;
  litmus?: boolean;
  /** Counterexamples to replay before the search; with `replaysOnly`, in place of it. */
  saved?: Saved[];
  replaysOnly?: boolean;
  /** The twin's file. With it, imports are followed to find code that model and system share. */
  file?: string;
  /** The folder that keeps the corpus between runs. */
  corpus?: string;
  leftOut?: SearchSetup["leftOut"];
  host?: Host;
  watcher?: Watcher;
  /** Gets the record as it would be if the run were stopped now, from the moment that the system has failed. */
  onCounterexample?(record: Recorded): Promise<void>;
}

type RunEnding = SearchResult & Pick<RunRecord, "litmus"> & { isComplete?: boolean };

export type Recorded = RunRecord<Replayable>;

export async function runDefinition(definition: Definition, given: RunSetup): Promise<Recorded> {
  const { concurrency = given.litmus ? undefined : definition.concurrency, failures = definition.failures } =
    given.budget;
  const run = { ...given, budget: { ...given.budget, concurrency, failures } };
  const { budget, root = process.cwd(), watcher = {} } = run;
  const notes = new Set(await sharedCodeWarnings(definition, root, run.file, run.host?.isGuarded));
  const context: RunContext = {
    root,
    note: (text: string) => void notes.add(text),
    needsControl: !definition.oracle,
    needsClock: !!definition.onTime,
  };
  const stepTimeoutMs = run.stepTimeoutMs ?? definition.stepTimeoutMs ?? DEFAULT_STEP_TIMEOUT_MS;
  let twin: DrivenTwin | undefined;
  const coverage = new Coverage(definition);
  let ending: RunEnding = { runs: 0, problems: obstacles(definition, run) };
  const noteProblems = (error: unknown): void => {
    if (!isLackmusError(error)) throw error;
    ending.problems.push(...error.problems);
  };
  const recordOf = (found: RunEnding): Recorded => {
    const { runs, problems, litmus, replayed, isComplete = false } = found;
    return {
      name: definition.name,
      seed: budget.seed,
      runs,
      tally: coverage.tally,
      isComplete,
      wasConcurrent: (budget.concurrency ?? 1) > 1,
      isStandIn: definition.isStandIn,
      ...storyOf(found),
      replayed,
      litmus,
      repeat: run.repeat(runs, replayed),
      problems,
      notes: [...notes],
    };
  };
  const { onCounterexample: report } = run;
  const onCounterexample = report && ((found: RunEnding) => report(recordOf(found)));
  try {
    if (ending.problems.length === 0) {
      // On demand, since the comparison of replay is slow to load.
      const live = definition.oracle && (await import("./live/live.js"));
      if (!run.leftOut?.includes("code"))
        context.codeCoverage = coverageOfSystem(definition, root, context.note);
      twin = live
        ? await live.liveTwin(definition, coverage, context, stepTimeoutMs, run.host)
        : { definition, driver: new Driver(definition.system, context, stepTimeoutMs, run.host) };
      const corpus = await corpusOf(definition, run, context);
      ending = await examine(
        { ...twin, coverage, budget, watcher, onCounterexample, corpus, leftOut: run.leftOut },
        run,
        context,
      );
      if (ending.isComplete) coverage.tally.code = await context.codeCoverage?.reach();
      // Stopping the system may take long.
      if (ending.diagnosis) await onCounterexample?.(ending);
    }
  } catch (error) {
    noteProblems(error);
  } finally {
    context.codeCoverage?.close();
    await twin?.driver.stop().catch(noteProblems);
  }
  await haltIfInterrupted();
  return recordOf(ending);
}

async function corpusOf(
  { name }: Definition,
  { corpus }: RunSetup,
  { root, note }: RunContext,
): Promise<SearchSetup["corpus"]> {
  return corpus === undefined
    ? undefined
    : (await import("./saved/corpus-file.js")).corpusIn(resolve(root, corpus), name, note);
}

async function examine(
  setup: SearchSetup,
  run: RunSetup,
  { note, codeCoverage }: RunContext,
): Promise<RunEnding> {
  const serial = await serialPartsOf(() => setup.driver.start());
  await codeCoverage?.skipStart();
  const { saved = [], replaysOnly = false } = run;
  const conditions = settingsOf(
    { ...setup, control: setup.driver.control, serial, isLitmus: run.litmus === true },
    setup.coverage,
  );
  const findings = new Findings(setup);
  const { result, problems } = await replaySaved(findings, saved, serial, note);
  const replayed: RunEnding = findings.ending({ runs: saved.length, replayed: saved[0]?.file, problems: [] });
  // The search goes on after a saved counterexample that cannot be judged, since a failure says more.
  const ending =
    result ?? (replaysOnly ? replayed : await explore(setup, run, { conditions, serial, findings }, note));
  return { ...ending, problems: [...problems, ...ending.problems] };
}

async function explore(
  setup: SearchSetup,
  run: RunSetup,
  { conditions, serial, findings }: { conditions: ConditionSettings; serial: Problem[]; findings: Findings },
  note: (text: string) => void,
): Promise<RunEnding> {
  const { coverage, budget, watcher } = setup;
  const litmus = run.litmus ? new Litmus(setup) : undefined;
  const onSequence: Watcher["onSequence"] = (trace, runs) => {
    litmus?.keep(trace);
    watcher.onSequence?.(trace, runs);
  };
  const result = await search({ ...setup, watcher: { ...watcher, onSequence } }, conditions, findings, note);
  setup.driver.restarts = "always";
  if (result.diagnosis || result.problems.length > 0) return result;
  const problems = (budget.concurrency ?? 1) > 1 ? serial : [];
  const ending = { ...result, problems, isComplete: true };
  if (!litmus || problems.length > 0 || gapsIn(coverage.tally, false).length > 0) return ending;
  try {
    return { ...ending, litmus: await litmus.run(note) };
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    return { ...ending, problems: error.problems };
  }
}

function obstacles(
  { name, operations, system, oracle }: Definition,
  { litmus, budget }: RunSetup,
): Problem[] {
  if (oracle && (budget.concurrency ?? 1) > 1) {
    const message = `The twin ${quote(name)} compares two systems, which may take overlapping steps in different orders.`;
    return [{ message, fix: 'Leave out "concurrency". Only a twin without "oracle" can look for races.' }];
  }
  if (oracle && litmus) {
    const message = `The litmus test finds what a model leaves unchecked, but the twin ${quote(name)} is judged by its old system.`;
    return [{ message, fix: 'Leave out "litmus".' }];
  }
  if (litmus && (budget.concurrency ?? 1) > 1)
    return [{ message: "The litmus test sends one step at a time.", fix: 'Leave out "concurrency".' }];
  if (operations.every(({ isRestart }) => isRestart))
    return [{ message: `The twin ${quote(name)} has no operations.`, fix: "Add one with .operation(…)." }];
  const lacking = [system, oracle ?? system].findIndex(({ restart }) => typeof restart !== "function");
  if (!operations.some(({ isRestart }) => isRestart) || lacking < 0) return [];
  const message = `The twin ${quote(name)} has .onRestart(), but its ${lacking === 0 ? "system" : "oracle"} has no "restart".`;
  return [{ message, fix: "Add restart(handle) to the system, or remove .onRestart()." }];
}
