// Variants of a failing sequence with fewer steps, or with less overlap.

import { idsIn, kindOfId, replaceIds } from "../../compare/ids.js";
import { unique } from "../../support/lists.js";
import { type Draw, type PlannedStep, unitsOf, withValue } from "../draws.js";
import { alone } from "../replay.js";
import { mapDraws, mapNumbers, numbersIn, type Steps } from "./edits.js";

/** Pairing everything with everything else is only worth it once the sequence is short. */
const MAX_PAIRED_STEPS = 10;

/** Without the steps from `start` on, `size` of them. Steps that need an id of theirs go too, in the replay. */
export function without(steps: Steps, start: number, size: number): Steps {
  return steps.toSpliced(start, size);
}

/** Without the steps that leave the model as it is, and without those that touch no entity of the last step. */
export function* sliced(steps: Steps): Generator<Steps> {
  const ending = unitsOf(steps).at(-1) ?? [];
  const idsOf = ({ args, makes }: PlannedStep): string[] => [...idsIn(args), ...makes];
  const wanted = new Set(ending.flatMap(idsOf));
  for (const step of steps.toReversed()) {
    if (step.makes.some((id) => wanted.has(id))) for (const id of idsOf(step)) wanted.add(id);
  }
  const keeping = (isKept: (step: Steps[number]) => unknown): Steps =>
    steps.filter((step) => ending.includes(step) || isKept(step));
  const touches = (step: PlannedStep): boolean => idsOf(step).some((id) => wanted.has(id));
  yield keeping((step) => touches(step) && step.course?.changesModel);
  yield keeping((step) => step.course?.changesModel);
  if (wanted.size > 0) yield keeping((step) => touches(step) || idsOf(step).length === 0);
}

/** Without every step of one operation, but for the last step. */
export function* withoutAnOperation(steps: Steps): Generator<Steps> {
  for (const name of unique(steps.map(({ operation }) => operation))) {
    const rest = steps.filter(({ operation }, index) => operation !== name || index === steps.length - 1);
    if (rest.length < steps.length - 1) yield rest;
  }
}

/** A failure that needs no overlap repeats every time, and is far easier to read. */
export function* withLessOverlap(steps: Steps): Generator<Steps> {
  const ending = unitsOf(steps).at(-1) ?? [];
  yield steps.map(alone);
  yield steps.map((step) => (ending.includes(step) ? step : alone(step)));
  if (ending.length > 2) {
    for (const early of ending)
      yield [...steps.slice(0, -ending.length), alone(early), ...ending.filter((step) => step !== early)];
  }
  yield steps.map((step) =>
    step.overlap ? { ...step, overlap: { group: step.overlap.group, client: step.overlap.client } } : step,
  );
}

/** Without the step that makes an id, and with its references pointing at another of that kind. */
export function* withEntitiesMerged(steps: Steps): Generator<Steps> {
  const made = steps.flatMap(({ makes }) => makes);
  const used = new Set(idsIn(steps.map(({ args }) => args)));
  for (const [index, { makes }] of steps.entries()) {
    for (const id of makes.filter((each) => used.has(each))) {
      const others = made.filter((next) => !makes.includes(next) && kindOfId(next) === kindOfId(id));
      for (const other of others.slice(0, steps.length > MAX_PAIRED_STEPS ? 1 : undefined)) {
        const redirect = (draw: Draw): Draw | undefined =>
          idsIn(draw.value).includes(id)
            ? withValue(
                draw,
                replaceIds(draw.value, (found) => (found === id ? other : found)),
              )
            : draw;
        yield mapDraws(without(steps, index, 1), redirect);
      }
    }
  }
}

/** Without one step, whose numbers or items go into another: two top-ups become one. */
export function* withStepFolded(steps: Steps): Generator<Steps> {
  if (steps.length > MAX_PAIRED_STEPS) return;
  for (const [dropped, step] of steps.entries()) {
    const rest = without(steps, dropped, 1);
    for (const [index, other] of rest.entries()) {
      const replacing = ([changed]: Steps): Steps => rest.with(index, changed ?? other);
      const isAlike = other.operation === step.operation;
      if (isAlike) yield replacing(mapDraws([other], (draw) => joined(draw, step, dropped <= index)));
      for (const amount of unique(numbersIn([step])).filter((number) => number !== 0)) {
        for (const target of numbersIn([other]).keys()) {
          for (const sign of isAlike ? [1] : [1, -1])
            yield replacing(
              mapNumbers([other], (value, place) => (place === target ? value + sign * amount : value)),
            );
        }
      }
    }
  }
}

function joined(draw: Draw, { draws = [] }: PlannedStep, comesFirst: boolean): Draw | undefined {
  const items = draws.find(({ field }) => field === draw.field)?.value;
  if (!Array.isArray(items) || !Array.isArray(draw.value)) return undefined;
  return withValue(draw, comesFirst ? [...items, ...draw.value] : [...draw.value, ...items]);
}

/** Without two steps that only go together, as one that locks and one that unlocks. */
export function* withoutAPair(steps: Steps): Generator<Steps> {
  if (steps.length > MAX_PAIRED_STEPS) return;
  for (let second = 1; second < steps.length - 1; second++)
    for (let first = 0; first < second; first++) yield without(without(steps, second, 1), first, 1);
}
