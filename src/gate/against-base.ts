// `lackmus gate` under guard: sets up the base, the cage and the holdout, and takes them down again.

import type { Project } from "../config/project.js";
import { type Base, baseAt, workspaceOf } from "../guard/base.js";
import { type CageOptions, Keeper } from "../guard/cage.js";
import { type Alarm, Guard } from "../guard/guard.js";
import { openHoldout } from "../guard/holdout.js";
import { reported } from "../guard/report.js";
import { indexedFiles } from "../guard/trees/git.js";
import { isLackmusError, LackmusError } from "../support/errors.js";
import { measuredAtBase } from "./base-tests.js";
import type { Gated, GateOptions } from "./gate.js";
import { measureUnderGuard, verdictOn } from "./guarded.js";
import { HoldoutCheck } from "./holdout-check.js";

export interface GuardFlags extends CageOptions {
  base?: string;
  approved?: boolean;
  holdout?: string;
  reveal?: boolean;
}

export async function runGuardedGate(
  options: GuardFlags & GateOptions,
): Promise<Gated & { project: Project }> {
  const { cwd, base: ref, approved } = options;
  const committed = ref === undefined ? undefined : baseAt(cwd, ref);
  const guard = committed && !approved ? guardOn(committed) : Guard.asItIs(workspaceOf(cwd), committed?.id);
  const waived = committed && approved ? changesSince(committed) : undefined;
  const holdout =
    options.holdout === undefined ? undefined : openHoldout(options.holdout, cwd, guard.base, options.reveal);
  const keeper = new Keeper(options, holdout ? [holdout.folder] : []);
  try {
    const found = await measureUnderGuard({
      ...options,
      guard,
      keeper,
      holdout: holdout && new HoldoutCheck(holdout, options),
      baseline: committed && !approved ? measuredAtBase() : undefined,
    });
    const gated = verdictOn(found);
    const changed = waived ?? found.alarms;
    return {
      ...gated,
      guard: { ...gated.guard, ...(waived && { approved: waived.map(reported) }) },
      ...(changed.length > 0 && {
        diffs: (await import("../guard/diffs.js")).diffsOf(changed, committed ?? guard.base),
      }),
      project: guard.project,
    };
  } finally {
    await keeper.close();
  }
}

function guardOn(base: Base): Guard {
  try {
    return new Guard(base, indexedFiles(base.disk.top));
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    const hint =
      " This is the base's version: once a code owner has reviewed the correction, add --approved.";
    throw new LackmusError(error.problems.map((problem) => ({ ...problem, fix: problem.fix + hint })));
  }
}

/** The approved change may be the one that mends the base's config. */
function changesSince(base: Base): Alarm[] {
  try {
    return guardOn(base).scan().alarms;
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    return [];
  }
}
