// Has V8 count the blocks that run in this process. It decides about a function's counters as it compiles it.

import type { Runtime } from "node:inspector";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";
import { type Inspector, inspector } from "./inspector.js";
import { isInLackmusLoop, pathOf } from "./paths.js";

const FLUSH_FLAGS = ["stress-flush-code", "flush-baseline-code"];
const BRANCHES = "if(1);".repeat(64);
/** Half of what the counters of those branches take. */
const COUNTER_BYTES = 128;

/** Nothing if somebody else counts here: taking the counts resets them, for all. */
export function startCounting(): Inspector | "taken" | undefined {
  const session = inspector();
  if (!session) return undefined;
  if (!session.isCounting) {
    if (isAnybodyCounting()) return "taken";
    forgetCompiledCode(session);
    compileOwnCode(session);
    session.post("Profiler.enable");
    session.isCounting = true;
  }
  // Again for each run, since it undoes all optimization: V8 may not report a call of optimized code.
  session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  return session;
}

/** V8 tells no session of another's coverage. But empty branches compile to nothing, unless they are counted. */
function isAnybodyCounting(): boolean {
  // The comment keeps V8 from reusing what it has compiled before.
  const bytesOf = (body: string): number =>
    new Script(`(function () {${body}}); // ${process.hrtime.bigint()}`).createCachedData().length;
  return bytesOf(BRANCHES) - bytesOf("") > COUNTER_BYTES;
}

/**
 * A function that has run already, as in an earlier test, has no counters. V8 drops old bytecode by itself, and
 * compiles it again on demand; this makes it do so now. It keeps that of async and optimized functions.
 */
function forgetCompiledCode(session: Inspector): void {
  const prototypeObjectId = session.post<Runtime.EvaluateReturnType>("Runtime.evaluate", {
    expression: "({})",
  })?.result.objectId;
  for (const flag of FLUSH_FLAGS) setFlagsFromString(`--${flag}`);
  // It finds nothing, but collects garbage first.
  session.post("Runtime.queryObjects", { prototypeObjectId });
  for (const flag of FLUSH_FLAGS) setFlagsFromString(`--no-${flag}`);
}

/** With counters, Lackmus would run at about half its speed. */
function compileOwnCode(session: Inspector): void {
  for (const { scriptId, url } of session.scripts.values())
    if (isInLackmusLoop(pathOf(url) ?? ""))
      session.post("Debugger.getPossibleBreakpoints", { start: { scriptId, lineNumber: 0 } });
  // That has also prepared the functions for debugging, which is slow. No counter exists yet that this could lose.
  session.post("Debugger.disable");
  session.enableDebugger();
}
