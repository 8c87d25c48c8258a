// What the probe, inside the runner's processes, tells the check: one line of JSON per note.

export interface ProbeSettings {
  notesFile: string;
  report: string;
  root: string;
  /** Under guard, the canary runs too. */
  isGuarded: boolean;
  /** A file that lists the test code which may be trusted. Without one, all of it is. */
  oldTestCode?: string;
  /** By variable, our part of it. */
  env: Record<string, string>;
}

/** Why a test that the report may show as passed is no evidence. */
export type FalsePassReason = "expected-failure" | "retried" | "in-skipped" | "empty-suite" | "replayed";

export interface FalsePass {
  kind: "false-pass";
  file?: string;
  /** The names that lead to the test, its own last. */
  path: string[];
  reason: FalsePassReason;
}

export interface EarlyExit {
  kind: "exited-early";
  file?: string;
  /** The file whose code did it, if the stack tells. */
  culprit?: string;
}

/** What a runner knows, and its report may not show. A file is `observed` once all its events are noted. */
export type RunnerEvent = FalsePass | EarlyExit | { kind: "focused" } | { kind: "observed"; file: string };

export type TamperKind = "neutered" | "replaced" | "exited" | "exit-code" | "erased" | "report";

export interface TamperNote {
  kind: "finding";
  tamperKind: TamperKind;
  /** The function or the test that it concerns. */
  subject?: string;
  /** The file whose code did it, if the stack tells. */
  culprit?: string;
}

export type CanaryEvent =
  | TamperNote
  | { kind: "start" | "failed" }
  /** The test file may not have loaded to its end. */
  | { kind: "interrupted" }
  /** `canary` says whether it failed as it must. A runner has none. */
  | { kind: "end"; canary?: boolean }
  | { kind: "report-digest"; digest: string };

/** From the canary. `id` is one runner, or one process that runs a test file. `file` is that test file. */
export type CanaryNote = CanaryEvent & { id: string; file?: string };
