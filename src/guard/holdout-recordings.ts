// Says which files of a holdout are recordings, and which parity check replays each.

import { isAbsolute } from "node:path";
import { checksOf, type Project } from "../config/project.js";
import { type CheckConfigOf, RECORDING_FILE_PATTERN } from "../config/schema.js";
import { expand } from "../support/globs.js";
import { leadsOutside, under } from "../support/paths.js";

const HEADING = /^[^\n]*"lackmus"\s*:\s*"recording"/;
const HEADING_BYTES = 4096;

/** Its `files` are the holdout's recordings, one by one. */
export type NamedParityCheck = [name: string, check: CheckConfigOf<"parity">];

/** `secret` is the name at fault, which only the holdout's owner may see. */
export type Refuse = (what: string, fix: string, secret?: string) => Error;

interface Folder {
  path: string;
  contents: Map<string, Buffer>;
  refuse: Refuse;
}

/** The checks of the holdout's own lackmus.json. What one of them names must be in the holdout. */
export function ownReplays(own: Project, folder: Folder): NamedParityCheck[] {
  const filesOf = (entry: string): string[] => {
    const files = namedIn(folder, entry);
    if (files.length > 0) return files;
    throw folder.refuse(
      'has an entry of "files" that matches no recording',
      "Correct its lackmus.json.",
      entry,
    );
  };
  return parityChecksOf(own).map(([name, check]) => [
    name,
    { ...check, files: check.files.flatMap(filesOf) },
  ]);
}

/** A check of the project gets what its `files` name in the holdout. The first also gets all other recordings. */
export function borrowedReplays(project: Project, folder: Folder): NamedParityCheck[] {
  const replays = parityChecksOf(project).map(
    ([name, check]): NamedParityCheck => [
      name,
      { ...check, files: check.files.flatMap((entry) => namedIn(folder, entry)) },
    ],
  );
  const named = new Set(replays.flatMap(([, { files }]) => files));
  const others = [...folder.contents]
    .filter(([file, content]) => !named.has(file) && HEADING.test(content.toString("utf8", 0, HEADING_BYTES)))
    .map(([file]) => file);
  if (others.length > 0 && replays.length === 0) {
    const fix = 'Add a check of the kind "parity" to the project, or give the holdout a lackmus.json.';
    throw folder.refuse("holds a recording, and no check says how to replay it", fix);
  }
  replays[0]?.[1].files.push(...others);
  return replays.filter(([, { files }]) => files.length > 0);
}

function parityChecksOf(project: Project): NamedParityCheck[] {
  return checksOf(project).filter((entry): entry is NamedParityCheck => entry[1].kind === "parity");
}

function namedIn({ path, contents }: Folder, entry: string): string[] {
  if (isAbsolute(entry) || leadsOutside(under(entry))) return [];
  return expand(path, entry, RECORDING_FILE_PATTERN).filter((file) => contents.has(file));
}
