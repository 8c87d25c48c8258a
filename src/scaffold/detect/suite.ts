// A set of tests that one command runs.

import { escapePath } from "tinyglobby";
import { shellQuote } from "../../support/text.js";
import type { RunnerAt } from "../runners.js";

export interface Suite extends RunnerAt {
  /** It starts in `folder`. */
  command: string;
  env?: Record<string, string>;
  /** A glob, relative to `folder`, for a runner that chooses its reports' paths. */
  reports?: string;
  hasTests: boolean;
  /** Its command builds nothing that another suite could read. */
  isRunnerAlone?: boolean;
  /** What the user has to do before it runs. */
  advice?: (string | false | undefined)[];
}

/** A path as one word of a check's command, which is no flag and holds no placeholder. */
export function pathWord(path: string): string {
  return shellQuote(path.replace(/^-/, "./-")).replaceAll("{", "{''");
}

/** A glob for what lies beneath a folder of any name. */
export function globIn(folder: string, glob: string): string {
  return folder === "" ? glob : `${escapePath(folder)}/${glob}`;
}

export function checkOf(
  { folder, command, env, reports }: Suite,
  isIndependent: boolean,
): Record<string, unknown> {
  return {
    kind: "tests",
    ...(isIndependent && { needs: [] }),
    run: folder === "" ? command : `cd ${pathWord(folder)} && ${command}`,
    ...(reports && { reports: [globIn(folder, reports)] }),
    ...(env && { env }),
  };
}
