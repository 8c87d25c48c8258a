// `lackmus loop`: sets up the base, the cage and the journal, or takes them up again, and says how it all ended.

import type { CheckResult, Verdict } from "../core/results/evidence.js";
import { resultsIn } from "../gate/base-tests/results.js";
import type { Gated } from "../gate/gate.js";
import { type Measurement, verdictOn } from "../gate/guarded.js";
import { HoldoutCheck } from "../gate/holdout-check.js";
import { type Workspace, workspaceOf } from "../guard/base.js";
import { Keeper } from "../guard/cage.js";
import { Guard } from "../guard/guard.js";
import { openHoldout } from "../guard/holdout.js";
import { unique } from "../support/lists.js";
import { Attempts, type Parts, type Progress } from "./attempts.js";
import { BaseSnapshot } from "./base-snapshot.js";
import { brokenRunnerIn } from "./broken-runner.js";
import { forgetRestoredCriteria } from "./dropped-criteria.js";
import {
  type Ending,
  endingAtOnce,
  HOLDOUT_READ,
  hasReadHoldout,
  remarksOn,
  verdictFor,
  waitsForApproval,
} from "./endings.js";
import { Journal, shelfOf } from "./journal.js";
import type { Attempt } from "./journal-format.js";
import { type Continued, lastJournalOn, takeOver } from "./last-loop.js";
import { lockTree } from "./lock.js";
import { LoopGate } from "./loop-gate.js";
import { Memory } from "./memory.js";
import { askWhoseEdits, withWhatWasUndone } from "./put-back.js";
import { agentsFor, type LoopFlags, settingsOf } from "./settings.js";

export interface LoopOptions extends LoopFlags, Pick<Parts, "onAttempt" | "onPutBack"> {
  cwd: string;
  onStart?(start: { journal: string; whyNoSandbox?: string }): void;
}

export interface LoopResult extends Ending, Progress {
  verdict: Verdict;
}

export async function runLoop(options: LoopOptions): Promise<LoopResult> {
  const workspace = workspaceOf(options.cwd);
  const unlock = await lockTree(workspace.disk.top);
  try {
    return await runAlone(workspace, options);
  } finally {
    unlock();
  }
}

async function runAlone(workspace: Workspace, options: LoopOptions): Promise<LoopResult> {
  const { cwd, onAttempt, onPutBack } = options;
  const shelf = shelfOf(workspace, options.journal);
  const last = lastJournalOn(shelf, options);
  const settings = settingsOf(options, last?.state.settings);
  const memory = new Memory(workspace);
  const { continued, approve } = await takeOver(last, workspace, memory, options);
  const guard = continued?.snapshot.guard ?? Guard.asItIs(workspace);
  const holdout = settings.holdout === undefined ? undefined : openHoldout(settings.holdout, cwd, guard.base);
  const keeper = new Keeper(settings, [shelf, ...(holdout ? [holdout.folder] : [])]);
  try {
    const agents = agentsFor(settings, guard.project, keeper.level === "sandbox");
    const journal =
      continued?.journal ??
      Journal.begin(shelf, guard.project.root, settings, options.resume ? last?.state : undefined);
    const check =
      holdout && new HoldoutCheck(holdout, { failingSeeds: journal.state.holdoutSeeds, confirms: true });
    const gate = new LoopGate({ cwd, keeper, holdout: check }, journal.state, memory);
    if (continued && !options.resume)
      return resultOf(journal, askAboutEdits(continued), verdictOn(gate.nothingMeasured(continued.snapshot)));
    journal.state.settings = settings;
    options.onStart?.({ journal: journal.folder, whyNoSandbox: keeper.whyNoSandbox });
    const parts = { journal, keeper, gate, memory, holdout, agents, onAttempt, onPutBack };
    return await (continued
      ? resume(parts, continued, { ...options, approve })
      : start(parts, guard, approve));
  } finally {
    await keeper.close();
  }
}

async function start(parts: Parts, guard: Guard, approve: string[]): Promise<LoopResult> {
  const { journal, keeper, gate, memory } = parts;
  const isSandboxed = keeper.level === "sandbox";
  forgetRestoredCriteria(journal.state.attempts, guard.project);
  // What an earlier loop's agents wrote is not taken on trust.
  const earlier = memory.treeBefore(guard);
  if (earlier) {
    const checks = await gate.testsAtBase(new Guard({ ...guard.base, tree: earlier }));
    // Those agents may have mended what kept a runner from starting.
    const now = brokenRunnerIn(checks, guard) ? await gate.measureStart(guard) : undefined;
    const broken = now && cannotRun(now);
    if (broken) return conclude(parts, broken, verdictOn(now));
    const snapshot = BaseSnapshot.take(journal, guard, resultsIn(checks), isSandboxed, earlier);
    return goOn(parts, snapshot, await gate.measure(snapshot, undefined, approve));
  }
  const measured = await gate.measureStart(guard, approve);
  const results = resultsIn(measured.checks);
  const found = await gate.prove(measured, results);
  const ending = cannotRun(found) ?? endingAtOnce(verdictOn(found), found);
  if (ending) return conclude(parts, ending, verdictOn(found));
  return goOn(parts, BaseSnapshot.take(journal, guard, results, isSandboxed), found);
}

function cannotRun({ checks, grounds }: Measurement): Ending | undefined {
  const reason = brokenRunnerIn(checks, grounds.guard);
  return reason === undefined ? undefined : { stop: "cannot-start", reason };
}

async function resume(
  parts: Parts,
  continued: Continued,
  { putBack: putsBack, approve }: LoopFlags,
): Promise<LoopResult> {
  const { journal, keeper, gate } = parts;
  const { unjudged } = journal;
  const { wasKilled } = continued;
  const unmeasured = verdictOn(gate.nothingMeasured(continued.snapshot));
  if (journal.state.attempts.some(hasReadHoldout)) return conclude(parts, HOLDOUT_READ, unmeasured);
  // Without a kill no agent has run since, so these changes are not its own, and are left alone.
  if (continued.snapshot.disputedFiles(wasKilled).length > 0 && !(wasKilled && putsBack))
    return conclude(parts, askAboutEdits(continued), unmeasured);
  const runAtBase = (guard: Guard): Promise<CheckResult[]> => gate.testsAtBase(guard);
  const stored = await continued.snapshot.withResults(runAtBase);
  const askIfRestated = (found: Measurement): LoopResult | undefined => {
    const files = found.alarms.filter(({ reason }) => reason === "theorem").map(({ path }) => path);
    const question = askWhoseEdits(files, unjudged !== undefined);
    return files.length > 0 ? conclude(parts, question, verdictOn(found)) : undefined;
  };
  if (unjudged && !putsBack && stored.touchedProofs().length > 0) {
    const asked = askIfRestated(await gate.measure(stored, unjudged));
    if (asked) return asked;
  }
  if (unjudged && wasKilled && !putsBack) stored.disputeTests(unjudged);
  const isSandboxed = keeper.level === "sandbox";
  const isWaiting = waitsForApproval(journal.state.ending?.stop);
  let snapshot = wasKilled ? stored : await stored.withEdits(isWaiting, runAtBase);
  // After a kill the copy of the packages stays as it is, unless it relied on a sandbox that this run lacks.
  if (!wasKilled || (stored.dependencies.record.areLocked && !isSandboxed))
    snapshot = snapshot.withDependencies(isSandboxed);
  delete unjudged?.wasInterrupted;
  if (unjudged) return proceed(parts, new Attempts(parts, snapshot, unmeasured), unjudged);
  const found = await gate.measure(snapshot, undefined, approve);
  return askIfRestated(found) ?? goOn(parts, snapshot, found);
}

function askAboutEdits({ snapshot, wasKilled }: Continued): Ending {
  return askWhoseEdits(
    unique([...snapshot.disputedFiles(wasKilled), ...snapshot.touchedProofs()]),
    wasKilled,
  );
}

/** `found` is the tree as it is, judged against the base. */
async function goOn(parts: Parts, snapshot: BaseSnapshot, found: Measurement): Promise<LoopResult> {
  const now = verdictOn(found);
  snapshot.noteWorkIn(parts.memory);
  const ending = endingAtOnce(now, found);
  if (!ending) return proceed(parts, new Attempts(parts, snapshot, now));
  snapshot.dependencies.empty();
  return conclude(parts, ending, now);
}

async function proceed(parts: Parts, attempts: Attempts, unjudged?: Attempt): Promise<LoopResult> {
  const { journal } = parts;
  journal.state.ending = undefined;
  const ending = await attempts.run(unjudged);
  attempts.snapshot.dependencies.empty();
  const reason = [ending.reason, ...remarksOn(journal, ending, attempts.snapshot, attempts.last)].join("\n");
  return conclude(parts, { ...ending, reason }, attempts.last);
}

function conclude({ journal, memory }: Parts, ending: Ending, last: Gated): LoopResult {
  const result = resultOf(journal, withWhatWasUndone(ending, journal.state.attempts), last);
  journal.state.ending = { stop: result.stop, verdict: result.verdict };
  journal.save();
  if (result.stop === "green") memory.acceptWork();
  memory.save();
  return result;
}

function resultOf({ folder, state }: Journal, ending: Ending, last: Gated): LoopResult {
  return {
    ...ending,
    verdict: verdictFor(ending, last.judgement.verdict),
    last,
    attempts: state.attempts,
    journal: folder,
  };
}
