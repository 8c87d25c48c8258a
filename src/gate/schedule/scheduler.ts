// Runs checks side by side: each after what it needs, the cheap ones first.

import { statSync } from "node:fs";
import type { CheckContext } from "../../checks/context.js";
import { type NamedCheck, withNeeds } from "../../config/needs.js";
import type { CheckConfig } from "../../config/schema.js";
import { createTempFolder } from "../../systems/temp-folder.js";
import type { CheckResult } from "../../verdict/evidence.js";
import { leftOut, unmet } from "./not-run.js";

export type Turn = Pick<CheckContext, "signal" | "needsBeganMs">;

export interface Schedule {
  checks: NamedCheck[];
  only?: string[];
  run(name: string, check: CheckConfig, turn: Turn): Promise<CheckResult>;
}

export async function runScheduled({ checks, only, run }: Schedule): Promise<CheckResult[]> {
  const results = new Map<string, CheckResult>();
  const began = new Map<string, number>();
  for (const [name, check] of withNeeds(checks, only)) {
    const needs = check.needs ?? [];
    const failed = needs.flatMap((need) => results.get(need) ?? []).filter((r) => r.verdict !== "green");
    const folder = createTempFolder();
    began.set(name, statSync(folder.path).mtimeMs);
    await folder.remove();
    const needsBeganMs =
      needs.length > 0 ? Math.min(...needs.map((need) => began.get(need) ?? 0)) : undefined;
    results.set(
      name,
      failed.length > 0 ? unmet([name, check], failed) : await run(name, check, { needsBeganMs }),
    );
  }
  return checks.map((entry) => results.get(entry[0]) ?? leftOut(entry));
}
