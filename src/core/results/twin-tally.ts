// What a twin's run reached on the system. It is plain data, so that the runs of workers and shards add up.

import type { Place } from "../../support/errors.js";
import type { Condition, UnreachedCode } from "./twin.js";

export interface TwinPart {
  name: string;
  covers: string[];
  declaredAt?: Place;
}

interface Compared extends TwinPart {
  /** Some value was compared behind it. */
  isProven: boolean;
  /** The fields that the system gave and the model never looked at. */
  unchecked: string[];
}

export interface TwinTally {
  operations: (Compared & { sent: number; outcomes: { outcome: string; steps: number }[] })[];
  observers: (Compared & { each?: string; wasRead: boolean })[];
  invariants: (TwinPart & InvariantReads)[];
  /** The criteria that the model can hit, with an operation that did. */
  hits: { id: string; operation?: string }[];
  kindsMade: string[];
  refs: { kind: string; operation: string }[];
  /** The model's `if`s, and which ways they went in steps that were sent. */
  conditions: { text: string; wasTrue: boolean; wasFalse: boolean }[];
  /** Groups of overlapping steps that were explained. */
  groups: number;
  /** Failures that a step met and was judged by, kills among them; steps with an instant; the service's processes. */
  tried: { failures: number; kills: number; instants: number; instances: number };
  /** What was left out, and how to get it. */
  notTried: Partial<Record<Condition, string[]>>;
  live?: LiveTally;
  /** The project's own files that belong to the system. A file may be listed more than once. */
  code?: FileReach[];
}

export interface FileReach {
  file: string;
  /** None of them lies inside another. */
  unreached: UnreachedBlock[];
}

export interface UnreachedBlock extends Pick<UnreachedCode, "line" | "endLine" | "text"> {
  column: number;
  endColumn: number;
}

/** What an invariant has read: a step's answer, an observer's reading, and a reading that was not empty. */
export interface InvariantReads {
  atAnswer: boolean;
  atObservation: boolean;
  atContent: boolean;
}

interface LiveTally {
  /** The masks and deltas, in words, and whether each covered something or happened. */
  /** `isOwn`: it is a delta that names this twin, so no replay asks for it. */
  rules: { text: string; wasMet: boolean; isOwn?: boolean }[];
  /** The operations and observers for which the old system did more than throw. */
  answered: string[];
  /** Those whose model did not predict the old system. */
  mispredicted: string[];
}
