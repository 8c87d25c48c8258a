// The hash of what a verdict judged: each file in the project's folder that no .gitignore leaves out.

import { isWithin, seenFrom } from "../support/paths.js";
import type { Workspace } from "./base.js";
import { ignoreRulesWithin, list, seenIn } from "./trees/listing.js";
import { type Entries, hashOfEntries } from "./trees/tree.js";

export function contentHashOf(workspace: Workspace): string {
  return hashOfProject(projectEntriesOf(workspace), workspace.prefix);
}

export function projectEntriesOf({ disk, prefix }: Workspace): Entries {
  return disk.entriesOf(seenIn(list(disk, { isIgnored: ignoreRulesWithin(prefix, disk) })));
}

export function hashOfProject(entries: Entries, prefix: string): string {
  const inProject = [...entries].filter(([path]) => isWithin(prefix, path));
  return hashOfEntries(new Map(inProject.map(([path, entry]) => [seenFrom(prefix, path), entry])));
}
