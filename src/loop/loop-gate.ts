// The gate as the loop runs it: a green is confirmed with further seeds, and then by sabotage.

import type { Alarm } from "../core/guard/alarms.js";
import { hasVersion } from "../core/guard/approvals.js";
import type { CheckResult } from "../core/results/check.js";
import { testsAtBase } from "../gate/base-tests/base-run.js";
import type { TestResult } from "../gate/base-tests/results.js";
import type { GuardContext } from "../gate/checkout.js";
import type { GateResult } from "../gate/gate.js";
import { type GuardedOptions, measureUnderGuard } from "../gate/guarded-run.js";
import { type GuardedRun, guardCheck, nothingFoundYet, verdictOn } from "../gate/guarded-verdict.js";
import { failingSeedsIn, freshSeed, MAX_REPEATED_SEEDS } from "../gate/seeds.js";
import { checkApprovedNames } from "../gate/unused-approvals.js";
import { Approvals } from "../guard/approvals.js";
import type { Guard } from "../guard/guard.js";
import { unique } from "../support/lists.js";
import type { BaseSnapshot } from "./base-snapshot.js";
import type { LoopHistory } from "./history.js";
import type { Attempt, JournalState } from "./journal-format.js";
import { testedCriteriaOf, withSabotage } from "./sabotage.js";

type SharedOptions = Pick<GuardedOptions, "cwd" | "sandboxes" | "holdout" | "onCheck">;
type RunSettings = Pick<GuardedOptions, "guard"> & Partial<GuardedOptions>;

export class LoopGate {
  readonly #options: SharedOptions;
  readonly #state: JournalState;
  readonly #history: LoopHistory;

  constructor(options: SharedOptions, state: JournalState, history: LoopHistory) {
    [this.#options, this.#state, this.#history] = [options, state, history];
  }

  /** On the tree as it is, taken on trust. All tests run, even behind a red need, since only those that ran bind an agent. */
  measureStart(guard: Guard, approve?: string[]): Promise<GuardedRun> {
    return this.#measure({ guard, meetsNeeds: () => true }, approve);
  }

  /** For a base that is not the working tree. */
  testsAtBase(guard: Guard): Promise<CheckResult[]> {
    return testsAtBase(this.#contextOf(guard), guard.base.tree, { withBuild: true });
  }

  /** `approve` is what a person has just said of the tree as it is, so it never follows an agent's work. */
  async measure(snapshot: BaseSnapshot, attempt?: Attempt, approve?: string[]): Promise<GuardedRun> {
    const judged = { guard: snapshot.guard, baseline: async () => snapshot.baseTests };
    // An attempt with an alarm cannot be green, so there is nothing to confirm.
    if (attempt?.alarms.length) return this.#measure({ ...judged, seeds: [] });
    // New tests may well fail a type check, and must still be seen to run.
    const options = { ...judged, meetsNeeds: this.#state.role === "tests" ? () => true : undefined };
    // A test agent writes from the criteria alone, and learns nothing from the holdout.
    if (this.#state.role === "tests" && this.#options.holdout) {
      const found = await this.#measure({ ...options, seeds: [], holdout: undefined }, approve);
      if (!passesGate(found)) return found;
    }
    return this.confirmBySabotage(await this.#measure(options, approve), snapshot.results);
  }

  /** `atStart` is how the base's tests ended. */
  async confirmBySabotage(found: GuardedRun, atStart: TestResult[]): Promise<GuardedRun> {
    if (!passesGate(found)) return found;
    const proven = await withSabotage(found, atStart, this.#history.accepted);
    this.#history.noteUnproven(verdictOn(proven).judgement.nodes);
    return proven;
  }

  nothingMeasured({ guard }: BaseSnapshot): GuardedRun {
    const checks = [guardCheck("alarm-before-checks", "no check ran, after the alarm")];
    return { ...nothingFoundYet(this.#contextOf(guard)), checks };
  }

  /** An alarm counts against its attempt, though the files have been put back. */
  verdictOn(found: GuardedRun, attempt: Attempt): GateResult {
    const alarms = attempt.alarms.map(
      ({ file, change, protectedAs }) => ({ path: file, change, reason: protectedAs }) as Alarm,
    );
    return verdictOn({ ...found, alarms });
  }

  #contextOf(guard: Guard): GuardContext {
    return { ...this.#options, guard, scan: guard.scan(), approvals: new Approvals() };
  }

  async #measure(options: RunSettings, names: string[] = []): Promise<GuardedRun> {
    const state = this.#state;
    // A failure that was found once is looked for again, so that a rare one cannot pass by luck.
    const seeds = [...state.failingSeeds.toReversed().slice(0, MAX_REPEATED_SEEDS), freshSeed()];
    const found = await measureUnderGuard({
      ...this.#options,
      criteria: state.settings.criteria,
      approval: { names, earlier: [...(state.approvals ?? []), ...this.#history.accepted] },
      seeds,
      ...options,
    });
    state.failingSeeds = unique([...state.failingSeeds, ...failingSeedsIn(found.checks)]);
    if (names.length > 0) this.#keepApprovals(found);
    return found;
  }

  #keepApprovals(found: GuardedRun): void {
    const { approvals } = found.context;
    for (const { item } of testedCriteriaOf(found)) if (approvals.has(item)) approvals.ask(item);
    found.notes.push(...checkApprovedNames(found, verdictOn(found).judgement));
    for (const item of approvals.granted()) {
      const { kind, name, file, version } = item;
      this.#state.approvals ??= [];
      for (const kept of [this.#state.approvals, this.#history.accepted])
        if (!hasVersion(kept, item)) kept.push({ kind, name, file, version });
    }
  }
}

function passesGate(found: GuardedRun): boolean {
  return verdictOn(found).judgement.verdict === "green";
}
