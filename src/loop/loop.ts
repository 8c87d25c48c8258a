// `lackmus loop`: sets up the base, the sandbox and the journal, or takes them up again, and says how it all ended.

import { outcomeOfLoop, waitsForApproval } from "../core/guard/loop.js";
import type { CheckResult } from "../core/results/check.js";
import type { Verdict } from "../core/results/verdict.js";
import { resultsIn } from "../gate/base-tests/results.js";
import type { GateResult } from "../gate/gate.js";
import { type GuardedRun, verdictOn } from "../gate/guarded-verdict.js";
import { HoldoutCheck } from "../gate/holdout-check.js";
import { type Workspace, workspaceOf } from "../guard/base.js";
import { Guard } from "../guard/guard.js";
import { openHoldout } from "../guard/holdout.js";
import { SandboxFactory } from "../guard/sandbox-factory.js";
import { pathsOf } from "../guard/trees/tree.js";
import { mistake } from "../support/errors.js";
import { unique } from "../support/lists.js";
import { tryLock } from "../systems/lock.js";
import { Attempts, type LoopContext, type LoopProgress } from "./attempts.js";
import { BaseSnapshot } from "./base-snapshot.js";
import { brokenRunnerIn } from "./broken-runner.js";
import { forgetRestoredCriteria } from "./dropped-criteria.js";
import { LoopHistory } from "./history.js";
import { Journal, journalsFolderOf } from "./journal.js";
import type { Attempt } from "./journal-format.js";
import { type Continued, lastJournalOn, takeOver } from "./last-loop.js";
import { LoopGate } from "./loop-gate.js";
import { askWhoseEdits, whatWasUndone } from "./put-back.js";
import { agentsFor, type LoopFlags, settingsOf } from "./settings.js";
import { HOLDOUT_READ, hasReadHoldout, type LoopStop, remarksOn, stopAtOnce } from "./stop-reasons.js";

export interface LoopOptions extends LoopFlags, Pick<LoopContext, "onAttempt" | "onPutBack"> {
  cwd: string;
  onStart?(start: { journal: string; whyNoSandbox?: string }): void;
}

export interface LoopResult extends LoopStop, LoopProgress {
  verdict: Verdict;
}

export async function runLoop(options: LoopOptions): Promise<LoopResult> {
  const workspace = workspaceOf(options.cwd);
  const { top } = workspace.disk;
  const unlock = await tryLock("loop", top);
  if (!unlock)
    throw mistake(
      `Another loop is working on ${top}.`,
      "Wait for it to end, or give this one its own tree with `git worktree add`.",
    );
  try {
    return await runLocked(workspace, options);
  } finally {
    unlock();
  }
}

async function runLocked(workspace: Workspace, options: LoopOptions): Promise<LoopResult> {
  const { cwd, onAttempt, onPutBack } = options;
  const journals = journalsFolderOf(workspace, options.journal);
  const last = lastJournalOn(journals, options);
  const settings = settingsOf(options, last?.state.settings);
  const history = new LoopHistory(workspace);
  const { continued, approve } = await takeOver(last, workspace, history, options);
  const guard = continued?.snapshot.guard ?? Guard.asItIs(workspace);
  const holdout = settings.holdout === undefined ? undefined : openHoldout(settings.holdout, cwd, guard.base);
  const sandboxes = new SandboxFactory(settings, [journals, ...(holdout ? [holdout.folder] : [])]);
  try {
    const agents = agentsFor(settings, guard.project, sandboxes.level === "sandbox");
    const journal =
      continued?.journal ??
      Journal.begin(journals, guard.project.root, settings, options.resume ? last?.state : undefined);
    const check =
      holdout && new HoldoutCheck(holdout, { failingSeeds: journal.state.holdoutSeeds, confirms: true });
    const gate = new LoopGate({ cwd, sandboxes, holdout: check }, journal.state, history);
    if (continued && !options.resume)
      return resultOf(journal, askAboutEdits(continued), verdictOn(gate.nothingMeasured(continued.snapshot)));
    journal.state.settings = settings;
    options.onStart?.({ journal: journal.folder, whyNoSandbox: sandboxes.whyNoSandbox });
    const loop = { journal, sandboxes, gate, history, holdout, agents, onAttempt, onPutBack };
    return await (continued ? resume(loop, continued, { ...options, approve }) : start(loop, guard, approve));
  } finally {
    await sandboxes.close();
  }
}

async function start(loop: LoopContext, guard: Guard, approve: string[]): Promise<LoopResult> {
  const { journal, sandboxes, gate, history } = loop;
  const isSandboxed = sandboxes.level === "sandbox";
  forgetRestoredCriteria(journal.state.attempts, guard.project);
  // What an earlier loop's agents wrote is not taken on trust.
  const earlier = history.treeBefore(guard);
  if (earlier) {
    const checks = await gate.testsAtBase(new Guard({ ...guard.base, tree: earlier }));
    // Those agents may have mended what kept a runner from starting.
    const now = brokenRunnerIn(checks, guard) ? await gate.measureStart(guard) : undefined;
    const broken = now && cannotRun(now);
    if (broken) return conclude(loop, broken, verdictOn(now));
    const snapshot = BaseSnapshot.take(journal, guard, resultsIn(checks), isSandboxed, earlier);
    return continueFrom(loop, snapshot, await gate.measure(snapshot, undefined, approve));
  }
  const measured = await gate.measureStart(guard, approve);
  const results = resultsIn(measured.checks);
  const found = await gate.confirmBySabotage(measured, results);
  const stopped = cannotRun(found) ?? stopAtOnce(verdictOn(found), found);
  if (stopped) return conclude(loop, stopped, verdictOn(found));
  return continueFrom(loop, BaseSnapshot.take(journal, guard, results, isSandboxed), found);
}

function cannotRun({ checks, context }: GuardedRun): LoopStop | undefined {
  const reason = brokenRunnerIn(checks, context.guard);
  return reason === undefined ? undefined : { stop: "cannot-start", reason };
}

async function resume(
  loop: LoopContext,
  continued: Continued,
  { putBack: putsBack, approve }: LoopFlags,
): Promise<LoopResult> {
  const { journal, sandboxes, gate } = loop;
  const { unjudged } = journal;
  const { wasKilled } = continued;
  const unmeasured = verdictOn(gate.nothingMeasured(continued.snapshot));
  if (journal.state.attempts.some(hasReadHoldout)) return conclude(loop, HOLDOUT_READ, unmeasured);
  // Without a kill no agent has run since, so these changes are not its own, and are left alone.
  if (continued.snapshot.disputedFiles(wasKilled).length > 0 && !(wasKilled && putsBack))
    return conclude(loop, askAboutEdits(continued), unmeasured);
  const runAtBase = (guard: Guard): Promise<CheckResult[]> => gate.testsAtBase(guard);
  const stored = await continued.snapshot.withResults(runAtBase);
  const askIfRestated = (found: GuardedRun): LoopResult | undefined => {
    const files = pathsOf(found.alarms.filter(({ reason }) => reason === "theorem"));
    const question = askWhoseEdits(files, unjudged !== undefined);
    return files.length > 0 ? conclude(loop, question, verdictOn(found)) : undefined;
  };
  if (unjudged && !putsBack && stored.touchedProofs().length > 0) {
    const asked = askIfRestated(await gate.measure(stored, unjudged));
    if (asked) return asked;
  }
  if (unjudged && wasKilled && !putsBack) stored.disputeTests(unjudged);
  const isSandboxed = sandboxes.level === "sandbox";
  const isWaiting = waitsForApproval(journal.state.ending?.stop);
  let snapshot = wasKilled ? stored : await stored.withEdits(isWaiting, runAtBase);
  // After a kill the copy of the packages stays as it is, unless it relied on a sandbox that this run lacks.
  if (!wasKilled || (stored.dependencies.record.areLocked && !isSandboxed))
    snapshot = snapshot.withDependencies(isSandboxed);
  delete unjudged?.wasInterrupted;
  if (unjudged) return runAttempts(loop, new Attempts(loop, snapshot, unmeasured), unjudged);
  const found = await gate.measure(snapshot, undefined, approve);
  return askIfRestated(found) ?? continueFrom(loop, snapshot, found);
}

function askAboutEdits({ snapshot, wasKilled }: Continued): LoopStop {
  return askWhoseEdits(
    unique([...snapshot.disputedFiles(wasKilled), ...snapshot.touchedProofs()]),
    wasKilled,
  );
}

/** `found` is the tree as it is, judged against the base. */
async function continueFrom(
  loop: LoopContext,
  snapshot: BaseSnapshot,
  found: GuardedRun,
): Promise<LoopResult> {
  const now = verdictOn(found);
  snapshot.noteWorkIn(loop.history);
  const stopped = stopAtOnce(now, found);
  if (!stopped) return runAttempts(loop, new Attempts(loop, snapshot, now));
  snapshot.dependencies.empty();
  return conclude(loop, stopped, now);
}

async function runAttempts(loop: LoopContext, attempts: Attempts, unjudged?: Attempt): Promise<LoopResult> {
  const { journal } = loop;
  journal.state.ending = undefined;
  const stopped = await attempts.run(unjudged);
  attempts.snapshot.dependencies.empty();
  const reason = [stopped.reason, ...remarksOn(journal, stopped, attempts.snapshot, attempts.last)].join(
    "\n",
  );
  return conclude(loop, { ...stopped, reason }, attempts.last);
}

function conclude({ journal, history }: LoopContext, stopped: LoopStop, last: GateResult): LoopResult {
  const { paragraphs, hasUndoneWork } = whatWasUndone(journal.state.attempts);
  const reason = [stopped.reason, ...paragraphs].join("\n");
  const result = resultOf(journal, { ...stopped, reason }, last, hasUndoneWork);
  journal.state.ending = { stop: result.stop, verdict: result.verdict };
  journal.save();
  if (result.stop === "green") history.acceptWork();
  history.save();
  return result;
}

function resultOf(
  { folder, state }: Journal,
  { stop, reason }: LoopStop,
  last: GateResult,
  hasUndoneWork = false,
): LoopResult {
  const outcome = outcomeOfLoop(stop, last.judgement.verdict, hasUndoneWork);
  return { ...outcome, reason, last, attempts: state.attempts, journal: folder };
}
