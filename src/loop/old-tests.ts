// Runs the tests that were written at the start as they were then, on the code as it is now.

import { checksOf } from "../config/project.js";
import type { Baseline } from "../gate/baseline.js";
import { guardCheck, type Measurement } from "../gate/guarded.js";
import { testsWithNeeds } from "../gate/in-turn.js";
import { currentCode, inCopy } from "../gate/site.js";
import { isSame } from "../guard/trees/tree.js";
import { count, oneLine } from "../support/text.js";
import type { CheckResult } from "../verdict/evidence.js";
import { isSkeleton, testTextsIn } from "./held-tests.js";

/** A file with skeletons may have been edited so that its other tests cannot fail. Its old version says. */
export async function runOldTests(
  { grounds, entries }: Measurement,
  baseline: Baseline,
): Promise<CheckResult[]> {
  const { guard } = grounds;
  const { tree } = guard.base;
  const paths = [...guard.openTests].filter((path) => !isSame(tree.entries.get(path), entries.get(path)));
  if (paths.length === 0) return [];
  const texts = [...testTextsIn(tree, (path) => paths.includes(path)).values()];
  const locked = [...paths, ...grounds.scan.guarded.keys()];
  const site = inCopy(grounds, [currentCode(grounds), { tree, paths }], { locked, withBuild: true });
  const results: CheckResult[] = [];
  for (const result of await testsWithNeeds(site, checksOf(guard.project))) {
    const { name, evidence, facts, durationMs } = await baseline.appliedTo(result, grounds);
    const failed = evidence.filter((item) => item.outcome === "failed" && !isSkeleton(item, texts));
    if (failed.length === 0 && evidence.length > 0 && !facts?.lost && site.alarms().length === 0) continue;
    const output = failed.map((item) => `failed: ${oneLine(`${item.name}: ${item.message}`)}`).join("\n");
    const summary = `the tests in ${paths.join(", ")} do not pass as they were written at the start (${count(failed.length, "failure")})`;
    results.push(
      guardCheck("red", summary, { name: `${name}, as at the start`, evidence: failed, output, durationMs }),
    );
  }
  site.remove();
  return results;
}
