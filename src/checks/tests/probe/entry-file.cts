// Tells whether the end of a node:test process has cut its file short, before all its tests were declared.

import { findCaller, frames } from "./caller.cjs";
import { sourceTextOf } from "./notes-file.cjs";

const { subscribe }: typeof import("node:diagnostics_channel") = require("node:diagnostics_channel");

const TEST_FILE = /[._-](test|spec)\.\w+$/;
const DECLARATION = /node:test|(?<![.\w])(test|it|describe|suite)(\.\w+)?\(/;
const LAST_CALL = /^[\w.]*\([^()]*\)([\s;)}]|\/\/.*\n|\/\/.*$)*$/;
/** Node 20 listens with this while an entry module is evaluated. */
const WHILE_EVALUATING = "handleProcessExit";

/** The runner also runs the helpers and fixtures in test/, which may end as they like. */
export function holdsTests(file: string): boolean {
  return declaresTests(file) || /\bassert\b/.test(sourceTextOf(file));
}

function declaresTests(file: string): boolean {
  return TEST_FILE.test(file) || DECLARATION.test(sourceTextOf(file));
}

/** What it gives is called as the process ends. */
export function followEntryFile(file: string): (hasTests: boolean) => boolean {
  const isLoading = followLoading();
  let hasThrown = false;
  process.on("uncaughtExceptionMonitor", () => {
    hasThrown = true;
  });
  return (hasTests) => {
    const stack = frames();
    const { culprit, isTrusted } = findCaller();
    const isOwnExit = isTrusted || culprit === file;
    if (isLoading()) {
      const call = stack.findLast((frame) => frame.file === file);
      if (call && culprit === file && LAST_CALL.test(sourceTextOf(file).slice(call.offset))) return false;
      return isOwnExit ? declaresTests(file) : holdsTests(file);
    }
    if (hasTests) return false;
    // A process that has run out of work has nothing on its stack but Node's own code.
    const wasStopped = hasThrown || stack.some((frame) => frame.file.startsWith("/"));
    return wasStopped && (isOwnExit ? sourceTextOf(file).includes("node:test") : holdsTests(file));
  };
}

function followLoading(): () => boolean {
  let isImporting = false;
  const onEntry = (value: boolean) => (message: unknown) => {
    if (Object(message).parentURL === undefined) isImporting = value;
  };
  subscribe("tracing:module.import:start", onEntry(true));
  subscribe("tracing:module.import:asyncEnd", onEntry(false));
  process.on("newListener", (_, listener) => {
    if (listener.name === WHILE_EVALUATING) isImporting = true;
  });
  process.on("removeListener", (_, listener) => {
    // `process.exit` removes it too, and then no microtask runs any more.
    if (listener.name === WHILE_EVALUATING)
      Promise.resolve().then(() => {
        isImporting = false;
      });
  });
  return () => isImporting || process.mainModule?.loaded === false;
}

//# sourceURL=lackmus-probe
