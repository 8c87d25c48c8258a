// What a replay found. It is plain data, and is the `--json` output as it stands.

import type { Verdict } from "../../core/results/evidence.js";
import type { Place, Problem } from "../../support/errors.js";
import type { Fields } from "../comparison/walk.js";
import type { DeltaData, MaskData } from "../rules/schema.js";

export interface RecordedAt extends Place {
  line: number;
  /** The method and the URL, as recorded. */
  request: string;
}

/** `expected` and `actual` are JSON as text, shortened, or "(absent)". */
export interface Example extends RecordedAt {
  /** With its indexes. */
  at: string;
  expected: string;
  actual: string;
  note?: string;
}

/** The differences at one path of one route. */
export interface Group {
  route: string;
  path: string;
  /** Of exchanges. */
  count: number;
  example: Example;
  /** The few requests that still show it. */
  shrunk?: RecordedAt[];
}

export interface RouteCount {
  route: string;
  exchanges: number;
  differing: number;
  /** Of fields. */
  compared: number;
}

export interface ReplayResult {
  verdict: Verdict;
  summary: string;
  exchanges: number;
  differing: number;
  /** `share` is that of the compared ones, from 0 to 1. */
  fields: Fields & { share: number };
  differences: Group[];
  routes: RouteCount[];
  /** The rules in force. `was` and `now` are JSON as text, shortened. */
  masks: (Pick<MaskData, "route" | "path" | "as" | "pattern" | "reason"> & { used: boolean })[];
  deltas: (Pick<DeltaData, "route" | "path" | "sometimes" | "reason"> & {
    was: string;
    now: string;
    used: boolean;
  })[];
  unusedMasks: (Place & Pick<MaskData, "route" | "path" | "as">)[];
  /** Deltas that did not happen. */
  staleDeltas: (Place & Pick<DeltaData, "route" | "path" | "reason">)[];
  problems: Problem[];
  notes: string[];
}
