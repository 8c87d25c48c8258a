// Says which of the deltas that were applied to an answer came true.

import { typeOf } from "../../support/exact-json.js";
import { groupBy } from "../../support/lists.js";
import type { Applied } from "../rules/deltas.js";
import { isIgnoredAt, type MaskTree } from "../rules/mask-tree.js";
import type { Location } from "../rules/paths.js";
import type { Delta } from "../rules/rules.js";
import type { AnswerDifference } from "./difference.js";
import type { Terms } from "./notes.js";

/** Also adds a note to each difference that lies where a delta applies. */
export function deltasThatHappened(
  applied: Applied[],
  differences: AnswerDifference[],
  tree: MaskTree | undefined,
  { old }: Terms,
): Delta[] {
  const keyOf = (location: Location): string => JSON.stringify(location);
  const byPlace = groupBy(applied, ({ location }) => keyOf(location));
  const [failed, differing] = [
    new Set<Applied>(),
    new Set(differences.map(({ location }) => keyOf(location))),
  ];
  const keysAbove = (location: Location): string[] =>
    [0, ...location].map((_, length) => keyOf(location.slice(0, length)));
  for (const difference of differences) {
    for (const each of keysAbove(difference.location).flatMap((key) => byPlace.get(key) ?? [])) {
      failed.add(each);
      // A value that has the new type, and is wrong, is no matter of the delta.
      if (typeOf(difference.actual ?? null) === each.delta.convertsTo) continue;
      const note = `A delta expects this in place of the ${old} value.`;
      if (!difference.note?.startsWith(note)) difference.note = `${note} ${difference.note ?? ""}`.trim();
    }
  }
  const wasSeen = ({ location }: Applied): boolean =>
    !isIgnoredAt(tree, location) && !keysAbove(location).some((key) => differing.has(key));
  return applied.filter((each) => !failed.has(each) && wasSeen(each)).map(({ delta }) => delta);
}
