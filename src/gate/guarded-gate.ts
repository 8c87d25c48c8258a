// `lackmus gate` under guard: sets up the base, the sandbox and the holdout, and takes them down again.

import type { Project } from "../config/project.js";
import { Approvals } from "../guard/approvals.js";
import { guardAgainst } from "../guard/approved-files.js";
import { baseAt, workspaceOf } from "../guard/base.js";
import { Guard } from "../guard/guard.js";
import { openHoldout } from "../guard/holdout.js";
import { SandboxFactory, type SandboxOptions } from "../guard/sandbox-factory.js";
import { measuredAtBase } from "./base-tests/at-base.js";
import type { GateOptions, GateResult } from "./gate.js";
import { measureUnderGuard } from "./guarded-run.js";
import { verdictOn } from "./guarded-verdict.js";
import { HoldoutCheck } from "./holdout-check.js";
import { checkApprovedNames } from "./unused-approvals.js";

export interface GuardFlags extends SandboxOptions {
  base?: string;
  approved?: boolean;
  approve?: string[];
  /** Every criterion's tests must notice sabotage, and not only those that changed since the base. */
  litmus?: boolean;
  holdout?: string;
  reveal?: boolean;
}

export async function runGuardedGate(
  options: GuardFlags & GateOptions,
): Promise<GateResult & { project: Project }> {
  const { cwd, base: ref } = options;
  const approval = { protectedSet: options.approved, names: options.approve };
  const committed = ref === undefined ? undefined : baseAt(cwd, ref);
  const guard = committed ? guardAgainst(committed, new Approvals(approval)) : Guard.asItIs(workspaceOf(cwd));
  const holdout =
    options.holdout === undefined ? undefined : openHoldout(options.holdout, cwd, guard.base, options.reveal);
  const sandboxes = new SandboxFactory(options, holdout ? [holdout.folder] : []);
  try {
    const found = await measureUnderGuard({
      ...options,
      guard,
      sandboxes,
      approval,
      holdout: holdout && new HoldoutCheck(holdout, options),
      baseline: committed ? measuredAtBase() : undefined,
      sabotage:
        committed || options.litmus
          ? { base: committed?.tree, doubtsOld: () => !!options.litmus }
          : undefined,
    });
    const gated = verdictOn(found);
    gated.guard.notes.push(...checkApprovedNames(found, gated.judgement));
    const changed = [...found.alarms, ...guard.approved];
    return {
      ...gated,
      ...(changed.length > 0 && {
        diffs: (await import("../guard/diffs.js")).diffsOf(changed, guard.base),
      }),
      project: guard.project,
    };
  } finally {
    await sandboxes.close();
  }
}
