// Which writes may bear on an answer, to judge by the things and the paths that the two name.

import { kindNamed } from "../comparison/ids/kinds.js";
import { isOwnId, nounOf } from "../comparison/ids/operation-kinds.js";
import type { Turn } from "../recording/reader.js";
import { fieldAt } from "../rules/paths.js";
import { type Call, looksChosen } from "../rules/routes.js";
import { type IdIndex, sentLeaves } from "./id-index.js";
import { type Mention, mentionsIn, mentionsInUrl } from "./mentions.js";

const COMMON_SEGMENT = /^(api|v\d+|)$/;

/** What one difference says about its cause. */
export interface Hint {
  field: string;
  /** The recorded one, if it is a leaf. */
  value: string | undefined;
  change: "added" | "type" | "value";
  /** The things in the old and the new value, and those that hold it. */
  about: Mention[];
  /** The things that those refer to. */
  near: Mention[];
}

function nounsOf({ segments, operation }: Call): string[] {
  const fields = operation?.invocations.flatMap(({ document, subject }) => document?.rootFields ?? subject);
  if (fields) return fields.flatMap((field) => nounOf(field) ?? []).map(kindNamed);
  return segments.filter((each) => !COMMON_SEGMENT.test(each) && !looksChosen(each)).map(kindNamed);
}

/** `shown` are the things at the places that differ. */
export function relationTo(
  failing: Turn,
  shown: number[],
  hints: Hint[],
  idIndex: IdIndex,
): { bearsOn(write: Turn): boolean; isSummary: boolean } {
  const addressed = (turn: Turn): number[] => {
    const context = idIndex.contextOf(turn);
    if (!context.call.operation) return idIndex.thingsOf(mentionsInUrl(turn.request.url, context.carrier));
    const ids = sentLeaves(turn).filter(([at]) => isOwnId(fieldAt(at)) || fieldAt(at) === "params");
    return idIndex.thingsOf(mentionsIn(ids, context));
  };
  const above = (things: Iterable<number>): number[] =>
    idIndex.giversOf([...things]).flatMap((giver) => idIndex.usesOf(giver));
  const context = idIndex.contextOf(failing);
  const own = new Set([...addressed(failing), ...shown]);
  const parents = new Set([
    ...above(own),
    ...idIndex.thingsOf([...mentionsIn(sentLeaves(failing), context), ...hints.flatMap(({ near }) => near)]),
  ]);
  const ancestors = new Set(parents);
  for (const thing of ancestors) for (const each of above([thing])) ancestors.add(each);
  const isUnaddressed = addressed(failing).length === 0;
  const isSummary = isUnaddressed && !context.isWrite;
  const nouns = new Set([...nounsOf(context.call), ...hints.map(({ field }) => kindNamed(field))]);
  const isFigure =
    context.call.query === "" &&
    hints.some(({ value = "", field }) => field !== "status" && /^-?\d+(\.\d+)?$/.test(value));
  const bearsOn = (write: Turn): boolean => {
    const { index, request } = write;
    const inUrl = addressed(write);
    const inBody = idIndex.thingsOf(mentionsIn(sentLeaves(write), idIndex.contextOf(write)));
    if ([...inUrl, ...inBody].some((thing) => own.has(thing))) return true;
    const sharesNoun = nounsOf(idIndex.contextOf(write).call).some((noun) => nouns.has(noun));
    if (isSummary && sharesNoun) return true;
    if (idIndex.creates(index)) return false;
    const kin = request.method === "DELETE" ? ancestors : parents;
    if (inUrl.length > 0) return kin.has(inUrl.at(-1) as number);
    if (inBody.length > 0) return inBody.some((thing) => kin.has(thing));
    // It is about something that there is only one of, such as the settings or the caller's wallet.
    return (
      idIndex.routeOf(index) !== idIndex.routeOf(failing.index) &&
      ((isUnaddressed && sharesNoun) || (isSummary && isFigure))
    );
  };
  return { bearsOn, isSummary };
}
