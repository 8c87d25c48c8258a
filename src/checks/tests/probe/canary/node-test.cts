// The canary in a process that runs a node:test file.

import { beginNotes, writeNote } from "../notes-file.cjs";
import { watchNodeAssert, watchRealm } from "./assertions.cjs";
import { onExit, watchEarlyExit } from "./exits.cjs";
import { aroundRedefinition, finishFile, watch } from "./watch.cjs";

const { AsyncResource }: typeof import("node:async_hooks") = require("node:async_hooks");

/** `file` is absent if all files share this process. */
export function watchNodeTest(file: string | undefined): void {
  const test: typeof import("node:test") = require("node:test");
  const resume = beginNotes(() => file);
  watchNodeAssert();
  watchRealm(globalThis);
  watch(test, "node:test's ", ["test", "it", "describe", "suite"]);
  // Every test's body is called through it.
  watch(AsyncResource.prototype, "AsyncResource.prototype.", ["runInAsyncScope"]);
  allowSpies(Object.getPrototypeOf(test.mock));
  watchEarlyExit(() => true);
  process.on("uncaughtExceptionMonitor", () => writeNote({ kind: "interrupted" }));
  onExit(() => {
    resume();
    finishFile();
  });
}

/** `mock.method` refuses a property that has a getter. */
function allowSpies(tracker: { method(target: object, key: unknown, ...rest: unknown[]): unknown }): void {
  const { method } = tracker;
  tracker.method = function (...args) {
    return aroundRedefinition(args[0], args[1], () => method.apply(this, args));
  };
}

//# sourceURL=lackmus-probe
