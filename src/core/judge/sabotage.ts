// What the judge is told of tests that pass, and notice no sabotage.

import type { Evidence } from "../results/evidence.js";

export interface Sabotage {
  function: string;
  /** Relative to the project. */
  file: string;
  line: number;
  /** Such as `value` or `effect`. */
  kind: string;
}

/** Why the tests of a criterion are no evidence. */
export interface Unproven {
  reason: string;
  next: string;
  sabotage: {
    tests: Pick<Evidence, "name" | "file" | "line">[];
    unnoticed: Sabotage[];
    /** Lackmus could not put the tests to the proof, so a better test would not help. */
    isOurLimit: boolean;
    /** They run a function, or name a changed one. A test that only looks at files does neither. */
    concernsCode: boolean;
  };
}
