// Lists the failures that can be put into a step, by the round trips that it is known to make.

import type { InjectedFailure } from "../../core/results/twin.js";
import type { PlannedStep } from "../draws.js";
import type { Tried } from "../search/model-runner.js";
import { stepOf } from "./held-pairs.js";
import type { Profiles } from "./profiles.js";
import { COMMITS, ROLLS_BACK } from "./statements.js";
import { type LoggedTrip, pointAt } from "./step-log.js";
import type { Option } from "./tries.js";

export interface FailureOption extends Option {
  trial: Tried;
  step: PlannedStep & { failure: InjectedFailure };
}

export interface FailureLimits {
  mayKill: boolean;
  /** Some observer waits for work that goes on after an answer. */
  hasLateWork: boolean;
  mayCut(trip: LoggedTrip): boolean;
}

export function failureOptions(trials: Tried[], profiles: Profiles, limits: FailureLimits): FailureOption[] {
  return trials.flatMap((trial) => {
    const step = stepOf(trial);
    const trips = profiles.tripsOf(step) ?? [];
    const writes = trial.result.effect.kind !== 0;
    const failures = trips.flatMap((trip) => failuresAt(trip, limits));
    if (limits.mayKill && writes && trips.length > 0)
      failures.push([{ kind: "kill" }, limits.hasLateWork ? 1 : 0.2]);
    return failures.map(([failure, promise]): FailureOption => {
      const place = `${failure.kind} ${failure.at?.side} ${failure.at?.nth} ${failure.at?.statement}`;
      return {
        trial,
        step: { ...step, failure },
        promise: promise * (writes ? 1 : 0.3),
        keys: [`${step.outcome} ${place}`, `${step.operation} ${place}`],
      };
    });
  });
}

function failuresAt(
  trip: LoggedTrip,
  { mayKill, mayCut }: FailureLimits,
): [InjectedFailure, promise: number][] {
  // Where the effect is lasting, the service cannot know of it without the answer.
  const takesEffect = COMMITS.test(trip.statement) || (trip.writes.length > 0 && !trip.isInTransaction);
  const [before, after] = [pointAt(trip, "before"), pointAt(trip, "after")];
  const failures: [InjectedFailure, number][] = [];
  // Postgres does not refuse a rollback.
  if (!ROLLS_BACK.test(trip.statement))
    failures.push([{ kind: "error", at: before }, takesEffect || trip.writes.length > 0 ? 1 : 0.6]);
  if (mayCut(trip))
    failures.push(
      [{ kind: "cut", at: before }, 0.15],
      [{ kind: "cut", at: after }, takesEffect ? 0.9 : 0.05],
    );
  if (mayKill && takesEffect)
    failures.push(
      [{ kind: "kill", at: before }, trip.isLate ? 0.9 : 0.3],
      [{ kind: "kill", at: after }, 0.6],
    );
  return failures;
}
