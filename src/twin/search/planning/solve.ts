// Moves an argument onto a boundary of the model: to where the two sides of one of its comparisons meet.

import { mapLeaves } from "../../../core/values/copy.js";
import { NOWHERE } from "../../arbitraries.js";
import { type Draw, follow, type PlannedStep, withDraws, withValue } from "../../draws.js";
import { type Choice, isLengthRange, type Numeric, type Rng } from "../../rng.js";
import type { ProbedComparison } from "../../source/probes.js";
import { isNumeric } from "../features/classes.js";
import { distanceOf, type Trial } from "../model-runner.js";
import { asPreciseAs, leavesIn, plus } from "../values/leaves.js";
import { longListsOf } from "../values/long-lists.js";

const MAX_ROUNDS = 3;
const MAX_CHOICES = 64;

/** A number among a step's arguments, which can be turned to another value. */
interface Knob<Turned = PlannedStep> {
  value: Numeric;
  turn(to: Numeric): Turned | undefined;
}

/** The trials on the way to one in which the comparison's left side exceeds its right by `wanted`. */
export function solve(
  start: Trial,
  comparison: ProbedComparison,
  wanted: number,
  rng: Rng,
  attempt: (step: PlannedStep) => Trial,
): Trial[] {
  const { left, right } = comparison;
  const first = distanceOf(comparison);
  if (first === undefined) return equalised(start.step, left, right).map(attempt);
  const knobs = knobsOf(start.step, rng);
  const direct = knobs.filter(({ value }) => value === left || value === right);
  const knob = rng.pick(direct.length > 0 ? direct : knobs);
  if (!knob) return [];
  const turnOf = (all: ProbedComparison[]): number =>
    all.filter(({ site }) => site === comparison.site).indexOf(comparison);
  const turn = turnOf(start.path.comparisons);
  const trials: Trial[] = [];
  // The secant method: exact in one or two rounds where the comparison is linear in the argument.
  let [value, distance, slope] = [knob.value, first, knob.value === right ? -1 : 1];
  while (trials.length < MAX_ROUNDS && distance !== wanted) {
    const exact = (wanted - distance) / slope;
    const move = typeof value === "bigint" || Number.isInteger(value) ? Math.round(exact) : exact;
    const step = Number.isFinite(move) && move !== 0 && knob.turn(plus(value, move));
    if (!step) break;
    const trial = attempt(step);
    trials.push(trial);
    const again = trial.path.comparisons.filter(({ site }) => site === comparison.site)[turn];
    const next = again && distanceOf(again);
    // An earlier check of the model may have cut in. The argument may work the other way.
    if ((next === undefined || next === distance) && trials.length === 1) slope = -slope;
    else if (next === undefined || next === distance) break;
    else [value, distance, slope] = [plus(value, move), next, (next - distance) / move];
  }
  return trials;
}

/** With a text that is one side of the comparison changed to the other side. */
function equalised(step: PlannedStep, left: unknown, right: unknown): PlannedStep[] {
  if (typeof left !== "string" || typeof right !== "string") return [];
  return (step.draws ?? []).flatMap((draw, index) => {
    const leaves = leavesIn(draw.value);
    const [from, to] = leaves.includes(left) ? [left, right] : [right, left];
    if (!leaves.includes(from) || draw.recipe?.ids.includes(from)) return [];
    return (
      replacing(
        step,
        index,
        withValue(
          draw,
          mapLeaves(draw.value, (leaf) => (leaf === from ? to : leaf)),
        ),
      ) ?? []
    );
  });
}

function knobsOf(step: PlannedStep, rng: Rng): Knob[] {
  return (step.draws ?? []).flatMap((draw, index) =>
    [...choiceKnobs(draw, rng), ...valueKnobs(draw)].map(
      ({ value, turn }): Knob => ({ value, turn: (to) => replacing(step, index, turn(to)) }),
    ),
  );
}

/** The choices that stand for a number or a length. Those of a text's letters and a fraction's bits are left alone. */
function choiceKnobs(draw: Draw, rng: Rng): Knob<Draw>[] {
  const { recipe, value } = draw;
  if (!recipe) return [];
  const leaves = leavesIn(value);
  const lengths = [value, ...Object.values(typeof value === "object" ? (value ?? {}) : {}), ...leaves].map(
    (part) => Object(part).length,
  );
  const isMeant = (choice: Choice): boolean =>
    recipe.choices.length === 1 || leaves.includes(choice.value) || lengths.includes(choice.value);
  return recipe.choices.slice(0, MAX_CHOICES).flatMap((choice, position) => {
    const turn = (to: Numeric): Draw | undefined => {
      const choices = recipe.choices.with(position, { ...choice, value: to });
      const longList =
        to > choice.max && isLengthRange(choice.min, choice.max)
          ? rng.pick(longListsOf(draw))
          : recipe.longList;
      const turned = follow(draw, { ...recipe, longList, choices }, rng, NOWHERE);
      return Number(turned?.recipe?.choices[position]?.value) === Number(to) ? turned : undefined;
    };
    return Number(choice.max) - Number(choice.min) >= 2 && isMeant(choice)
      ? [{ value: choice.value, turn }]
      : [];
  });
}

/** Fractions, and the numbers of a value that has no recipe. */
function valueKnobs(draw: Draw): Knob<Draw>[] {
  const numbers = leavesIn(draw.value)
    .filter(isNumeric)
    .filter((leaf) => !draw.recipe || (typeof leaf === "number" && !Number.isInteger(leaf)));
  return numbers.map((value) => ({
    value,
    turn: (to) =>
      withValue(
        draw,
        mapLeaves(draw.value, (leaf) => (leaf === value ? asPreciseAs(value, to) : leaf)),
      ),
  }));
}

function replacing(step: PlannedStep, index: number, draw: Draw | undefined): PlannedStep | undefined {
  return draw && withDraws(step, (step.draws as Draw[]).with(index, draw));
}
