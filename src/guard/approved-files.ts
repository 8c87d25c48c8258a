// The guard against a commit, once a person has approved some of the changes to its protected set.

import { CONFIG_FILE } from "../config/schema.js";
import type { Alarm } from "../core/guard/alarms.js";
import { isLackmusError, LackmusError } from "../support/errors.js";
import { under } from "../support/paths.js";
import type { Approvals } from "./approvals.js";
import type { Base } from "./base.js";
import { Guard, MAX_ROUNDS } from "./guard.js";
import { indexedFiles } from "./trees/git.js";
import { changesBetween, only, overlaid, pathsOf } from "./trees/tree.js";

/** What needs approval follows from the base, as without any. So the flag that a verdict prints is enough. */
export function guardAgainst(base: Base, approvals: Approvals): Guard {
  const indexed = indexedFiles(base.disk.top);
  const isApproved = ({ path }: Alarm): boolean => approvals.has({ kind: "file", name: path });
  let guard = readableGuard(base, indexed, isApproved);
  if (approvals.isEmpty) return guard;
  let scan = guard.scan();
  if (!scan.alarms.some(isApproved)) return guard;

  const approved = [...guard.approved, ...scan.alarms.filter(isApproved)];
  const refused = scan.alarms.filter((alarm) => !isApproved(alarm));
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const tree = overlaid(guard.workingTree(scan), base.tree, pathsOf(refused));
    guard = new Guard(base, indexed, { tree, approved, refused });
    scan = guard.scan();
    if (scan.alarms.length === refused.length) break;
  }
  return guard;
}

/** The approved change may be the one that mends the base's config. */
function readableGuard(base: Base, indexed: string[], isApproved: (alarm: Alarm) => boolean): Guard {
  try {
    return new Guard(base, indexed);
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    const { disk, prefix } = base;
    const path = under(prefix, CONFIG_FILE);
    const now = disk.treeOf(disk.entriesOf([path]));
    const before = only(base.tree.entries, (each) => each === path);
    const [change = { path, change: "changed" as const }] = changesBetween(before, now.entries);
    const alarm: Alarm = { ...change, reason: "config" };
    if (isApproved(alarm))
      return new Guard(base, indexed, {
        tree: overlaid(base.tree, now, [path]),
        approved: [alarm],
        refused: [],
      });
    const hint =
      " This is the base's version: once a code owner has reviewed the correction, add --approved.";
    throw new LackmusError(error.problems.map((problem) => ({ ...problem, fix: problem.fix + hint })));
  }
}
