// What a run takes over from the project's last loop: its settings, what it spent, and perhaps its base.

import type { Workspace } from "../guard/base.js";
import { isLackmusError, mistake } from "../support/errors.js";
import { killDetached } from "../systems/detached-processes.js";
import { BaseSnapshot } from "./base-snapshot.js";
import { installApproved } from "./dependencies/install.js";
import type { LoopHistory } from "./history.js";
import { Journal } from "./journal.js";
import type { LoopFlags } from "./settings.js";
import { lackingCost, recoverSpending } from "./spending.js";
import { hasReadHoldout } from "./stop-reasons.js";

/** A loop whose base still holds. */
export interface Continued {
  journal: Journal;
  snapshot: BaseSnapshot;
  /** It had no time to undo what its agent must not have done. */
  wasKilled: boolean;
}

export interface TakenOver {
  /** Without one, the tree as it is becomes a new base. */
  continued?: Continued;
  /** What is left of `--approve` once the packages that it names are installed. */
  approve: string[];
}

export function lastJournalOn(journals: string, flags: LoopFlags): Journal | undefined {
  return unlessDamaged(flags, () => Journal.latest(journals));
}

export async function takeOver(
  journal: Journal | undefined,
  workspace: Workspace,
  history: LoopHistory,
  flags: LoopFlags,
): Promise<TakenOver> {
  const { resume, approved, approve = [] } = flags;
  if (!journal) return { approve };
  const wasKilled = journal.unjudged !== undefined && !journal.unjudged.wasInterrupted;
  if (wasKilled) killDetached(journal.state.mark);
  if (resume) updateEarlierAttempts(journal, flags);
  if (!journal.state.seal || !(resume || wasKilled)) return { approve };
  const snapshot = unlessDamaged(flags, () => new BaseSnapshot(journal, workspace, journal.readBase()));
  if (!snapshot) return { approve };
  if (wasKilled) snapshot.noteWorkIn(history);

  const continued = { journal, snapshot, wasKilled };
  const isDisputed = (): boolean =>
    snapshot.disputedFiles(wasKilled).length + snapshot.touchedProofs().length > 0;
  // A new loop would take what the killed one's agent did as its base.
  if (!resume) return !approved && isDisputed() ? { continued, approve } : { approve };
  if (approve.length > 0 && journal.unjudged)
    throw mistake(
      "The last attempt was cut off before it was judged, so nobody has seen what --approve would approve.",
      "Give --resume without it. Earlier approvals still hold.",
    );
  if (journal.state.attempts.some(hasReadHoldout)) return { continued, approve };
  // An install makes a new base, and no other change to a protected file may slip into that.
  const mayInstall = approve.length > 0 && (approved || snapshot.disputedFiles(false).length === 0);
  const installed = mayInstall ? await installApproved(approve, journal, snapshot.guard.base) : [];
  if (installed.length === 0 && !(approved && isDisputed())) return { continued, approve };
  snapshot.dependencies.empty();
  return { approve: approve.filter((name) => !installed.includes(name)) };
}

/** A new loop with `--approved` is the way out of a journal that is damaged. */
function unlessDamaged<Value>({ approved, resume }: LoopFlags, read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (approved && !resume && isLackmusError(error)) return undefined;
    throw error;
  }
}

/** Notes what attempts that were cut off have spent, and what the flags say of earlier attempts. */
function updateEarlierAttempts(journal: Journal, { assumeCost, putBack, approved }: LoopFlags): void {
  const { attempts } = journal.state;
  for (const attempt of attempts) recoverSpending(journal, attempt);
  for (const attempt of lackingCost(attempts)) attempt.costUsd = assumeCost;
  if (putBack) for (const attempt of attempts) delete attempt.droppedCriteria;
  if (putBack || approved) for (const attempt of attempts) delete attempt.disputedTests;
}
