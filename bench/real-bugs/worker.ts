// The process in which one contender searches for one bug, so that it can be killed and slows no other.

import { CONTENDERS } from "./contenders.ts";
import type { Job, Result } from "./jobs.ts";
import { passOn, showsBug, twinOver } from "./versions.ts";

const { bug, contender, runs }: Job = JSON.parse(process.argv[2] as string);
const search = await (CONTENDERS[contender] as (typeof CONTENDERS)[string]).load();
for (const { version, budget } of runs) {
  const twin = await twinOver(bug, version);
  const startMs = performance.now();
  const { verdict, steps, counterexample, report } = await search(twin, { ...budget, root: bug.root });
  const ms = performance.now() - startMs;
  const failing = counterexample?.steps.map(({ operation, args }) => ({ operation, args }));
  const isFind = failing !== undefined && version === bug.buggy && (await showsBug(bug, failing));
  const isFalseAlarm = failing !== undefined && (await passOn(bug, version, failing));
  const result: Result = { verdict, isFind, isFalseAlarm, steps, ms, failing, report };
  // The next run may keep the event loop from ever turning again.
  await new Promise((sent) => process.send?.(result, sent));
}
process.exit();
