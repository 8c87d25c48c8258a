// Words the conditions of a run and of a counterexample.

import {
  CONDITIONS,
  type Condition,
  type Conditions,
  type Step,
  type Transcript,
} from "../../core/results/twin.js";
import type { TwinTally } from "../../core/results/twin-tally.js";
import type { SystemFailure } from "../../core/step/failure.js";
import { count, shorten } from "../../support/text.js";
import { DATABASE } from "../../systems/traffic.js";
import { unitsOf } from "../steps.js";
import type { StepLog } from "./step-log.js";
import { describeInstant } from "./time/spans.js";

const COLUMN = 56;
const MAX_SHOWN_TRIPS = 60;
const UNITS: Record<Condition, [one: string, many?: string]> = {
  overlaps: ["group"],
  failures: ["failure"],
  restarts: ["restart"],
  instances: ["process", "processes"],
  time: ["instant"],
};

/** The tally has only steps that passed, and none of a replay. `failing` are those of the counterexample. */
export function conditionsIn(
  { groups, tried, notTried, operations }: TwinTally,
  failing: Step[] = [],
): Conditions {
  const isOn = notTried.restarts === undefined;
  const restarts = (isOn && operations.find(({ name }) => name === "restart")?.sent) || 0;
  const orFailing = (counted: number, has: (step: Step) => unknown): number =>
    counted || Number(failing.some(has));
  const counts = {
    overlaps: orFailing(groups, ({ overlap }) => overlap),
    failures: orFailing(tried.failures, ({ failure }) => failure),
    restarts: orFailing(
      restarts + tried.kills,
      ({ operation, failure }) => isOn && (operation === "restart" || failure?.kind === "kill"),
    ),
    instances: tried.instances,
    time: orFailing(tried.instants, ({ time }) => time),
  };
  const entries = CONDITIONS.map((condition) => {
    const notes = notTried[condition] ?? [];
    const isUnexplained = counts[condition] === 0 && notes.length === 0;
    return [
      condition,
      { tried: counts[condition], notes: isUnexplained ? ["the search came to none"] : notes },
    ];
  });
  return Object.fromEntries(entries);
}

export function describeConditions(conditions: Conditions): string {
  const width = Math.max(...CONDITIONS.map(({ length }) => length));
  const rows = CONDITIONS.map((condition) => {
    const { tried, notes } = conditions[condition];
    const [first, ...others] =
      tried > 0
        ? [count(tried, ...UNITS[condition]), ...notes]
        : [`not tried: ${notes[0]}`, ...notes.slice(1)];
    return [`  ${condition.padEnd(width)}  ${first}`, ...others].join(`\n${" ".repeat(width + 4)}`);
  });
  return ["Conditions:", ...rows].join("\n");
}

/** What was done to one step, if anything. */
export function describeStepConditions(
  { failure, instance, time }: Step,
  log: StepLog | undefined,
  previous: Step | undefined,
): string | undefined {
  const parts = [
    time !== undefined && describeInstant(time, previous?.time),
    instance !== undefined && `on instance ${instance}`,
    failure && describeFailure(failure, log?.reached?.target === DATABASE),
    failure?.kind === "cut" && log?.wasRestarted && "the process exits",
    log?.wasRetried && "sent again",
  ];
  return parts.filter(Boolean).join("; ") || undefined;
}

function describeFailure({ kind, at }: NonNullable<Step["failure"]>, isSql: boolean): string {
  if (!at) return "the process is killed after its answer";
  const trip = `\`${shorten(at.statement ?? `round trip ${at.nth}`, 100)}\`${at.statement && at.nth > 1 ? ` (number ${at.nth})` : ""}`;
  if (kind === "error") return `${trip} ${isSql ? "fails" : "is answered with 500"}`;
  const what = kind === "kill" ? "the process is killed" : "the connection is cut";
  return at.side === "before" ? `${what} before ${trip}` : `${what} after ${trip}, before its answer`;
}

export function describeAfterFailure({
  wasRetried,
  nearest,
}: NonNullable<SystemFailure["afterFailure"]>): string {
  if (wasRetried)
    return 'The last step was sent again, so by onFailure: "retry" it must have happened exactly once:';
  if (!nearest) return "The last step met a failure and did not report it, so it must be wholly done:";
  return `The last step ended in an error, so it must be wholly done or not done. It is neither. If it were ${nearest}:`;
}

/** Those of the last group that had a held step. */
export function roundTripsOf(steps: Step[], logs: (StepLog | undefined)[]): Transcript["roundTrips"] {
  const numbered = steps.map((step, index) => ({ ...step, number: index + 1, log: logs[index] }));
  const group = unitsOf(numbered).findLast((unit) => unit.length > 1 && unit.some(({ log }) => log?.reached));
  return group
    ?.flatMap(({ number, log }) => log?.trips.map((trip) => ({ number, trip })) ?? [])
    .flatMap(({ number, trip }, _, all) => {
      // A statement that was held before it ran comes where it did run: just before the next one of its step.
      const next =
        trip.event === "held before"
          ? all.find((each) => each.number === number && each.trip.order > trip.order)?.trip.order
          : trip.order;
      return { number, trip, order: (next ?? Infinity) - (trip.event === "held before" ? 0.5 : 0) };
    })
    .sort((a, b) => a.order - b.order)
    .slice(0, MAX_SHOWN_TRIPS)
    .map(({ number, trip: { statement, event } }) => ({
      step: number,
      statement,
      ...(event && { event: EVENTS[event] }),
    }));
}

const EVENTS = {
  "held before": "was held until here",
  "held after": "its answer is held",
  "waits for a lock": "waits for a lock",
} as const;

/** A column for each of the two clients. */
export function describeRoundTrips(steps: Step[], trips: NonNullable<Transcript["roundTrips"]>): string {
  const numbers = trips.map(({ step }) => step);
  const clientOf = (step: number): number => steps[step - 1]?.overlap?.client ?? 1;
  const row = (client: number, text: string): string =>
    `  ${" ".repeat(client === 1 ? 0 : COLUMN + 2)}${shorten(text, COLUMN)}`;
  const lines = trips.flatMap(({ step, statement, event }) => [
    row(clientOf(step), `${step}: ${statement}`),
    ...(event ? [row(clientOf(step), `   (${event})`)] : []),
  ]);
  return [
    `The round trips of the steps ${Math.min(...numbers)} to ${Math.max(...numbers)}:`,
    `${row(1, "client 1").padEnd(COLUMN + 4)}client 2`,
    ...lines,
  ].join("\n");
}
