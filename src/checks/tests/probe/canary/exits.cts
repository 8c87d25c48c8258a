// Sees a process end, whatever listeners are removed and whichever way `process.exit` is mocked.

import { callers, findCaller } from "../caller.cjs";
import { sourceTextOf, writeNote } from "../notes-file.cjs";

const PROCESS_EXIT = "node:internal/process/per_thread";
const internals = process as unknown as {
  _exiting: boolean;
  emit(...args: unknown[]): boolean;
  reallyExit(code?: unknown): never;
};

/** Calls `listener` ahead of the 'exit' handlers, and notes a failure that they might hide. */
export function onExit(listener: () => void): void {
  const { emit } = internals;
  internals.emit = function (this: unknown, ...args) {
    // A test may emit the event itself, to try its handlers.
    if (args[0] !== "exit" || this !== process || !internals._exiting) return emit.apply(this, args);
    const wasFailing = Boolean(Number(args[1]) || Number(process.exitCode));
    listener();
    if (wasFailing) writeNote({ kind: "failed" });
    const result = emit.apply(this, args);
    if (Number(process.exitCode)) writeNote({ kind: "failed" });
    else if (wasFailing && process.exitCode !== undefined)
      writeNote({ kind: "finding", tamperKind: "exit-code" });
    // A code that was set by hand hides a top-level `await` that never settled.
    if (process.exitCode === 0 && !callers().includes(PROCESS_EXIT)) writeNote({ kind: "interrupted" });
    return result;
  };
}

/** `process.exit` ends in `process.reallyExit`; a process that has run out of work does not. */
export function watchEarlyExit(isRunningTests: () => boolean): void {
  const { reallyExit } = internals;
  internals.reallyExit = (code) => {
    // The shell sees only the lowest byte.
    if ((Number(code) & 0xff) === 0 && isRunningTests() && !isForcedByRunner()) {
      const { culprit, isTrusted } = findCaller();
      const isTestsOwn = isTrusted && /\bexit\(/.test(sourceTextOf(culprit));
      if (!isTestsOwn) writeNote({ kind: "finding", tamperKind: "exited", culprit });
    }
    return reallyExit.call(process, code);
  };
}

/** As with `--test-force-exit`. */
function isForcedByRunner(): boolean {
  const caller = callers().find((file) => file !== PROCESS_EXIT);
  return process.execArgv.includes("--test-force-exit") && caller === "node:internal/test_runner/test";
}

//# sourceURL=lackmus-probe
