// What the twin's process and preload.cts say to each other: one JSON message a line.

import { fileURLToPath } from "node:url";
import type { FunctionCounts } from "./script-coverage.js";

/** Holds a `Setup`. */
export const COVERAGE_VARIABLE = "LACKMUS_COVERAGE";

// By way of the package's root, so that this file finds the build also when it runs from its source.
export const COVERAGE_PRELOAD = fileURLToPath(
  new URL("../../../dist/systems/code-coverage/preload.cjs", import.meta.url),
);

export interface Setup {
  /** Where the twin's process listens, on loopback. */
  port: number;
  kind: "service" | "module";
}

export interface CountsRequest {
  /** A regular expression for the paths that are not the system's. */
  skip: string;
  maxChars: number;
  /** The keys of the scripts whose source need not be sent. */
  known: string[];
  /** The process is about to be killed, and must do nothing more. */
  isLast: boolean;
}

/** Null where another tool counts. */
export type CountsReply =
  { key: string; path: string; source?: string; functions: FunctionCounts[] }[] | null;

/** Has each Node that a command starts load the preload, if this environment asks for coverage. */
export function withCoveragePreload(env: Record<string, string>): Record<string, string> {
  if (!env[COVERAGE_VARIABLE]) return env;
  const given = env.NODE_OPTIONS ?? process.env.NODE_OPTIONS ?? "";
  return { ...env, NODE_OPTIONS: `--require ${JSON.stringify(COVERAGE_PRELOAD)} ${given}`.trimEnd() };
}

/** Whether a command may have failed for the preload, as under Node's permission model or in a container. */
export function mayHaveFailedForPreload(env: Record<string, string>, output: string): boolean {
  return (
    !!env[COVERAGE_VARIABLE] &&
    (output.includes(COVERAGE_PRELOAD) || /ERR_ACCESS_DENIED|NODE_OPTIONS/.test(output))
  );
}

export function withoutCoverage({
  [COVERAGE_VARIABLE]: _,
  ...env
}: Record<string, string>): Record<string, string> {
  return env;
}
