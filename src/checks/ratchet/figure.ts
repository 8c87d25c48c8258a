// A figure is exact text: a decimal number, or a share such as "45/50", which stands for its percentage.
// Figures are compared as fractions, so nothing is ever rounded.

import type { Direction } from "../../config/ratchet.js";

export type Figure = string;

type Fraction = [numerator: bigint, denominator: bigint];

/** Beyond any double. A larger one would take long to write out. */
const MAX_EXPONENT = 400;

export function shareOf(part: number, whole: number): Figure {
  return `${part}/${whole}`;
}

export function isShare(figure: Figure): boolean {
  return figure.includes("/");
}

export function isInRange(figure: Figure): boolean {
  if (isShare(figure)) return compare(figure, "100", "lower") >= 0;
  return Number.isFinite(Number(figure)) && Math.abs(Number(figure.split(/e/i)[1] ?? 0)) <= MAX_EXPONENT;
}

/** Positive if `figure` with `slack` to its credit is better than `floor`, negative if it is worse, else 0. */
export function compare(figure: Figure, floor: Figure, better: Direction, slack = 0): number {
  const [a, b] = fractionOf(better === "higher" ? figure : floor);
  const [c, d] = fractionOf(better === "higher" ? floor : figure);
  const [e, f] = fractionOf(String(slack));
  const gain = (a * d - c * b) * f + e * b * d;
  return gain > 0n ? 1 : gain < 0n ? -1 : 0;
}

/** The nearest double, for those who chart it. */
export function numberOf(figure: Figure): number {
  const [part, whole] = figure.split("/");
  return whole === undefined ? Number(part) : (100 * Number(part)) / Number(whole);
}

/** A share is cut off and not rounded, so only all is 100%. It gets the digits that tell it from `other`. */
export function show(figure: Figure, other: Figure = figure): string {
  if (!isShare(figure)) return figure;
  const differs = compare(figure, other, "higher") !== 0;
  let digits = 2;
  while (differs && digits < 12 && cutOff(figure, digits) === cutOff(other, digits)) digits++;
  return `${cutOff(figure, digits)}%`;
}

function cutOff(figure: Figure, digits: number): string {
  const [numerator, denominator] = fractionOf(figure);
  const text = String((numerator * 10n ** BigInt(digits)) / denominator).padStart(digits + 1, "0");
  return `${text.slice(0, -digits)}.${text.slice(-digits)}`.replace(/\.?0*$/, "");
}

function fractionOf(figure: Figure): Fraction {
  const [number = "", whole] = figure.split("/");
  if (whole !== undefined) return [100n * BigInt(number), BigInt(whole)];
  const [mantissa = "", exponent = "0"] = number.split(/e/i);
  const [integer, decimals = ""] = mantissa.split(".");
  const digits = BigInt(`${integer}${decimals}`);
  const shift = BigInt(exponent) - BigInt(decimals.length);
  return shift < 0n ? [digits, 10n ** -shift] : [digits * 10n ** shift, 1n];
}
