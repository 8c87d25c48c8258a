// When a figure holds its floor. Figures are compared as fractions, so nothing is ever rounded.

import { type Fault, faultsWhere } from "../results/faults.js";
import type { Direction, Figure, Level, Standing } from "../results/ratchet.js";

type Fraction = [numerator: bigint, denominator: bigint];

export function faultsOfRatchet(standing: Standing): Fault[] {
  return faultsWhere({
    "below-floor": standing === "slipped",
    "no-floor": standing === "no-floor" || standing === "other-floor",
  });
}

export function standingOf(
  { measures, better, figure }: Level,
  floor: Level | undefined,
  slack = 0,
): Standing {
  if (!floor) return "no-floor";
  if (floor.measures !== measures || floor.better !== better) return "other-floor";
  const gain = compareFigures(figure, floor.figure, better);
  if (gain >= 0) return gain > 0 ? "improved" : "held";
  return compareFigures(figure, floor.figure, better, slack) >= 0 ? "within-slack" : "slipped";
}

export function raisesFloor(standing: Standing): boolean {
  return standing === "improved" || standing === "no-floor";
}

/** Positive if `figure` with `slack` to its credit is better than `floor`, negative if it is worse, else 0. */
export function compareFigures(figure: Figure, floor: Figure, better: Direction, slack = 0): number {
  const [a, b] = fractionOf(better === "higher" ? figure : floor);
  const [c, d] = fractionOf(better === "higher" ? floor : figure);
  const [e, f] = fractionOf(String(slack));
  const gain = (a * d - c * b) * f + e * b * d;
  return gain > 0n ? 1 : gain < 0n ? -1 : 0;
}

export function fractionOf(figure: Figure): Fraction {
  const [number = "", whole] = figure.split("/");
  if (whole !== undefined) return [100n * BigInt(number), BigInt(whole)];
  const [mantissa = "", exponent = "0"] = number.split(/e/i);
  const [integer, decimals = ""] = mantissa.split(".");
  const digits = BigInt(`${integer}${decimals}`);
  const shift = BigInt(exponent) - BigInt(decimals.length);
  return shift < 0n ? [digits, 10n ** -shift] : [digits * 10n ** shift, 1n];
}
