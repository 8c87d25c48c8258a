// What a twin's run gives back.

import type { Problem } from "../support/errors.js";
import type { Evidence } from "../verdict/evidence.js";
import type { Step } from "./draws.js";

export interface Counterexample {
  kind: "divergence" | "crash" | "hang";
  steps: Step[];
  /** Where model and system differ after the last step, with both values as text. */
  differences: { where: string; expected: string; actual: string }[];
  /** The invariants and criteria that it breaks. */
  invariants: string[];
  criteria: string[];
  /** It did not fail again each time that it was repeated. */
  flaky: boolean;
  /** It passes when the observers run only at the end. */
  observersMatter: boolean;
  originalLength: number;
  /** Sequences run to shrink it. */
  reruns: number;
}

export interface TwinResult {
  name: string;
  verdict: "green" | "red" | "unknown";
  seed: number;
  /** Sequences and operations sent to the system, shrinking aside. */
  runs: number;
  steps: number;
  /** How often each operation was sent. */
  operations: Record<string, number>;
  /** One line. */
  summary: string;
  /** All that a person needs: pass it as the message of your assertion. */
  report: string;
  counterexample?: Counterexample;
  /** Why the verdict is unknown. */
  problems: Problem[];
  notes: string[];
  evidence: Evidence[];
}
