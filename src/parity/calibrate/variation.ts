// Holds two answers of one system, from the same state, against each other.

import { shorten } from "../../support/text.js";
import { OPENING } from "../recording/placeholders.js";
import type { MaskKind } from "./mask-cases.js";

const MAX_SHOWN_LENGTH = 60;
/** How a reason shows the order of an array as it was recorded. */
const AS_RECORDED = "as recorded";

/** A finding that a mask might cover. It is plain data, since it is kept until the next run. */
export interface Candidate {
  as: MaskKind;
  target: string;
  /** Candidates of one name are explained together. */
  name: string;
  paths: string[];
  recorded: string;
  value: string;
}

/** One answer's candidates, by their findings' keys. */
export interface Sample {
  candidates: Record<string, Candidate>;
  unclear: string[];
}

export const EMPTY_SAMPLE: Sample = { candidates: {}, unclear: [] };

export function shown(value: string): string {
  return shorten(value, MAX_SHOWN_LENGTH);
}

/** The reason, if the other answer had something else in the candidate's place. */
export function variationOf(
  key: string,
  { as, paths, recorded, value }: Candidate,
  other: Sample,
): string | undefined {
  const isClear = !paths.some((path) => other.unclear.includes(path));
  const second =
    other.candidates[key]?.value ?? (isClear ? (as === "unordered" ? AS_RECORDED : recorded) : value);
  if (second === value) return undefined;
  if (recorded.includes(OPENING)) return "It varies: two credentials came from the same state.";
  if (as === "unordered")
    return `The order varies: the elements came at ${shown(value)}, and another time ${second === AS_RECORDED ? "" : "at "}${shown(second)}.`;
  if (as !== "timestamp" && sharesWrongWord(recorded, value, second)) return undefined;
  return `It varies: ${shown(recorded)} was recorded, and ${shown(value)} and ${shown(second)} came from the same state.`;
}

/** As "silver-8f3a" and "silver-c210" do, where "gold-77b1" was recorded. */
function sharesWrongWord(recorded: string, ...answers: string[]): boolean {
  const word = /\s/.test(recorded) ? /[\p{L}\d]+/gu : /(?<![\p{L}\d])\p{L}{2,}(?![\p{L}\d])/gu;
  const [old, first, second] = [recorded, ...answers].map((text) => new Set(text.match(word)));
  return [...(first ?? [])].some((each) => second?.has(each) && !old?.has(each));
}
