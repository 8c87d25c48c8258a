// Lets a command see what its twins have found so far, so that a run which is cut short loses none of it.

import type { Drafted } from "../../twin/record.js";

/** The run of one twin file. */
export interface Findings {
  root: string;
  file: string;
  /** Those of the twins that have failed, as far as each was looked into. */
  failures(): Drafted[];
  /** The time limit of its check has ended it. */
  isOutOfTime?: boolean;
}

let listener: ((findings: Findings) => void) | undefined;

/** `listen` gets each run as it begins. */
export function onTwinRun(listen: typeof listener): void {
  listener = listen;
}

export function announceTwinRun(findings: Findings): void {
  listener?.(findings);
}
