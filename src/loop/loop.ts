// `lackmus loop`: sets up the base, the cage and the journal, or takes them up again, and says how it all ended.

import type { Gated } from "../gate/gate.js";
import { verdictOn } from "../gate/guarded.js";
import { HoldoutCheck } from "../gate/holdout-check.js";
import { type Workspace, workspaceOf } from "../guard/base.js";
import { Keeper } from "../guard/cage.js";
import { Guard } from "../guard/guard.js";
import { openHoldout } from "../guard/holdout.js";
import { BUILD_OUTPUT, CODE_FILE } from "../guard/protected/naming.js";
import { endStrays } from "../systems/strays.js";
import type { Verdict } from "../verdict/evidence.js";
import { Attempts, type Parts, type Progress } from "./attempts.js";
import { Custody } from "./custody.js";
import { type Ending, endingAtOnce, LEFT_BY_A_KILL, NOT_PROVEN, remarksOn, verdictFor } from "./endings.js";
import { isTestFileIn } from "./held-tests.js";
import { Journal, shelfOf } from "./journal.js";
import type { Attempt } from "./journal-format.js";
import { lockTree } from "./lock.js";
import { Referee } from "./referee.js";
import { agentsFor, type LoopFlags, settingsOf } from "./settings.js";
import { Vault } from "./vault.js";

export interface LoopOptions extends LoopFlags, Pick<Parts, "onAttempt"> {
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
  const { cwd, onAttempt } = options;
  const shelf = shelfOf(workspace, options.journal);
  const earlier = options.approved ? undefined : Journal.latest(shelf);
  const settings = settingsOf(options, earlier?.state.settings);
  const wasKilled = earlier?.unjudged !== undefined && !earlier.unjudged.wasInterrupted;
  if (wasKilled) endStrays(earlier.state.mark);
  const stored =
    earlier?.state.seal && (options.resume || wasKilled)
      ? new Custody(earlier, workspace, earlier.readBase())
      : undefined;
  // A new loop would take what the killed one's agent did to the oracles as its base.
  const custody = options.resume || stored?.hasAlarms() ? stored : undefined;
  const guard = custody?.guard ?? Guard.asItIs(workspace);
  const holdout = settings.holdout === undefined ? undefined : openHoldout(settings.holdout, cwd, guard.base);
  const keeper = new Keeper(settings, [shelf, ...(holdout ? [holdout.folder] : [])]);
  try {
    const agents = agentsFor(settings, guard.project, keeper.level === "sandbox");
    const journal = earlier && custody ? earlier : Journal.begin(shelf, guard.project.root, settings);
    const check =
      holdout && new HoldoutCheck(holdout, { failingSeeds: journal.state.holdoutSeeds, confirms: true });
    const referee = new Referee({ cwd, keeper, holdout: check }, journal.state);
    if (custody && !options.resume)
      return resultOf(journal, LEFT_BY_A_KILL, verdictOn(referee.nothingMeasured(custody)));
    journal.state.settings = settings;
    options.onStart?.({ journal: journal.folder, whyNoSandbox: keeper.whyNoSandbox });
    const parts = { journal, keeper, referee, holdout, agents, onAttempt };
    return await (custody ? resume(parts, custody, wasKilled) : start(parts, guard));
  } finally {
    await keeper.close();
  }
}

async function start(parts: Parts, guard: Guard): Promise<LoopResult> {
  const { journal, keeper, referee } = parts;
  const isInTests = isTestFileIn(guard.base, []);
  const isTestData = (path: string): boolean =>
    (!CODE_FILE.test(path) || BUILD_OUTPUT.test(path)) && isInTests(path);
  const { disk, tree } = guard.base;
  const stamps = new Map(
    [...tree.entries.keys()].filter(isTestData).map((path) => [path, disk.stampOf(path)]),
  );
  const found = await referee.measureStart(guard);
  const first = verdictOn(found);
  const ending = endingAtOnce(first, found);
  if (ending) return conclude(journal, ending, first);
  // What the checks write there, a log or a compiled test, cannot be held still.
  const isWritten = (path: string): boolean => isTestData(path) && stamps.get(path) !== disk.stampOf(path);
  const isTestFile = isTestFileIn(guard.base, found.checks);
  const isHeld = (path: string): boolean => isTestFile(path) && !isWritten(path);
  const custody = Custody.take(journal, guard, found.checks, isHeld, keeper.level === "sandbox");
  return proceed(journal, new Attempts(parts, custody, first));
}

async function resume(parts: Parts, stored: Custody, wasKilled: boolean): Promise<LoopResult> {
  const { journal, keeper, referee } = parts;
  const { unjudged } = journal;
  const unmeasured = verdictOn(referee.nothingMeasured(stored));
  const wasRead = journal.state.attempts.some(({ alarms }) =>
    alarms.some(({ protectedAs }) => protectedAs === "holdout"),
  );
  // No agent has run since, so these changes may be the user's, and are left alone.
  if (!wasKilled && (unmeasured.guard.alarms.length > 0 || wasRead)) {
    const reason =
      "The oracles are no longer those that this loop began with. To take them as they are, start a new loop.";
    return conclude(journal, { stop: "alarm", reason }, unmeasured);
  }
  let custody = stored;
  // After a kill the vault stays as it is, unless it relied on a sandbox that this run lacks.
  if (!wasKilled || (stored.vault.record.areLocked && keeper.level !== "sandbox")) {
    const { record } = Vault.fill(journal, stored.guard, stored.guard.scan(), keeper.level === "sandbox");
    const base = {
      ...(wasKilled ? journal.readBase() : stored.adoptEdits(journal.readBase())),
      installed: record,
    };
    journal.saveBase(base);
    custody = new Custody(journal, stored.guard.base, base);
  }
  journal.state.ending = undefined;
  delete unjudged?.wasInterrupted;
  if (unjudged) return proceed(journal, new Attempts(parts, custody, unmeasured), unjudged);
  const found = await referee.measure(custody);
  const now = verdictOn(found);
  const isDoubted = now.judgement.nodes.some(({ cause }) => cause === "not-proven");
  const ending = isDoubted
    ? NOT_PROVEN
    : journal.state.role === "code"
      ? endingAtOnce(now, found)
      : undefined;
  if (ending) custody.vault.empty();
  return ending ? conclude(journal, ending, now) : proceed(journal, new Attempts(parts, custody, now));
}

async function proceed(journal: Journal, attempts: Attempts, unjudged?: Attempt): Promise<LoopResult> {
  const ending = await attempts.run(unjudged);
  attempts.custody.vault.empty();
  const reason = [ending.reason, ...remarksOn(journal, ending, attempts.custody)].join("\n");
  return conclude(journal, { ...ending, reason }, attempts.last);
}

function conclude(journal: Journal, ending: Ending, last: Gated): LoopResult {
  const result = resultOf(journal, ending, last);
  journal.state.ending = { stop: ending.stop, verdict: result.verdict };
  journal.save();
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
