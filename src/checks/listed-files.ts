// Finds the files that a check's "files" name.

import { LackmusError, type Place, type Problem } from "../support/errors.js";
import { expand } from "../support/globs.js";
import { unique } from "../support/lists.js";
import { nearMiss } from "../support/near-miss.js";
import { quote } from "../support/text.js";

interface FileKind {
  /** What an entry that names a folder stands for. */
  inFolder: string;
  noun: string;
  fix: string;
}

/** Relative to `root`. An entry that matches nothing is an error: an oracle that is not found must not be missed. */
export function listedFiles(
  root: string,
  entries: string[],
  { inFolder, noun, fix }: FileKind,
  placeOf: (index: number) => Place | undefined,
): string[] {
  const matches = entries.map((entry) => expand(root, entry, inFolder));
  const problems = entries.flatMap((entry, index): Problem[] =>
    matches[index]?.length
      ? []
      : [
          {
            ...placeOf(index),
            message: `${quote(entry)} matches no ${noun}.`,
            fix: nearMiss(root, entry) || fix,
          },
        ],
  );
  if (problems.length > 0) throw new LackmusError(problems);
  return unique(matches.flat());
}
