// Changes the arguments of a sequence. Every value stays within the arbitrary that it came from.

import { mapLeaves } from "../../core/values/copy.js";
import { kindOfId } from "../../core/values/model-ids.js";
import { type Draw, withDraws, withValue } from "../draws.js";
import { leavesIn } from "../search/values/leaves.js";
import type { AnnotatedStep } from "./repair.js";

export type Steps = AnnotatedStep[];

/** A draw for which `change` gives nothing stays as it is, and so does a step that was read from a file. */
export function mapDraws(steps: Steps, change: (draw: Draw) => Draw | undefined): Steps {
  return steps.map((step) =>
    step.draws
      ? withDraws(
          step,
          step.draws.map((draw) => change(draw) ?? draw),
        )
      : step,
  );
}

/** A value that the arbitrary refuses is left as it was, without holding up the others. */
export function mapValues(steps: Steps, change: (leaf: unknown) => unknown): Steps {
  return mapDraws(steps, (draw) => {
    const changes = new Map<number, unknown>();
    const apply = (isTaken: (place: number) => boolean): unknown => {
      let place = 0;
      return mapValuesOnly(draw.value, (leaf) =>
        changes.has(++place) && isTaken(place) ? changes.get(place) : leaf,
      );
    };
    let count = 0;
    mapValuesOnly(draw.value, (leaf) => {
      const next = change(leaf);
      count++;
      if (!Object.is(next, leaf)) changes.set(count, next);
      return leaf;
    });
    if (changes.size === 0) return draw;
    const whole = withValue(
      draw,
      apply(() => true),
    );
    if (whole || changes.size === 1) return whole;
    const fitting = [...changes.keys()].filter((only) =>
      withValue(
        draw,
        apply((place) => place === only),
      ),
    );
    return fitting.length > 0
      ? withValue(
          draw,
          apply((place) => fitting.includes(place)),
        )
      : undefined;
  });
}

/** The names of fields are not values. */
function mapValuesOnly(value: unknown, convert: (leaf: unknown) => unknown): unknown {
  const values = new Set(leavesIn(value));
  return mapLeaves(value, (leaf) => (values.has(leaf) ? convert(leaf) : leaf));
}

function isPlainNumber(leaf: unknown): boolean {
  return Number.isFinite(leaf) || (typeof leaf === "bigint" && Number.isSafeInteger(Number(leaf)));
}

export function numbersIn(steps: Steps): number[] {
  const numbers: number[] = [];
  mapNumbers(steps, (value) => numbers[numbers.push(value) - 1] as number);
  return numbers;
}

/** `index` counts the numbers of the whole sequence, as `numbersIn` lists them. */
export function mapNumbers(steps: Steps, change: (value: number, index: number) => number): Steps {
  let index = 0;
  return mapValues(steps, (leaf) => {
    if (!isPlainNumber(leaf)) return leaf;
    const next = change(Number(leaf), index++);
    return typeof leaf === "bigint" ? BigInt(Math.trunc(next)) : next;
  });
}

export function isText(leaf: unknown): leaf is string {
  return typeof leaf === "string" && kindOfId(leaf) === undefined;
}
