// What a comparison finds. It holds no words: each caller puts a difference into its own.

import type { Path } from "../values/markers.js";

export interface Difference<Cause> {
  path: Path;
  expected: unknown;
  actual: unknown;
  /** What a matcher says about it. */
  cause?: Cause;
  /** Present where the two may be equal: it names what could not be seen. */
  unseen?: string;
  /** Present for an item of two lists whose lengths differ. */
  lengths?: [expected: number, actual: number];
}

/** A part of the actual value that was accepted without being compared. */
export interface Unchecked {
  path: Path;
  actual: unknown;
  /** It, and its key if no expected value named that, with the model's ids. */
  seen: unknown[];
  /** A test has accepted it, so it is only unknown where ids stand in it. */
  isTested?: boolean;
}
