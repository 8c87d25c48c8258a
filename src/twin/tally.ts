// Adds up what the runs of workers and shards reached.

import type { Compared, TwinTally } from "../core/results/twin-tally.js";
import { groupBy, unique } from "../support/lists.js";

export function addUp(tallies: TwinTally[]): TwinTally {
  const merge = <Item>(
    list: (tally: TwinTally) => Item[],
    key: (item: Item) => string,
    add: (a: Item, b: Item) => Item,
  ): Item[] => mergeBy(tallies.flatMap(list), key, add);
  const nameOf = ({ name }: { name: string }): string => name;
  const compared = (a: Compared, b: Compared): Partial<Compared> => ({
    isProven: a.isProven || b.isProven,
    unchecked: unique([...a.unchecked, ...b.unchecked]),
  });
  const sumOf = (part: (tally: TwinTally) => number): number =>
    tallies.reduce((sum, tally) => sum + part(tally), 0);
  const lives = tallies.flatMap(({ live }) => live ?? []);
  const live = {
    rules: merge(
      (tally) => tally.live?.rules ?? [],
      ({ text }) => text,
      (a, b) => (a.wasMet ? a : b),
    ),
    answered: unique(lives.flatMap(({ answered }) => answered)),
    mispredicted: unique(lives.flatMap(({ mispredicted }) => mispredicted)),
  };
  return {
    ...(lives.length > 0 && { live }),
    operations: merge(
      ({ operations }) => operations,
      nameOf,
      (a, b) => ({
        ...a,
        ...compared(a, b),
        sent: a.sent + b.sent,
        outcomes: mergeBy(
          [...a.outcomes, ...b.outcomes],
          ({ outcome }) => outcome,
          (c, d) => ({ ...c, steps: c.steps + d.steps }),
        ),
      }),
    ),
    observers: merge(
      ({ observers }) => observers,
      nameOf,
      (a, b) => ({ ...a, ...compared(a, b), wasRead: a.wasRead || b.wasRead }),
    ),
    invariants: merge(
      ({ invariants }) => invariants,
      nameOf,
      (a, b) => ({
        ...a,
        atAnswer: a.atAnswer || b.atAnswer,
        atObservation: a.atObservation || b.atObservation,
        atContent: a.atContent || b.atContent,
      }),
    ),
    hits: merge(
      ({ hits }) => hits,
      ({ id }) => id,
      (a, b) => (a.operation === undefined ? b : a),
    ),
    kindsMade: unique(tallies.flatMap(({ kindsMade }) => kindsMade)),
    refs: merge(
      ({ refs }) => refs,
      ({ kind }) => kind,
      (first) => first,
    ),
    conditions: merge(
      ({ conditions }) => conditions,
      ({ text }) => text,
      (a, b) => ({
        ...a,
        wasTrue: a.wasTrue || b.wasTrue,
        wasFalse: a.wasFalse || b.wasFalse,
      }),
    ),
    groups: sumOf(({ groups }) => groups),
    tried: {
      failures: sumOf(({ tried }) => tried.failures),
      kills: sumOf(({ tried }) => tried.kills),
      instants: sumOf(({ tried }) => tried.instants),
      instances: Math.max(...tallies.map(({ tried }) => tried.instances)),
    },
    notTried: merge(
      ({ notTried }) => notTried,
      ({ condition, why }) => condition + why,
      (first) => first,
    ),
  };
}

function mergeBy<Item>(items: Item[], key: (item: Item) => string, add: (a: Item, b: Item) => Item): Item[] {
  return [...groupBy(items, key).values()].map((same) => same.reduce(add));
}

export function stepsIn({ operations }: TwinTally): number {
  return operations.reduce((sum, { sent }) => sum + sent, 0);
}
