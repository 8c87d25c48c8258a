// What a replay found. It is plain data, and is the `--json` output as it stands.

import type { Place, Problem } from "../../support/errors.js";
import type { Verdict } from "./verdict.js";

export interface RecordedAt extends Place {
  line: number;
  /** The method and the URL, as recorded, and the operation if it has one. */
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

/** The differences at one path of one route; or one change in pages or lines, on any route. */
export interface Group {
  /** That of the example. */
  route: string;
  /** All of them, if there are several. */
  routes?: string[];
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

interface RuleInForce {
  route?: string;
  path: string;
  reason?: string;
  used: boolean;
}

export interface ReplayResult {
  verdict: Verdict;
  summary: string;
  /** Every exchange was played. */
  finished: boolean;
  exchanges: number;
  differing: number;
  /** The routes that the recordings or the replay leave out, and how many exchanges the replay did. */
  excluded?: { routes: string[]; exchanges: number };
  /** `share` is that of the compared ones, from 0 to 1. */
  fields: { compared: number; masked: number; ignored: number; share: number };
  differences: Group[];
  routes: RouteCount[];
  /** The rules in force. `was` and `now` are JSON as text, shortened. */
  masks: (RuleInForce & { as: string; pattern?: string })[];
  deltas: (RuleInForce & { pattern?: string; sometimes?: boolean; was: string; now: string })[];
  unusedMasks: (Place & { route?: string; path: string; as: string })[];
  /** Deltas that did not happen. */
  staleDeltas: (Place & { route?: string; path: string; reason: string })[];
  problems: Problem[];
  notes: string[];
}

/** What the exchanges on a route came to, where that route is evidence for criteria. */
export interface RouteReach {
  route: string;
  exchanges: number;
  /** Of fields. */
  compared: number;
  /** The path of the first difference. */
  differsAt?: string;
  /** The first exchange that differs, or else the first. */
  place?: Place;
}
