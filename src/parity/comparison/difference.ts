// How an answer differs from the old system's: as data, and as the comparer hands it on.

import type { Json } from "../../support/exact-json.js";
import type { Location } from "../rules/paths.js";
import type { MaskData, Scheme } from "../rules/schema.js";

export type ClockCause =
  | { kind: "stood-still" | "sent-time" | "stopped-following" | "fixed-time" | "frozen" | "no-clock" }
  | { kind: "two-presents" | "other-time" | "other-lifetime"; ms: number };

/** `isGuess`: the kind of the id was taken from a name. */
export type RecordedIdCause =
  | { kind: "empty-id" | "other-url" }
  | { kind: "no-id"; id: string }
  | { kind: "old-id"; carried: string; isGuess: boolean }
  | { kind: "unnamed-id"; idKind: string }
  | { kind: "sent-id"; idKind: string; id: string }
  | { kind: "id-bound" | "id-taken" | "id-mixed-up"; id: string; other: string; isGuess: boolean };

/** `isKnown`: the recording says what the value has to be. `isOfOtherBytes`: what is signed has changed. */
type CredentialCause =
  | { kind: "credential-changed" | "credential-reused"; variable: string }
  | { kind: "credential"; variable: string; isKnown: boolean; isOfOtherBytes?: boolean }
  | { kind: "unverifiable" }
  | { kind: "signature"; scheme: string; key: string; verifiedAs: Scheme | undefined };

export type DifferenceCause =
  | { kind: "value" | "no-timestamp" | "pattern-in-one" }
  | { kind: "type" | "format"; was: string; now: string | undefined }
  | { kind: "line"; line: number; more: number; lines: [old: number, now: number]; inLine: DifferenceCause }
  | ClockCause
  | RecordedIdCause
  | CredentialCause;

interface Details {
  /** Each stands in for the whole value, where a part says more. */
  expected?: Json;
  actual?: Json;
  /** The mask that would allow it. */
  mask?: Omit<MaskData, "route" | "path">;
  /** The new value, if `actual` does not show it since it is a credential. */
  secret?: string;
}

/** What a matcher tells the walk. With `unseen`, a credential's variable, it is not known to be wrong, nor to be right. */
export type LeafMismatch = DifferenceCause & Details & { unseen?: string };

/** The two values say it all. */
export const OTHER_VALUE: LeafMismatch = { kind: "value" };

/** A value that is `undefined` is absent. */
export interface AnswerDifference extends Details {
  location: Location;
  /** The new value, where `actual` may show only a part of it. */
  whole?: Json;
  kind?: DifferenceCause["kind"];
  note?: string;
  fix?: string;
}

/** Counts the recorded leaves: held to their value, only to their form or their use, or to nothing. */
export interface Fields {
  compared: number;
  masked: number;
  ignored: number;
}
