// Notes false passes and early exits in node:test, from the tree of tests that a process holds when it ends.

import { findCaller } from "./caller.cjs";
import { followEntryFile } from "./entry-file.cjs";
import type { FalsePassReason } from "./notes.js";
import { removeProbeFromEnv, writeEvent } from "./notes-file.cjs";

const { createHook }: typeof import("node:async_hooks") = require("node:async_hooks");

/** Node's own object for a test or a suite. */
interface Test {
  name: string;
  loc?: { file: string };
  reportedType?: string;
  root: Test;
  subtests: Test[];
  endTime: bigint | null;
  passed: boolean;
  skipped: boolean;
  isTodo: boolean;
  expectFailure?: unknown;
  /** Set if `--test-rerun-failures` took its result from an earlier run. */
  passedAttempt?: number;
  filtered?: boolean;
  filteredByName?: boolean;
  filteredByTag?: boolean;
}

const internals = process as unknown as { _exiting: boolean; reallyExit(code?: unknown): never };

/** `file` is absent if all files share this process. */
export function observeNodeTest(file: string | undefined): void {
  let first: Test | undefined;
  const hook = createHook({
    init(_id, type, _trigger, resource) {
      if (type !== "Test") return;
      first ??= resource as Test;
      hook.disable();
    },
  }).enable();
  const cutsFileShort = file === undefined ? undefined : followEntryFile(file);
  removeProbeFromEnv();

  let hasEnded = false;
  const end = (): void => {
    if (hasEnded) return;
    hasEnded = true;
    const tests = first?.root.subtests ?? [];
    const files = new Set([file]);
    writeEvents(tests, [], false, files);
    for (const each of files) if (each) writeEvent({ kind: "observed", file: each });
    const hidesFailure = !Number(process.exitCode) && tests.some(hasFailed);
    if (hidesFailure || tests.some(isUnfinished) || cutsFileShort?.(tests.length > 0))
      writeEvent({ kind: "exited-early", file, culprit: findCaller().culprit });
  };
  // A test may emit the event itself, to try its handlers.
  process.on("exit", () => internals._exiting && end());
  const { reallyExit } = internals;
  internals.reallyExit = (code) => {
    end();
    return reallyExit.call(process, code);
  };
}

function writeEvents(tests: Test[], parents: string[], isInSkipped: boolean, files: Set<unknown>): void {
  for (const test of tests) {
    const [file, path] = [test.loc?.file, [...parents, test.name]];
    files.add(file);
    if (isHiddenByOnly(test)) writeEvent({ kind: "focused" });
    if (test.filtered) continue;
    const reason = isInSkipped ? "in-skipped" : falsePassReasonOf(test);
    if (reason && test.passed) writeEvent({ kind: "false-pass", file, path, reason });
    writeEvents(test.subtests, path, isInSkipped || test.skipped || test.isTodo, files);
  }
}

function falsePassReasonOf(test: Test): FalsePassReason | undefined {
  if (test.skipped || test.isTodo) return undefined;
  if (test.expectFailure) return "expected-failure";
  if (test.passedAttempt !== undefined) return "replayed";
  return test.reportedType === "suite" && test.subtests.length === 0 ? "empty-suite" : undefined;
}

/** Where files share a process, `.only` works without its flag, and the other tests are not even reported. */
function isHiddenByOnly({ filtered, filteredByName, filteredByTag }: Test): boolean {
  return filtered === true && !filteredByName && !filteredByTag && !process.execArgv.includes("--test-only");
}

function isUnfinished({ endTime, filtered }: Test): boolean {
  return endTime === null && !filtered;
}

/** An exit in the last hook comes before the last result has been sent. */
function hasFailed({ passed, isTodo, skipped, filtered }: Test): boolean {
  return !(passed || isTodo || skipped || filtered);
}

//# sourceURL=lackmus-probe
