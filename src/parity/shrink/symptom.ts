// What differs in an exchange, in terms that hold from one run to the next: without the run's ids, times and port.

import { createHash } from "node:crypto";
import { conceal } from "../../output/conceal.js";
import { isObject, type Json, stringifyExact, typeOf } from "../../support/exact-json.js";
import type { ExchangeContext } from "../comparison/context.js";
import { timestampFormat } from "../comparison/time/timestamps.js";
import type { Played } from "../replay/played.js";
import { type MaskTree, maskTreeOf } from "../rules/mask-tree.js";
import { type Location, pathText } from "../rules/paths.js";
import { cutOut } from "../rules/patterns.js";

export const LOOPBACK_PORT = /(?<=(?:127\.0\.0\.1|localhost|\[::1\])(?::|%3A))\d+/g;
const WORD = /[\w-]+/g;

/** One digest for each difference, in a fixed order. */
export interface Symptom {
  /** With the recorded value. */
  places: string[];
  /** The new values. */
  values: string[];
}

export function neutralText(text: string, location: Location, context: ExchangeContext): string {
  return withRecordedIds(text, location, context, (rest) => conceal(rest).replace(LOOPBACK_PORT, ""));
}

/** With the recorded ids in place of the new system's. `prepare` is for a text that is no id as a whole. */
export function withRecordedIds(
  text: string,
  location: Location,
  { ids, carrier }: ExchangeContext,
  prepare: (text: string) => string = String,
): string {
  const whole = ids.recordedFor(text, carrier.kindsAt(location));
  if (whole !== undefined) return whole;
  let before = "";
  return prepare(text).replace(ids.hasMoved ? WORD : /$^/, (word) => {
    const kinds = [...carrier.kindsOfSegmentAfter(before), ...carrier.kindsOfParameter(before)];
    const recorded = ids.recordedFor(word, before === "" ? [] : kinds);
    before = word;
    return recorded ?? word;
  });
}

/** Every leaf but null and the booleans becomes text. */
export function neutral(value: Json, location: Location, context: ExchangeContext, tree?: MaskTree): Json {
  const as = tree?.mask?.data.as;
  if (as === "ignored") return "ignored";
  const inner = (child: Json, key: string | number): Json =>
    neutral(child, [...location, key], context, tree?.children?.get(key));
  if (Array.isArray(value)) {
    const items = value.map(inner);
    return as === "unordered" ? items.map(stringifyExact).sort() : items;
  }
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, inner(field, key)]));
  if (value === null || typeof value === "boolean") return value;
  if (as === "id") return "id";
  const format = as === "timestamp" ? timestampFormat(value) : undefined;
  const text = tree?.patterns ? cutOut(String(value), tree.patterns).rest : String(value);
  return format ?? neutralText(text, location, context);
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("base64").slice(0, 12);
}

function placesOf({ comparison, context }: Played): string[] {
  return comparison.differences.map(({ location, expected, actual }) => {
    // An added field may be named after an id.
    const keys = location.map((key, at) =>
      expected === undefined && typeof key === "string"
        ? neutralText(key, [...location.slice(0, at), 0], context)
        : key,
    );
    return digest(stringifyExact([pathText(keys), actual === undefined ? "" : typeOf(actual), { expected }]));
  });
}

export function symptomOf(played: Played): Symptom {
  const { comparison, context } = played;
  const tree = played.actual && maskTreeOf(context.masks, played.actual, []);
  const pairs = placesOf(played).map((place, at) => {
    const { location = [], actual } = comparison.differences[at] ?? {};
    const node = location.reduce<MaskTree | undefined>((parent, key) => parent?.children?.get(key), tree);
    return `${place} ${actual === undefined ? "" : digest(stringifyExact(neutral(actual, location, context, node)))}`;
  });
  const parts = pairs.sort().map((pair) => pair.split(" ") as [string, string]);
  return { places: parts.map(([place]) => place), values: parts.map(([, value]) => value) };
}

/** Never 0, which stands for no difference. */
export function hashOfDifferences(played: Played): number {
  return Buffer.from(digest(placesOf(played).sort().join()), "base64").readUInt16LE() || 1;
}
