// What a ratchet measured, and how that stands to its floor.

/** Exact text: a decimal number, or a share such as "45/50", which stands for its percentage. */
export type Figure = string;

export type Direction = "higher" | "lower";

/** A figure with what it measures. */
export interface Level {
  /** A metric, or a JSONPath. */
  measures: string;
  better: Direction;
  figure: Figure;
}

/** `within-slack` has missed the floor by no more than the check allows. `other-floor` measures something else. */
export type Standing = "improved" | "held" | "within-slack" | "slipped" | "no-floor" | "other-floor";

export interface RatchetResult extends Level {
  /** The nearest double, for those who chart it. */
  value: number;
  /** The figure in words, such as "45 of 50 lines covered". */
  detail: string;
  /** What the tool was told to leave out, if its report says so. */
  ignored?: number;
  floor: Figure | null;
  standing: Standing;
}
