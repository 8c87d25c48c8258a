// Variants of a failing sequence in which many single steps are one step of an operation that takes a list.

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
import { originOf } from "../search/values/targets.js";
import type { Steps } from "./edits.js";

const MAX_REHEARSALS = 400;

/** How a single step may stand in the list: as its arguments, as a tuple of them, or as one of them. */
const FORMS: ((step: PlannedStep) => unknown)[] = [
  ({ args }) => args,
  ({ draws }) => draws?.map(({ value }) => value),
  ...[0, 1, 2].map((at) => (step: PlannedStep) => step.draws?.[at]?.value),
];

/** Only those that leave the model as the single steps did. */
export function* withStepsInBulk(definition: Definition, steps: Steps): Generator<Steps> {
  const endOf = (some: Steps): string | undefined => {
    try {
      const { world, steps: sent } = rehearsal(definition, some) ?? {};
      return sent?.length === some.length ? fingerprint(world?.model) : undefined;
    } catch {
      return undefined;
    }
  };
  const end = endOf(steps);
  let rehearsals = 0;
  for (const group of end === undefined ? [] : groupsIn(steps)) {
    const [first, last] = [group[0], group.at(-1)].map((step) => steps.indexOf(step as Steps[number])) as [
      number,
      number,
    ];
    const world = rehearsal(definition, steps.slice(0, first))?.world ?? { model: undefined };
    for (const operation of definition.operations.filter(({ isSetUp }) => !isSetUp)) {
      for (const bulk of bulkStepsOf(operation, group, world)) {
        for (const place of new Set([first, last - first < group.length ? first : last])) {
          if (++rehearsals > MAX_REHEARSALS) return;
          const variant = steps.flatMap((step, at) =>
            at === place ? [bulk] : group.includes(step) ? [] : [step],
          );
          if (endOf(variant) === end) yield variant;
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

function* bulkStepsOf(operation: Operation, group: Steps, world: { model: unknown }): Generator<PlannedStep> {
  let sources: ArgumentSource[];
  try {
    sources = sourcesOf(operation, world);
  } catch {
    return;
  }
  for (const list of sources) {
    const ownList = (step: PlannedStep): unknown[] | undefined =>
      step.draws
        ?.map(({ value }) => value)
        .find((value): value is unknown[] => Array.isArray(value) && recognises(list.arbitrary, value));
    const seen = new Set<string>();
    for (const form of FORMS) {
      const parts = group.map((step) => ownList(step) ?? [form(step)]);
      for (const items of [parts.flat(), parts.toReversed().flat()]) {
        const filled = !seen.has(fingerprint(items)) && withValue(list, items);
        seen.add(fingerprint(items));
        const draws =
          filled && sources.map((source) => (source === list ? filled : otherArgument(source, group)));
        if (draws && !draws.includes(undefined))
          yield withDraws({ operation: operation.name, args: {}, makes: [] }, draws as Draw[]);
      }
    }
  }
}

/** As the first step has it, or else the simplest. */
function otherArgument(source: ArgumentSource, [first]: Steps): Draw | undefined {
  const given = first?.draws?.find(({ field }) => field === source.field);
  return (given && withValue(source, given.value)) ?? draw(source, new Rng(0), NOWHERE, originOf, {});
}
