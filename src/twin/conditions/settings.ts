// Which conditions a run tries, from its options and its started system; and for each of the others, how to get it.

import type { Condition } from "../../core/results/twin.js";
import type { Problem } from "../../support/errors.js";
import { quoteAll } from "../../support/text.js";
import type { Control } from "../../systems/control.js";
import type { Budget } from "../budget.js";
import type { Coverage } from "../coverage.js";
import type { Definition } from "../definition.js";

const DEFAULT_CONCURRENCY = 3;

export interface ConditionSettings {
  concurrency: number;
  /** The user gave a concurrency above 1. Then every operation overlaps, and a run in which none did is unknown. */
  isOverlapAsked: boolean;
  /** Round trips can be held. */
  holds: boolean;
  injectsFailures: boolean;
  instances: number;
}

interface Run {
  definition: Definition;
  budget: Budget;
  control: Control | undefined;
  /** The parts of the system that take one request at a time. */
  serial: Problem[];
  isLitmus: boolean;
}

export function settingsOf(run: Run, coverage: Coverage): ConditionSettings {
  const { definition, budget, control } = run;
  const reasons = whyNot(run);
  for (const [condition, why] of Object.entries(reasons))
    if (why) coverage.noteNotTried(condition as Condition, why);
  const asked = budget.concurrency ?? 1;
  const concurrency = reasons.overlaps ? 1 : (budget.concurrency ?? DEFAULT_CONCURRENCY);
  const hasTraffic = control !== undefined && control.traffic.targets.length > 0;
  const skipped = definition.operations
    .filter(({ onFailure }) => onFailure === "skip")
    .map(({ name }) => name);
  if (!reasons.failures && skipped.length > 0)
    coverage.noteNotTried("failures", `not in ${quoteAll(skipped)}: onFailure is "skip"`);
  if (!reasons.failures && control?.whyNoDatabase)
    coverage.noteNotTried("failures", `not at the database: ${control.whyNoDatabase}`);
  if (!reasons.overlaps && control?.whyNoDatabase)
    coverage.noteNotTried("overlaps", `not held at the database: ${control.whyNoDatabase}`);
  const instances = control?.instances ?? 1;
  coverage.tally.tried.instances = instances > 1 ? instances : 0;
  return {
    concurrency,
    isOverlapAsked: asked > 1,
    holds: concurrency > 1 && hasTraffic,
    injectsFailures: !reasons.failures,
    instances,
  };
}

function whyNot({
  definition,
  budget,
  control,
  serial,
  isLitmus,
}: Run): Partial<Record<Condition, string | false>> {
  const { concurrency, failures } = budget;
  const never =
    (definition.oracle &&
      'two systems may differ under them by right; only a twin without "oracle" tries them') ||
    (isLitmus && "the litmus test plants faults of its own; run the twin without it");
  const byDefault = control
    ? serial.length > 0 && (control.whyNoDatabase ?? serial[0]?.message)
    : 'give "concurrency", or --concurrency 4';
  const noTraffic = control?.whyNoDatabase ?? "give an httpService a postgres() or an httpFake()";
  return {
    overlaps:
      never ||
      (concurrency === undefined
        ? byDefault
        : concurrency === 1 && '"concurrency" is 1; leave that out, or raise it'),
    failures:
      never ||
      (failures === false
        ? 'they are turned off; leave out "failures" or --no-failures'
        : !control?.traffic.targets.length && noTraffic),
    restarts: !definition.operations.some(({ isRestart }) => isRestart) && "add .onRestart() to the twin",
    instances: (control?.instances ?? 1) === 1 && 'give an httpService "instances: 2"',
    time: !definition.onTime && "add .onTime() to the twin",
  };
}
