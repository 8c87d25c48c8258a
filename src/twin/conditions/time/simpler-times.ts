// Variants of a failing sequence in which less time passes, or a rounder amount of it.

import { START } from "../../../systems/clock/instants.js";
import { mapNumbers, numbersIn, type Steps } from "../../shrink/edits.js";
import { unitsOf } from "../../steps.js";
import { DAY, UNITS } from "./spans.js";

const ROUND_GAPS = [...UNITS.toReversed(), 7 * DAY, 31 * DAY, 366 * DAY];

/** Each step a millisecond after the last, which shows a failure that has nothing to do with time. */
export function* withoutWaits(steps: Steps): Generator<Steps> {
  const gaps = gapsIn(steps);
  if (gaps.some((gap) => gap > 1)) yield withGaps(steps, gaps.fill(1));
}

export function* withShorterWaits(steps: Steps): Generator<Steps> {
  const gaps = gapsIn(steps);
  const waits = [...gaps.entries()].filter(([, gap]) => gap > 1);
  for (const [index, gap] of waits) {
    // The later steps keep their distance to this one; or else their instants, as a deadline or a midnight needs.
    const closed = gaps.with(index, 1);
    yield withGaps(steps, closed);
    for (const [later, its] of waits.filter(([each]) => each > index).slice(0, 1))
      yield withGaps(steps, closed.with(later, its + gap - 1));
    if (index + 1 < gaps.length)
      yield withGaps(steps, closed.with(index + 1, (gaps[index + 1] as number) + gap - 1));
  }
  for (const [index, gap] of waits) {
    yield* withSmallerLifetime(steps, gaps, index);
    const roundedDown = UNITS.map((unit) => gap - (gap % unit));
    for (const round of [...ROUND_GAPS, ...roundedDown].filter((each) => each > 1 && each < gap))
      yield withGaps(steps, gaps.with(index, round));
  }
}

/** An argument such as `ttl: 30` can shrink only together with the wait that it decides. */
function* withSmallerLifetime(steps: Steps, gaps: number[], index: number): Generator<Steps> {
  const gap = gaps[index] as number;
  for (const [place, number] of numbersIn(steps).entries()) {
    const unit = UNITS.find((each) => Math.abs(gap - number * each) <= steps.length);
    if (unit === undefined) continue;
    for (const smaller of new Set([1, Math.ceil(number / 2), number - 1])) {
      const wait = gap - (number - smaller) * unit;
      const lowered = mapNumbers(steps, (value, at) => (at === place ? smaller : value));
      if (wait >= 1 && wait < gap) yield withGaps(lowered, gaps.with(index, wait));
    }
  }
}

/** Before each lone step or group. None in a twin without `onTime`. */
function gapsIn(steps: Steps): number[] {
  const times = unitsOf(steps).flatMap(([first]) => first?.time ?? []);
  return times.map((time, index) => time - (times[index - 1] ?? START));
}

function withGaps(steps: Steps, gaps: number[]): Steps {
  let time = START;
  return unitsOf(steps).flatMap((unit, index) => {
    time += gaps[index] ?? 1;
    return unit.map((step) => ({ ...step, time }));
  });
}
