// Variants of a failing sequence with fewer steps, or with less overlap.

import { fingerprint } from "../../core/values/encode.js";
import { idsIn, kindOfId, replaceIds } from "../../core/values/model-ids.js";
import { groupBy, unique } from "../../support/lists.js";
import { type Draw, type PlannedStep, withValue } from "../draws.js";
import { alone } from "../replay.js";
import { overlapsFreely, unitsOf } from "../steps.js";
import { mapDraws, mapNumbers, numbersIn, type Steps } from "./edits.js";

const MAX_HOLDS = 8;
const MAX_NUDGED_NUMBERS = 2;
/** Pairing everything with everything else is only worth it once the sequence is short. */
const MAX_PAIRED_STEPS = 10;

/** Without the steps from `start` on, `size` of them. Steps that need an id of theirs go too, in the replay. */
function without(steps: Steps, start: number, size: number): Steps {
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
  yield keeping((step) => touches(step) && step.original?.changesModel);
  yield keeping((step) => step.original?.changesModel);
  if (wanted.size > 0) yield keeping((step) => touches(step) || idsOf(step).length === 0);
}

/** Without every step of one operation, but for the last step. */
export function* withoutAnOperation(steps: Steps): Generator<Steps> {
  for (const name of unique(steps.map(({ operation }) => operation))) {
    const rest = steps.filter(({ operation }, index) => operation !== name || index === steps.length - 1);
    if (rest.length < steps.length - 1) yield rest;
  }
}

/** A divergence that needs no condition, or fewer of them, is far easier to read. */
export function* withFewerConditions(steps: Steps): Generator<Steps> {
  const ending = unitsOf(steps).at(-1) ?? [];
  const plain = ({ failure: _, instance: __, ...step }: PlannedStep): PlannedStep => alone(step);
  // A step that met a failure is mostly not done, so it goes as a whole too.
  const keeping = (kept: Steps): Steps[] => [
    steps.map((step) => (kept.includes(step) ? step : plain(step))),
    steps.flatMap((step) => (kept.includes(step) ? step : step.failure ? [] : plain(step))),
  ];
  yield* keeping([]);
  yield* keeping(ending);
  const lastFailed = steps.findLast(({ failure }) => failure);
  if (lastFailed) yield* keeping([lastFailed]);
  // A leak takes the same failure many times.
  const statement = lastFailed?.failure?.at?.statement;
  if (statement) yield* keeping(steps.filter(({ failure }) => failure?.at?.statement === statement));
  yield steps.map((step) => (ending.includes(step) ? step : alone(step)));
  yield steps.map(({ instance: _, ...step }) => step);
  for (const failed of steps.filter(({ failure }) => failure))
    yield steps.map((step) => (step === failed ? { ...step, failure: undefined } : step));
  if (ending.length > 2) {
    for (const early of ending)
      yield [...steps.slice(0, -ending.length), alone(early), ...ending.filter((step) => step !== early)];
  }
  yield steps.map((step) =>
    step.overlap?.lag
      ? { ...step, overlap: { group: step.overlap.group, client: step.overlap.client } }
      : step,
  );
}

/** A race that was lost by chance is lost each time, if one step is held at the right round trip. */
export function* withAHold(steps: Steps): Generator<Steps> {
  const pair = unitsOf(steps).at(-1) ?? [];
  const group = pair[0]?.overlap?.group;
  if (pair.length !== 2 || group === undefined || !overlapsFreely(pair)) return;
  for (let nth = 1; nth <= MAX_HOLDS; nth++) {
    for (const order of [pair, pair.toReversed()]) {
      const holds = [{ client: 1, hold: { side: "after", nth } as const }, { client: 2 }];
      yield [
        ...steps.slice(0, -2),
        ...order.map((step, index) => ({ ...step, overlap: { group, client: 1, ...holds[index] } })),
      ];
    }
  }
}

/** Without the step that makes an id, and with its references pointing at another. */
export function* withEntitiesMerged(steps: Steps): Generator<Steps> {
  const made = steps.flatMap(({ makes }) => makes);
  const used = new Set(idsIn(steps.map(({ args }) => args)));
  for (const [index, { makes }] of steps.entries()) {
    for (const id of makes.filter((each) => used.has(each))) {
      const isShort = steps.length <= MAX_PAIRED_STEPS;
      const others = made.filter(
        (next) => !makes.includes(next) && (isShort || kindOfId(next) === kindOfId(id)),
      );
      for (const other of others.slice(0, isShort ? undefined : 1)) {
        const merged = redirected(without(steps, index, 1), id, other);
        if (!idsIn(merged.map(({ args }) => args)).includes(id)) yield merged;
      }
    }
  }
}

/** Without one step, and with the last one taking another entity, which that step may have stood in for. */
export function* withLastStepRedirected(steps: Steps): Generator<Steps> {
  const last = steps.at(-1);
  if (!last || steps.length > MAX_PAIRED_STEPS) return;
  for (const [index, dropped] of steps.slice(0, -1).entries()) {
    if (dropped.makes.length > 0) continue;
    const rest = without(steps, index, 1).slice(0, -1);
    for (const id of unique(idsIn(last.args)).filter((each) => idsIn(dropped.args).includes(each))) {
      const others = rest
        .flatMap(({ makes }) => makes)
        .filter((other) => other !== id && kindOfId(other) === kindOfId(id));
      for (const other of others) yield [...rest, ...redirected([last], id, other)];
    }
  }
}

function redirected(steps: Steps, id: string, other: string): Steps {
  return mapDraws(steps, (draw) =>
    idsIn(draw.value).includes(id)
      ? withValue(
          draw,
          replaceIds(draw.value, (found) => (found === id ? other : found)),
        )
      : draw,
  );
}

/** Without one step, whose number goes into another: two top-ups become one. */
export function* withNumberFolded(steps: Steps): Generator<Steps> {
  if (steps.length > MAX_PAIRED_STEPS) return;
  for (const [dropped, step] of steps.slice(0, -1).entries()) {
    const rest = without(steps, dropped, 1);
    for (const [index, other] of rest.entries()) {
      if (other.operation !== step.operation && !sharesAnEntity(step, other)) continue;
      for (const amount of unique(numbersIn([step])).filter((number) => number !== 0)) {
        for (const target of numbersIn([other]).keys())
          yield rest.toSpliced(
            index,
            1,
            ...mapNumbers([other], (value, place) => (place === target ? value + amount : value)),
          );
      }
    }
  }
}

/** Many steps of one operation as one, or half as many, with their numbers added up. */
export function* withNumbersSummed(steps: Steps): Generator<Steps> {
  const earlier = steps.slice(0, -1);
  for (const same of groupBy(earlier, ({ operation, args }) => operation + idsIn(args).join()).values()) {
    for (const size of same.length > 2 ? [same.length, 2] : []) {
      const sums = new Map<Steps[number], Steps>();
      for (let start = 0; start < same.length; start += size) {
        const [kept, ...gone] = same.slice(start, start + size).reverse() as [Steps[number], ...Steps];
        const others = gone.map((step) => numbersIn([step]));
        const [sum = kept] = mapNumbers([kept], (value, place) =>
          others.reduce((total, numbers) => total + (numbers[place] ?? 0), value),
        );
        if (fingerprint(sum.args) === fingerprint(kept.args)) continue;
        for (const step of gone) sums.set(step, []);
        sums.set(kept, [sum]);
      }
      yield steps.flatMap((step) => sums.get(step) ?? [step]);
    }
  }
}

/** Without one step, whose arguments an earlier one takes over by their names: create and rename become create. */
export function* withStepAbsorbed(steps: Steps): Generator<Steps> {
  if (steps.length > 2 * MAX_PAIRED_STEPS) return;
  for (const [dropped, step] of steps.entries()) {
    for (const [index, earlier] of steps.slice(0, dropped).entries()) {
      const isUpdate = step.makes.length === 0 && sharesAnEntity(step, earlier);
      const absorb = (draw: Draw): Draw | undefined => {
        const given = step.draws?.find(({ field }) => field === draw.field);
        if (Array.isArray(given?.value) && Array.isArray(draw.value))
          return withValue(draw, [...draw.value, ...given.value]);
        return given && isUpdate && earlier.operation !== step.operation
          ? withValue(draw, given.value)
          : undefined;
      };
      const [absorbing] = isUpdate || earlier.operation === step.operation ? mapDraws([earlier], absorb) : [];
      if (!absorbing || fingerprint(absorbing.args) === fingerprint(earlier.args)) continue;
      const rest = without(steps, dropped, 1);
      yield rest.with(index, { ...absorbing, original: undefined });
      // Its new arguments may hold ids that were made after it.
      yield rest.toSpliced(dropped, 0, { ...absorbing, original: undefined }).toSpliced(index, 1);
    }
  }
}

function sharesAnEntity(a: PlannedStep, b: PlannedStep): boolean {
  const own = [...idsIn(a.args), ...a.makes];
  return [...idsIn(b.args), ...b.makes].some((id) => own.includes(id));
}

/** Without a stretch, and with its first step at the end: the harm is often done early, and only seen late. */
export function* withAnEarlierLook(steps: Steps): Generator<Steps> {
  if (steps.length > MAX_PAIRED_STEPS || steps.at(-1)?.overlap) return;
  const last = steps.slice(-1);
  for (let start = 1; start < steps.length - 2; start++)
    yield [...steps.slice(0, start), ...last, ...steps.slice(start, start + 1)];
}

/** Without two steps that only go together, as one that locks and one that unlocks. */
export function* withoutAPair(steps: Steps): Generator<Steps> {
  if (steps.length > MAX_PAIRED_STEPS) return;
  for (let second = 1; second < steps.length - 1; second++)
    for (let first = 0; first < second; first++) yield without(without(steps, second, 1), first, 1);
}

/** Without some steps, and with a number of the last one moved by as many: an index or a size often follows from the steps before. */
export function* withLastNumberNudged(steps: Steps): Generator<Steps> {
  const [earlier, last] = [steps.slice(0, -1), steps.slice(-1)];
  const targets = [...numbersIn(last).slice(0, MAX_NUDGED_NUMBERS).keys()];
  for (let size = Math.ceil(earlier.length / 2); size > 0; size = Math.floor(size / 2)) {
    for (let start = 0; start + size <= Math.min(earlier.length, size * MAX_PAIRED_STEPS); start += size) {
      const dropped = earlier.slice(start, start + size);
      if (dropped.some(({ args, makes }) => idsIn(args).length + makes.length > 0)) continue;
      for (const target of targets)
        for (const by of size === 1 ? [-1, 1] : [-size])
          yield [
            ...without(earlier, start, size),
            ...mapNumbers(last, (value, place) => (place === target ? value + by : value)),
          ];
    }
  }
}
