// What the files behind some alarms have become, for a reviewer to read.

import type { Alarm } from "../core/guard/alarms.js";
import { unlessMistake } from "../support/errors.js";
import { leadsOutside, nameOf } from "../support/paths.js";
import type { Base } from "./base.js";
import type { AlarmDiff } from "./report.js";
import { isIgnoredByGit } from "./trees/git.js";
import { type IsIgnored, ignoreRulesIn, ignoreStatusOf } from "./trees/ignores.js";
import { patchOf } from "./trees/patch.js";
import { textsOf } from "./trees/tree.js";

const MAX_FILES = 50;
const MAX_TIME_MS = 3000;
const MAX_LENGTH = 20_000;
const HOLDS_LOGINS =
  /^\.(npmrc|yarnrc|env|envrc|netrc|pgpass|pypirc)\b|^(bunfig\.toml|nuget\.config)$|\.(env|pem|key)$/i;

/** No verdict rests on these, so a file that cannot be read only lacks its diff. */
export function diffsOf(alarms: Alarm[], { disk, tree }: Base): AlarmDiff[] {
  const isIgnored = ignoreRulesIn(textsOf(tree));
  const deadline = performance.now() + MAX_TIME_MS;
  const diffs: AlarmDiff[] = [];
  for (const { path, change, reason } of alarms) {
    if (diffs.length === MAX_FILES || performance.now() > deadline) break;
    if (change === "touched" || change === "read" || reason === "installed") continue;
    if (unlessMistake(() => mayHoldSecrets(path, isIgnored) || isIgnoredByGit(disk.top, path)) !== false)
      continue;
    const now = disk.treeOf(disk.entriesOf(change === "deleted" ? [] : [path]));
    diffs.push({ file: path, diff: cut(patchOf([{ path, change }], tree, now)) });
  }
  return diffs;
}

/** A report is passed around, so it shows nothing that was kept out of the repository. */
function mayHoldSecrets(path: string, isIgnored: IsIgnored): boolean {
  return leadsOutside(path) || HOLDS_LOGINS.test(nameOf(path)) || ignoreStatusOf(path, isIgnored) !== "seen";
}

function cut(diff: string): string {
  if (diff.length <= MAX_LENGTH) return diff;
  return `${diff.slice(0, MAX_LENGTH)}\n\\ The rest of this diff is left out. Read it in the file.\n`;
}
