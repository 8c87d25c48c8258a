// Reports at a path that lackmus.json names. Any process could write there, so they are read
// as soon as the check that is to write them has ended, and none counts that its tests have written.

import { type CheckConfig, REPORT_PLACEHOLDER } from "../config/schema.js";
import type { CheckOutcome } from "../core/results/check.js";
import { createTempFolder } from "../systems/temp-folder.js";
import type { CheckContext } from "./context.js";
import { watchTestWrites } from "./test-writes.js";

export function readsNamedFiles(check: CheckConfig): boolean {
  if (check.kind === "ratchet") return check.run !== undefined && check.report !== undefined;
  return check.kind === "tests" && check.reports !== undefined;
}

export async function withNamedFiles(
  check: CheckConfig,
  context: CheckContext,
  run: (check: CheckConfig, context: CheckContext) => Promise<CheckOutcome>,
): Promise<CheckOutcome> {
  const { hands = [], reportsLock } = context;
  const env = { ...check.env, ...(await reportsLock?.take(check.timeoutMs, context)) };
  // A folder at {report} is this check's alone, but its tests could add to it.
  const hasFolder = check.kind === "tests" && check.run.includes(`${REPORT_PLACEHOLDER}/`);
  if (hands.length === 0 && !readsNamedFiles(check) && !hasFolder) return run({ ...check, env }, context);
  const temp = createTempFolder(context.isolation?.temp);
  try {
    const writes = watchTestWrites(temp.path, env);
    const watched = { ...context, isWrittenByTests: writes.includes };
    const handOver =
      hands.length > 0 && (await (await import("./ratchet/report.js")).prepareHandovers(watched, temp.path));
    const outcome = await run({ ...check, env: { ...env, ...("run" in check && writes.env) } }, watched);
    if (handOver) handOver();
    return outcome;
  } finally {
    await temp.remove();
  }
}
