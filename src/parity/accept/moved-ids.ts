// Finds the id of a thing just made, where the new system gives it in another place: wrapped, unwrapped or renamed.

import { asNumber, type Json, typeOf } from "../../support/exact-json.js";
import { isNewId } from "../calibrate/recorded-values.js";
import type { AnswerDifference } from "../comparison/difference.js";
import { isIdName } from "../comparison/ids/kinds.js";
import { canBeId } from "../comparison/ids/recorded-ids.js";
import type { Played } from "../replay/played.js";
import { isDocumentKey } from "../rules/document-keys.js";
import { subtreeAt } from "../rules/mask-tree.js";
import { fieldAt, isWithin, type Leaf, type Location, leavesUnder, valueAt } from "../rules/paths.js";

export interface MovedId {
  from: Location;
  to: Location;
  old: string;
  now: string;
}

export function movedIdsIn({ turn, context, comparison }: Played, chosen: AnswerDifference[]): MovedId[] {
  const onlyIn = (side: "expected" | "whole", other: Json = null): Leaf[] =>
    chosen
      .filter(({ location }) => location[0] === "body" && !location.some(isDocumentKey))
      .flatMap((difference) => leavesUnder(difference[side], difference.location))
      .filter(([at, value]) => canBeId(value) && valueAt(other, at) === undefined);
  const gone = onlyIn("expected", context.actual).filter(
    ([at]) => subtreeAt(comparison.ruled?.tree, at)?.mask?.data.as === "id" || isNewId(at, turn, context),
  );
  const added = gone.length > 0 ? onlyIn("whole", context.recorded) : [];
  return gone.flatMap(([from, old]) => {
    const isKnown = context.ids.idFor(String(old), () => context.carrier.kindsAt(from)) !== undefined;
    const [to, now] = (isKnown ? undefined : partnerOf(from, added, gone.length === 1)) ?? [];
    // A delta holds the recorded id in the new one's type.
    const canHold = typeOf(now ?? null) === "string" || asNumber(String(old)) !== undefined;
    return to && canHold ? { from, to, old: String(old), now: String(now) } : [];
  });
}

/** The outermost whose path ends alike, or else that is named as an id. Nothing if two are as likely. */
function partnerOf(from: Location, added: Leaf[], mayBeRenamed: boolean): Leaf | undefined {
  const backwards = (location: Location): Location => location.slice(1).reverse();
  const alike = added.filter(
    ([to]) => isWithin(backwards(to), backwards(from)) || isWithin(backwards(from), backwards(to)),
  );
  const named = mayBeRenamed ? added.filter(([to]) => isIdName(fieldAt(to))) : [];
  const [first, second] = (alike.length > 0 ? alike : named).sort(([a], [b]) => a.length - b.length);
  return first?.[0].length === second?.[0].length ? undefined : first;
}

/** No mask applies to a delta's own field. So where the id is one, the differences around it become one of its object. */
export function withOwnersWhole(
  { context, comparison }: Played,
  chosen: AnswerDifference[],
  moved: MovedId[],
): AnswerDifference[] {
  return moved.reduce((differences, { to }) => {
    const location = to.slice(0, -1);
    const isInside = (difference: AnswerDifference): boolean => isWithin(difference.location, location);
    const isOwnField = differences.some((each) => isWithin(each.location, to));
    if (!isOwnField || !comparison.differences.filter(isInside).every((each) => chosen.includes(each)))
      return differences;
    const [expected, whole] = [context.recorded, context.actual].map((side) =>
      valueAt(side ?? null, location),
    );
    return [...differences.filter((each) => !isInside(each)), { location, expected, actual: whole, whole }];
  }, chosen);
}
