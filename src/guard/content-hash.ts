// The hash of what a verdict judged: each file in the project's folder that no .gitignore leaves out.

import { isWithin, seenFrom } from "../support/paths.js";
import type { Workspace } from "./base.js";
import { ignoreRulesWithin, list, seenIn } from "./trees/listing.js";
import { type Entries, hashOf } from "./trees/tree.js";

export function contentHashOf({ disk, prefix }: Workspace): string {
  const isIgnored = ignoreRulesWithin(prefix, disk);
  return hashOfProject(disk.entriesOf(seenIn(list(disk, { isIgnored }))), prefix);
}

export function hashOfProject(entries: Entries, prefix: string): string {
  const inProject = [...entries].filter(([path]) => isWithin(prefix, path));
  return hashOf(new Map(inProject.map(([path, entry]) => [seenFrom(prefix, path), entry])));
}
