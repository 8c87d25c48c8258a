// What a twin's run gives back.

import type { Problem } from "../../support/errors.js";
import type { Evidence } from "./evidence.js";

export interface Step {
  operation: string;
  /** Holds the model's ids. */
  args: unknown;
  /** Present where the step overlaps its neighbours of the same group. */
  overlap?: Overlap;
  failure?: InjectedFailure;
  /** Which process of the service gets it, counted from 1. The default is the first. */
  instance?: number;
  /** With `onTime`: its instant, in ms since 1970. It is later than the last step's, unless the two overlap. */
  time?: number;
}

export interface Overlap {
  group: number;
  /** The clients start together, and each sends its steps one after the other. */
  client: number;
  /** Holds the step back a little: by 1, some promise turns; by 2, a turn of the event loop; by 3, a millisecond. */
  lag?: number;
  /** The other clients start when this step is here, and it goes on when they have ended or wait for it. */
  hold?: Point;
}

/** A moment in a step: just before one of its round trips, or after it and before the service has the answer. */
export interface Point {
  side: "before" | "after";
  /** SQL without its values, or a dependency's name, method and path. Without one, all round trips count. */
  statement?: string;
  /** Counted from 1, among the step's round trips with that statement. */
  nth: number;
}

export interface InjectedFailure {
  /** The statement fails or the fake answers 500; the connection is cut; the process is killed. */
  kind: "error" | "cut" | "kill";
  /** A kill without one comes right after the step's answer. */
  at?: Point;
}

export const CONDITIONS = ["overlaps", "failures", "restarts", "instances", "time"] as const;

export type Condition = (typeof CONDITIONS)[number];

/** `tried` counts groups, failures, restarts, processes or instants. The notes say what was left out, and how to get it. */
export type Conditions = Record<Condition, { tried: number; notes: string[] }>;

export interface Counterexample {
  kind: "divergence" | "crash" | "hang";
  steps: Step[];
  /** Of each step that overlaps others: when it was sent and answered, counted in events of its group. */
  timeline?: { step: number; began: number; ended?: number }[];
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

/** A counterexample's steps in words. Answers may hold times, so two runs with one seed can differ here. */
export interface Transcript {
  /** What the model expected, and what the system answered. Either is absent where there was none. */
  steps: { args: string; model?: string; system?: string; conditions?: string }[];
  /** Where the last group had a held step: the round trips of its steps, in their order. */
  roundTrips?: { step: number; statement: string; event?: string }[];
  /** An old system took the model's place in the comparison. */
  isLive: boolean;
  /** Where steps overlapped or met a failure: the case that the model's answers refer to, as a sentence. */
  order?: string;
  /** How the system crashed or hung. */
  detail?: string;
  /** The last that the system printed. */
  output?: string;
  /** How far it was shrunk, whether it is flaky, and what to do about it. */
  remarks?: string[];
}

/** What a run reached, and what it did not. */
export interface Reach {
  /** By operation, the commonest first. */
  outcomes: Record<string, { outcome: string; steps: number }[]>;
  /** Those that the twin names in `covers` or `hit`, and has no evidence for. */
  unreachedCriteria: string[];
  untakenBranches: string[];
  /** By operation and by observer. */
  uncheckedFields: Record<"answers" | "readings", Record<string, string[]>>;
  /** Groups of overlapping steps that some order explained. */
  groups: number;
  /** After a search that ran to its end, where the system is Node code of the project's own. It decides nothing. */
  code?: {
    /** Changed code first, then the longest. */
    unreached: UnreachedCode[];
    /** How many more there are than `unreached` lists. */
    omitted: number;
  };
}

/** A function or a branch of the system that no sequence reached. */
export interface UnreachedCode {
  /** The original file, relative to the project. */
  file: string;
  line: number;
  endLine: number;
  /** The start of those lines, as one line. */
  text: string;
  /** Under `--base`: one of its lines differs from the base. */
  isChanged?: boolean;
}

/** A fault that the litmus test planted. */
export interface PlantedFault {
  kind: "dropped write" | "doubled write" | "altered field" | "stale read";
  /** The operation or observer. */
  target: string;
  field?: string;
  /** It is `waived` if it survived because the model marks the field as free. */
  fate: "caught" | "survived" | "waived";
  /** What to add to the twin, unless the fault was caught. */
  advice?: string;
}

export interface TwinResult {
  name: string;
  /** The twin's file, if a command ran it. */
  file?: string;
  verdict: "green" | "red" | "unknown";
  seed: number;
  /** Sequences and operations sent to the system, shrinking aside. */
  runs: number;
  steps: number;
  /** How often each operation was sent. */
  operations: Record<string, number>;
  /** The names of its invariants. */
  invariants: string[];
  reach: Reach;
  conditions: Conditions;
  /** One line. */
  summary: string;
  /** All that a person needs: pass it as the message of your assertion. */
  report: string;
  counterexample?: Counterexample;
  transcript?: Transcript;
  /** The file that holds the counterexample. */
  savedAs?: string;
  /** Unless it is green: the command or call that repeats the run. */
  repeat?: string;
  /** With `keepGoing`: each distinct failure after the first. */
  further?: { counterexample: Counterexample; transcript?: Transcript; savedAs?: string }[];
  litmus?: PlantedFault[];
  /** Why the verdict is unknown. */
  problems: Problem[];
  notes: string[];
  evidence: Evidence[];
}
