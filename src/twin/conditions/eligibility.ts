// Which operations can be judged under overlap and failures. Where the user has not asked for them, they must cause no false alarm.

import { quote } from "../../support/text.js";
import type { Coverage } from "../coverage.js";
import type { Definition, Operation } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { operationNamed } from "../model.js";
import { alone, rerun } from "../replay.js";
import type { DrivenTwin } from "../sequence.js";
import { unitsOf } from "../steps.js";
import { isSystemFailure, type Trace } from "../trace.js";
import type { Profiles } from "./profiles.js";
import type { ConditionSettings } from "./settings.js";

export class Eligibility {
  readonly #settings: ConditionSettings;
  readonly #profiles: Profiles;
  readonly #coverage: Coverage;
  /** Their `real` builds its request from a part of the model that a condition can leave in doubt. */
  readonly #readModel = new Set<string>();

  constructor(settings: ConditionSettings, profiles: Profiles, coverage: Coverage) {
    this.#settings = settings;
    this.#profiles = profiles;
    this.#coverage = coverage;
  }

  mayFail({ name, onFailure }: Operation): boolean {
    return onFailure !== "skip" && this.#isAtomic(name);
  }

  mayOverlap(steps: PlannedStep[]): boolean {
    const isTaken = ({ outcome }: PlannedStep): boolean =>
      this.#settings.isOverlapAsked && typeof outcome !== "string";
    return steps.every((step) => isTaken(step) || this.#isAtomic(step.operation));
  }

  /**
   * Whether the sequence only went wrong because a condition met an operation that is now known not to bear it.
   * The same steps must pass without their conditions.
   */
  async excuses(twin: DrivenTwin, trace: Trace): Promise<boolean> {
    const { steps, failure, undecided, undecidedOperation } = trace;
    if (failure?.kind !== "divergence" && !undecided) return false;
    const last = unitsOf(steps).at(-1) ?? [];
    const hasCondition = (step: PlannedStep): boolean => Boolean(step.failure || step.overlap);
    const isSuspect = undecidedOperation
      ? !this.#settings.isOverlapAsked && steps.some(hasCondition)
      : last.some(hasCondition) &&
        !(last.length > 1 ? this.mayOverlap(last) : this.#isAtomic(last[0]?.operation ?? ""));
    if (!isSuspect && !hasReadHalfDoneStep(twin.definition, trace)) return false;
    const plain = await rerun(
      twin,
      steps.map(({ failure: _, ...step }) => alone(step)),
    );
    if (plain.failure || plain.undecided) return false;
    if (undecidedOperation) this.#readModel.add(undecidedOperation);
    return true;
  }

  /** Tells the run's reader of each operation that was left out. */
  report(operations: Operation[]): void {
    const { concurrency, isOverlapAsked, injectsFailures } = this.#settings;
    for (const { name, isRestart, isSetUp } of operations) {
      const why = isRestart || isSetUp ? undefined : this.#whyNotAtomic(name);
      if (!why) continue;
      if (concurrency > 1 && !isOverlapAsked)
        this.#coverage.noteNotTried("overlaps", `not of ${quote(name)}: ${why}`);
      if (injectsFailures) this.#coverage.noteNotTried("failures", `not in ${quote(name)}: ${why}`);
    }
  }

  #isAtomic(operation: string): boolean {
    return this.#profiles.requestsOf(operation) === 1 && !this.#readModel.has(operation);
  }

  #whyNotAtomic(operation: string): string | undefined {
    const requests = this.#profiles.requestsOf(operation) ?? 1;
    if (requests > 1) return 'its "real" makes several requests; give each its own operation';
    if (requests === 0) return 'its "real" makes no HTTP request that Lackmus can see';
    return this.#readModel.has(operation)
      ? 'its "real" reads a part of the model that may be in doubt; draw that value in "args"'
      : undefined;
  }
}

/** An operation that is not "atomic" goes through states of its own, such as "paying". A reading beside it may show them. */
function hasReadHalfDoneStep(definition: Definition, { steps, failure }: Trace): boolean {
  if (!isSystemFailure(failure) || !failure.order || failure.order.explainsAnswers) return false;
  const operationOf = ({ operation }: PlannedStep): Operation => operationNamed(definition, operation);
  const unexplained = steps[(failure.order.steps.at(-1) as number) - 1] as PlannedStep;
  const group = (unitsOf(steps).at(-1) ?? []).map(operationOf);
  return (
    "observer" in operationOf(unexplained) && group.some(({ onFailure = "atomic" }) => onFailure !== "atomic")
  );
}
