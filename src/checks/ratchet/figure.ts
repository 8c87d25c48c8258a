// Makes, checks and shows figures.

import { compareFigures, fractionOf } from "../../core/policy/ratchet.js";
import type { Figure } from "../../core/results/ratchet.js";

/** Beyond any double. A larger one would take long to write out. */
const MAX_EXPONENT = 400;

export function shareFigure(part: number, whole: number): Figure {
  return `${part}/${whole}`;
}

export function isShare(figure: Figure): boolean {
  return figure.includes("/");
}

export function isInRange(figure: Figure): boolean {
  if (isShare(figure)) return compareFigures(figure, "100", "lower") >= 0;
  return Number.isFinite(Number(figure)) && Math.abs(Number(figure.split(/e/i)[1] ?? 0)) <= MAX_EXPONENT;
}

/** The nearest double, for those who chart it. */
export function numberOf(figure: Figure): number {
  const [part, whole] = figure.split("/");
  return whole === undefined ? Number(part) : (100 * Number(part)) / Number(whole);
}

/** A share is cut off and not rounded, so only all is 100%. It gets the digits that tell it from `other`. */
export function showFigure(figure: Figure, other: Figure = figure): string {
  if (!isShare(figure)) return figure;
  const differs = compareFigures(figure, other, "higher") !== 0;
  let digits = 2;
  while (differs && digits < 12 && cutOff(figure, digits) === cutOff(other, digits)) digits++;
  return `${cutOff(figure, digits)}%`;
}

function cutOff(figure: Figure, digits: number): string {
  const [numerator, denominator] = fractionOf(figure);
  const text = String((numerator * 10n ** BigInt(digits)) / denominator).padStart(digits + 1, "0");
  return `${text.slice(0, -digits)}.${text.slice(-digits)}`.replace(/\.?0*$/, "");
}
