// What every kind of check is given.

import type { CheckConfigOf } from "../config/schema.js";
import type { UnreachedCode } from "../core/results/twin.js";
import type { Isolation } from "../guard/sandbox-factory.js";
import type { TextFile } from "../support/encoding.js";
import type { LackmusError, Place } from "../support/errors.js";
import type { ReportsLock } from "./reports-lock.js";

export interface CheckContext {
  name: string;
  root: string;
  /** Where the user stands, for commands that are printed to be run from there. */
  cwd: string;
  /** Where a field of this check stands in lackmus.json. */
  placeOf(...path: (string | number)[]): Place | undefined;
  /** Whether the graph has this id. If that is not known, any word in brackets may be a marker. */
  isId?(name: string): boolean;
  /** The reports that ratchets expect of this check. */
  hands?: Handover[];
  /** For a ratchet without `run`: its report. */
  takes?: Handover;
  /** Present if any check of this run has its report at a known place. */
  reportsLock?: ReportsLock;
  /** Whether the tests, or the code that they run, have written this file during the check. */
  isWrittenByTests?(path: string): boolean;
  /** Aborted when the result is no longer wanted. */
  signal?: AbortSignal;
  /** Present under guard. */
  isolation?: Isolation;
  /** For a twin under guard: whether these lines differ from the base. */
  isChanged?(code: UnreachedCode): boolean;
  /** Present when a parity check replays the holdout. */
  heldOut?: HeldOut;
  /** A lean check is run for its statements alone, so its proofs may be broken. */
  statementsOnly?: boolean;
}

/** Carries a report from the checks that a ratchet needs to that ratchet. */
export interface Handover {
  ratchet: CheckConfigOf<"ratchet">;
  /** As the last of them that wrote it has left it, or why none did. */
  report?: TextFile | LackmusError;
}

interface HeldOut {
  /** Where the recordings and the rules lie, in place of `root`. No sandbox shows it. */
  folder: string;
  /** The deltas and `covers` were written for other recordings, so these need not reach them all. */
  borrowsRules: boolean;
}
