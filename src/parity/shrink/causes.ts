// The writes that the recorded answer may owe its value to. A write that the new system loses changes nothing
// there, so no trial can show that it is needed: it has to be read from the recording.

import { isObject, type Json } from "../../support/exact-json.js";
import { isIdName, wordsOf } from "../comparison/ids/kinds.js";
import type { Turn } from "../recording/reader.js";
import type { Played } from "../replay/played.js";
import { fieldAt, type Leaf, type Location, leavesUnder, valueAt } from "../rules/paths.js";
import { type IdIndex, sentLeaves } from "./id-index.js";
import { IntList } from "./indexes.js";
import { mentionsIn } from "./mentions.js";
import { type Hint, relationTo } from "./relation.js";
import { neutral } from "./symptom.js";

const MAX_HINTS = 200;
const MAX_VALUE_LENGTH = 1000;

export interface Causes {
  /** Lists of indexes. */
  pinned: Iterable<number>[];
  /** The answer may sum up any write, so a route's writes stay or go together. */
  isSummary: boolean;
}

function textOf(value: Json | undefined): string | undefined {
  return value === undefined || Array.isArray(value) || isObject(value)
    ? undefined
    : String(value).slice(0, MAX_VALUE_LENGTH);
}

export function hintsOf({ comparison, context, recorded }: Played): Hint[] {
  return comparison.differences.slice(0, MAX_HINTS).map(({ location, expected, actual }) => {
    const value = textOf(expected);
    const isAdded = expected === undefined && typeof location.at(-1) === "string";
    const leaves = [
      ...leavesUnder(expected, location),
      ...leavesUnder(actual === undefined ? actual : neutral(actual, location, context), location),
      ...location.flatMap((_, length) => idOf(recorded, location.slice(0, length))),
    ];
    return {
      field: fieldAt(location),
      value,
      change: isAdded ? "added" : value !== undefined && value === textOf(actual) ? "type" : "value",
      about: mentionsIn(
        leaves.filter((leaf) => !isReference(leaf)),
        context,
      ).slice(0, MAX_HINTS),
      near: mentionsIn(leaves.filter(isReference), context).slice(0, MAX_HINTS),
    };
  });
}

function isReference([location]: Leaf): boolean {
  return isIdName(fieldAt(location)) && wordsOf(fieldAt(location)).length > 1;
}

function idOf(root: Json, location: Location): Leaf[] {
  const owner = valueAt(root, location);
  const key = isObject(owner)
    ? Object.keys(owner).find((each) => /^_?(id|uuid|guid|pk)$/i.test(each))
    : undefined;
  return key === undefined ? [] : leavesUnder(valueAt(root, [...location, key]), [...location, key]);
}

/** `writes` are the accepted ones before `failing`. */
export function causesOf(failing: Turn, hints: Hint[], idIndex: IdIndex, writes: Iterable<Turn>): Causes {
  // No write can have taken away a field that the old system never had.
  const open = hints.filter(({ change, field }) => change !== "added" || idIndex.names.has(field));
  const trails = open.map((hint) => ({ hint, things: idIndex.thingsOf(hint.about), setBy: -1, sentBy: -1 }));
  const { bearsOn, isSummary } = relationTo(
    failing,
    trails.flatMap(({ things }) => things),
    hints,
    idIndex,
  );
  const related = new IntList();
  for (const write of trails.length > 0 ? writes : []) {
    const isRelated = bearsOn(write);
    if (isRelated) related.push(write.index);
    const [sent, uses] = [sentLeaves(write), idIndex.usesOf(write.index)];
    for (const trail of trails) {
      const { hint, things } = trail;
      const fields = sent.filter(([, value]) => textOf(value) === hint.value).map(([at]) => fieldAt(at));
      if (fields.length === 0) continue;
      const isOnIt =
        things.some((thing) => uses.includes(thing)) || idIndex.giversOf(things).includes(write.index);
      const isSameField = fields.some((field) => wordsOf(field).join() === wordsOf(hint.field).join());
      if (isSameField && (things.length > 0 ? isOnIt : isRelated)) trail.setBy = write.index;
      else if (
        hint.change === "value" &&
        /[a-z]/i.test(hint.value ?? "") &&
        !/^(true|false|null)$/.test(hint.value ?? "")
      )
        trail.sentBy = write.index;
    }
  }
  const isDerived = trails.some(({ hint, setBy }) => setBy < 0 && hint.change !== "type");
  const pinned = trails.flatMap(({ hint, things, setBy, sentBy }) => [
    setBy < 0 ? sentBy : setBy,
    ...idIndex.giversOf([...things, ...idIndex.thingsOf(hint.near)]),
  ]);
  return {
    pinned: [
      pinned.filter((index) => index >= 0 && index < failing.index),
      related.slice(0, isDerived ? related.length : 0),
    ],
    isSummary: isDerived && isSummary,
  };
}
