// Lists ways to hold one step at a round trip while another runs. The model and the statements each tell which pairs may race.

import type { Point } from "../../core/results/twin.js";
import { fingerprint } from "../../core/values/encode.js";
import { idsIn } from "../../core/values/model-ids.js";
import { DATABASE } from "../../systems/traffic.js";
import type { PlannedStep } from "../draws.js";
import type { Tried } from "../search/model-runner.js";
import { follow, PARTNERS, partnerOf } from "../search/planning/groups.js";
import type { SequenceContext } from "../search/sequence-context.js";
import type { Profiles } from "./profiles.js";
import { readingOperationsOf } from "./readings.js";
import { BEGINS, conflict, type Footprint } from "./statements.js";
import { type LoggedTrip, pointAt } from "./step-log.js";
import type { Option } from "./tries.js";

/** A draft costs far less than a step of a service. */
const MORE_PARTNERS = ["other", "other", "other", "other"] as const;

export interface HeldPair extends Option {
  /** With their `overlap`, but for the number of the group. */
  steps: PlannedStep[];
  trials: Tried[];
}

interface Pair {
  /** The held step's client sends this first. No observer reads after it, so a cache that it empties stays empty. */
  lead?: PlannedStep;
  held: PlannedStep;
  other: PlannedStep;
  trials: Tried[];
  promise: number;
  /** Tells apart the pairs of two outcomes. */
  relation: string;
}

export function heldPairs(context: SequenceContext, leaders: Tried[], profiles: Profiles): HeldPair[] {
  const pairs = leaders.flatMap((leader) => {
    const ofSteps = [...PARTNERS, ...MORE_PARTNERS].flatMap((sort) =>
      pairsOfSteps(context, leader, sort, profiles),
    );
    return [
      ...ofSteps,
      ...(leader.result.effect.kind === 0 ? [] : pairsWithReadings(context, leader, ofSteps)),
    ];
  });
  return pairs.flatMap((pair) => {
    const { lead, held, other, trials, relation } = pair;
    return pointsIn(profiles.tripsOf(held), profiles.footprintOf(other)).map(([hold, promise]): HeldPair => {
      const place = `${hold.side} ${hold.nth} ${hold.statement}`;
      return {
        promise: pair.promise * promise,
        keys: [
          `${held.outcome} ${other.outcome} ${relation} ${place}`,
          `${held.operation} ${other.operation} ${place}`,
        ],
        trials,
        steps: [
          ...(lead ? [{ ...lead, overlap: { group: 0, client: 1 } }] : []),
          { ...held, overlap: { group: 0, client: 1, hold } },
          { ...other, overlap: { group: 0, client: 2 } },
        ],
      };
    });
  });
}

function pairsOfSteps(
  context: SequenceContext,
  leader: Tried,
  sort: (typeof PARTNERS)[number],
  profiles: Profiles,
): Pair[] {
  const alone = partnerOf(context, leader, sort);
  if (!alone) return [];
  const isRetiredByBoth = idsIn(alone.step.args).some((id) =>
    [leader, alone].every((each) => each.result.branch.world.ids.isRetired(id)),
  );
  const after = isRetiredByBoth ? alone : follow(context, [leader], alone);
  if (!after) return [];
  const subjects = context
    .subjectsOf(leader)
    .filter((each) => !leader.result.branch.made.includes(each as string));
  const shared = new Set(context.subjectsOf(alone).filter((subject) => subjects.includes(subject))).size;
  const [first, second] = [stepOf(leader), { ...stepOf(alone), makes: after.result.branch.made }];
  const changesOutcome = isRetiredByBoth || alone.result.outcome !== after.result.outcome;
  const changesAnswer =
    fingerprint(alone.result.branch.expected) !== fingerprint(after.result.branch.expected);
  const meetsInTables = conflict(profiles.footprintOf(first), profiles.footprintOf(second));
  const writers = [leader, alone].filter(({ result }) => result.effect.kind !== 0).length;
  // Two entities in common make for a deadlock, or for a read that sees half of a write.
  const friction =
    (meetsInTables ? 0.2 : 0.05) +
    (shared > 0 || changesAnswer ? 0.25 : 0) +
    (shared > 1 && sort !== "copy" ? 0.5 : 0);
  const share = writers === 2 || shared > 1 ? 1 : writers === 1 ? 0.6 : 0.1;
  const promise = (changesOutcome ? 1 : friction) * (writers === 0 && !meetsInTables ? 0 : share);
  const relation = `${after.result.outcome} ${shared} ${changesAnswer} ${sort}`;
  const pair = { trials: [leader, after], promise, relation };
  return [
    { ...pair, held: first, other: second },
    ...(sort === "copy" ? [] : [{ ...pair, held: second, other: first }]),
  ];
}

/** The model sees no conflict in a reading that sums two rows, or that fills a cache. */
function pairsWithReadings(context: SequenceContext, leader: Tried, ofSteps: Pair[]): Pair[] {
  const { definition, rng } = context.memory;
  const write = stepOf(leader);
  const mayLead = !definition.observers.some(({ eventually }) => eventually);
  const [, next] = ofSteps.find(({ trials }) => mayLead && trials[1]?.result.effect.kind !== 0)?.trials ?? [];
  return readingOperationsOf(definition).flatMap(({ name, observer }): Pair[] => {
    const live = observer?.each === undefined ? undefined : context.world.ids.live(observer.each);
    const own = live?.filter((id) => idsIn(write.args).includes(id));
    const id = live && rng.pick(own?.length ? own : live);
    if (live && !id) return [];
    const reading = { operation: name, args: id ? { id } : {}, makes: [], outcome: `${name} alone` };
    const pair = { trials: [leader], promise: own?.length === 0 ? 0.15 : 0.4, relation: String(own?.length) };
    return [
      { ...pair, held: reading, other: write },
      { ...pair, held: write, other: reading, promise: pair.promise / 2 },
      ...(next
        ? [
            {
              ...pair,
              lead: write,
              held: { ...reading, outcome: `${name} after a write` },
              other: stepOf(next),
              trials: [leader, next],
            },
          ]
        : []),
    ];
  });
}

export function stepOf({ step, result }: Tried): PlannedStep {
  return { ...step, makes: result.branch.made, outcome: result.outcome };
}

/** To hold an answer stops the step before its next statement too, so few statements need a hold of their own. */
function pointsIn(trips: LoggedTrip[] | undefined, other: Footprint): [Point, promise: number][] {
  if (!trips) return [[{ side: "after", nth: 1 }, 1]];
  const own = trips.filter(({ isLate }) => !isLate);
  return own.flatMap((trip, index): [Point, number][] => {
    const isLast = index === own.length - 1;
    const after = BEGINS.test(trip.statement)
      ? 0.05
      : conflict(trip, other) || trip.target !== DATABASE
        ? 1
        : 0.5;
    return [
      [pointAt(trip, "before"), index === 0 ? 0.3 : 0.1],
      [
        pointAt(trip, "after"),
        isLast ? Math.min(after, trip.isInTransaction || trip.writes.length > 0 ? 0.3 : 0.7) : after,
      ],
    ];
  });
}
