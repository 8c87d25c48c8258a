// Variants of a failing sequence in which many single steps are one step of an operation that takes a list or a count.

import { fingerprint } from "../../core/values/encode.js";
import { groupBy } from "../../support/lists.js";
import { NOWHERE } from "../arbitraries.js";
import type { Definition, Operation } from "../definition.js";
import {
  type ArgumentSource,
  type Draw,
  draw,
  type PlannedStep,
  sourcesOf,
  withDraws,
  withValue,
} from "../draws.js";
import { recognises } from "../fast-check.js";
import { rehearsal } from "../replay.js";
import { Rng } from "../rng.js";
import { totalOfModel } from "../search/model-size.js";
import { originOf } from "../search/values/targets.js";
import type { Steps } from "./edits.js";

const MAX_REHEARSALS = 400;
const MIN_STEPS_FOR_A_COUNT = 4;

/** How a single step may stand in the list: as its arguments, as a tuple of them, or as one of them. */
const FORMS: ((step: PlannedStep) => unknown)[] = [
  ({ args }) => args,
  ({ draws }) => draws?.map(({ value }) => value),
  ...[0, 1, 2].map((at) => (step: PlannedStep) => step.draws?.[at]?.value),
];

/** Only those that leave the model as the single steps did. A count makes other items, so there its size must be the same. */
export function* withStepsInBulk(definition: Definition, steps: Steps): Generator<Steps> {
  const endOf = (some: Steps): { state: string; size: number } | undefined => {
    try {
      const { world, steps: sent } = rehearsal(definition, some) ?? {};
      return sent?.length === some.length
        ? { state: fingerprint(world?.model), size: totalOfModel(world?.model) }
        : undefined;
    } catch {
      return undefined;
    }
  };
  const end = endOf(steps);
  let rehearsals = 0;
  for (const group of end ? groupsIn(steps) : []) {
    const [first, last] = [group[0], group.at(-1)].map((step) => steps.indexOf(step as Steps[number])) as [
      number,
      number,
    ];
    const world = rehearsal(definition, steps.slice(0, first))?.world ?? { model: undefined };
    for (const operation of definition.operations.filter(({ isSetUp }) => !isSetUp)) {
      for (const [bulk, same] of bulkStepsOf(operation, group, world)) {
        for (const place of new Set([first, last - first < group.length ? first : last])) {
          if (++rehearsals > MAX_REHEARSALS) return;
          const variant = steps.flatMap((step, at) =>
            at === place ? [bulk] : group.includes(step) ? [] : [step],
          );
          if (endOf(variant)?.[same] === end?.[same]) yield variant;
        }
      }
    }
  }
}

/** The longest first: all steps of one operation, those of it that follow each other, and neighbours. */
function groupsIn(steps: Steps): Steps[] {
  const plain = steps.filter(
    ({ makes, overlap, failure, draws }) => makes.length === 0 && !overlap && !failure && draws?.length,
  );
  let run = 0;
  const runOf = (step: Steps[number]): number =>
    steps[steps.indexOf(step) - 1]?.operation === step.operation ? run : ++run;
  const pairs = plain.slice(1).map((step, at) => [plain[at] as Steps[number], step]);
  const groups = [
    ...groupBy(plain, ({ operation }) => operation).values(),
    ...groupBy(plain, runOf).values(),
    ...pairs,
  ];
  return groups.filter(({ length }) => length > 1).sort((a, b) => b.length - a.length);
}

function* bulkStepsOf(
  operation: Operation,
  group: Steps,
  world: { model: unknown },
): Generator<[PlannedStep, same: "state" | "size"]> {
  let sources: ArgumentSource[];
  try {
    sources = sourcesOf(operation, world);
  } catch {
    return;
  }
  const stepWith = (source: ArgumentSource, value: unknown): PlannedStep | undefined => {
    const own = withValue(source, value);
    const draws = own && sources.map((each) => (each === source ? own : otherArgument(each, group)));
    return draws && !draws.includes(undefined)
      ? withDraws({ operation: operation.name, args: {}, makes: [] }, draws as Draw[])
      : undefined;
  };
  for (const list of sources) {
    const counted = group.length >= MIN_STEPS_FOR_A_COUNT && stepWith(list, group.length);
    if (counted && operation.name !== group[0]?.operation) yield [counted, "size"];
    const ownList = (step: PlannedStep): unknown[] | undefined =>
      step.draws
        ?.map(({ value }) => value)
        .find((value): value is unknown[] => Array.isArray(value) && recognises(list.arbitrary, value));
    const seen = new Set<string>();
    for (const form of FORMS) {
      const parts = group.map((step) => ownList(step) ?? [form(step)]);
      for (const items of [parts.flat(), parts.toReversed().flat()]) {
        const filled = !seen.has(fingerprint(items)) && stepWith(list, items);
        seen.add(fingerprint(items));
        if (filled) yield [filled, "state"];
      }
    }
  }
}

/** As the first step has it, or else the simplest. */
function otherArgument(source: ArgumentSource, [first]: Steps): Draw | undefined {
  const given = first?.draws?.find(({ field }) => field === source.field);
  return (given && withValue(source, given.value)) ?? draw(source, new Rng(0), NOWHERE, originOf, {});
}
