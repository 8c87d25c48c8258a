// What the files behind some alarms have become, for a reviewer to read.

import { foldersAbove, leadsOutside, nameOf } from "../support/paths.js";
import type { Base } from "./base.js";
import type { Alarm } from "./guard.js";
import type { AlarmDiff } from "./report.js";
import { ignoreRulesIn } from "./trees/ignores.js";
import { patchOf } from "./trees/patch.js";
import { textsOf } from "./trees/tree.js";

const MAX_FILES = 50;
const MAX_LENGTH = 20_000;
const HOLDS_LOGINS = /^\.(npmrc|yarnrc|env)\b/;

/** A report is passed around, so it shows no file that may be a secret: none that git ignores, and none of a holdout. */
export function diffsOf(alarms: Alarm[], { disk, tree }: Base): AlarmDiff[] {
  const isIgnored = ignoreRulesIn(textsOf(tree));
  const maySecret = (path: string): boolean =>
    leadsOutside(path) ||
    HOLDS_LOGINS.test(nameOf(path)) ||
    isIgnored(path, false) ||
    foldersAbove(path).some((folder) => folder !== "" && isIgnored(folder, true));
  return alarms
    .flatMap(({ path, change, reason }) =>
      change === "touched" || change === "read" || reason === "installed" || maySecret(path)
        ? []
        : [{ path, change }],
    )
    .slice(0, MAX_FILES)
    .map(({ path, change }) => {
      const now = disk.treeOf(disk.entriesOf(change === "deleted" ? [] : [path]));
      return { file: path, diff: cut(patchOf([{ path, change }], tree, now)) };
    });
}

function cut(diff: string): string {
  if (diff.length <= MAX_LENGTH) return diff;
  return `${diff.slice(0, MAX_LENGTH)}\n\\ The rest of this diff is left out. Read it in the file.\n`;
}
