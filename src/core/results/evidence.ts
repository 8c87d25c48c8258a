// A piece of evidence: what ran, which criteria it covers, and how it ended.

import type { Place } from "../../support/errors.js";
import type { Verdict } from "./verdict.js";

type Outcome = "passed" | "failed" | "skipped" | "unreached";

/** What a report calls a test. */
export interface ReportedName {
  name: string;
  /** Its class name and the suites around it. */
  suites: string[];
  className?: string;
  /** The method's name, where the report gives it beside a display name. */
  method?: string;
  /** What may name its file, the likeliest first. */
  files?: string[];
}

export interface Evidence {
  source: "test" | "twin" | "parity" | "proof";
  name: string;
  /** A test's file, relative to the project, if the report tells. */
  file?: string;
  /** Of a test that failed, if the report tells. */
  line?: number;
  /** Where a reader finds it: a marked test, a twin's part, a recorded exchange or a theorem. It decides nothing. */
  declaredAt?: Place;
  /** Of a test: all that leads to its declaration. */
  reported?: ReportedName;
  outcome: Outcome;
  /** Ids that it says it covers. One that the graph lacks is Orphaned. */
  claims: string[];
  /** Words that count as claims only if the graph has such an id. */
  mentions: string[];
  /** Why it failed, or why it does not count as having run. */
  message?: string;
  /** Of a test that failed: all that the report says, where that is more than the message. */
  detail?: string;
  /** Where a marked test is declared, if it is empty or calls no code. */
  emptyAt?: { file: string; line: number };
  /** The markers in source files that some of those ids come from. */
  markers?: TiedMarker[];
  /** Where tags or such markers add ids: those that the names of the test and its suites give by themselves. */
  named?: string[];
  /** Under guard: the base's test that this one succeeds, by whatever name. A new test has none. */
  before?: Predecessor;
}

export interface CheckedEvidence extends Evidence {
  /** The name of the check that it came from. */
  check: string;
}

/** A test as it ran at the base. */
export interface Predecessor extends Pick<Evidence, "name" | "outcome" | "claims" | "mentions"> {
  /** What was edited since. `around` is the rest of its file, a helper, a fixture or a snapshot. */
  edit: "none" | "around" | "body";
}

interface PlacedMarker {
  id: string;
  file: string;
  line: number;
}

/** A trait is a claim. A comment may be left over, so it is only a mention. */
export interface TiedMarker extends PlacedMarker {
  isTrait: boolean;
}

export interface UntiedMarker extends PlacedMarker {
  reason: string;
  /** A case that may be its test was skipped. */
  isSkipped?: true;
}

/** `spellings` are an id and its other names. */
export function covers({ claims, mentions }: Evidence, spellings: string[]): boolean {
  return spellings.some((name) => claims.includes(name) || mentions.includes(name));
}

/** Of a whole twin or replay. */
export function outcomeFor(verdict: Verdict): Outcome {
  if (verdict === "green") return "passed";
  return verdict === "red" ? "failed" : "unreached";
}
