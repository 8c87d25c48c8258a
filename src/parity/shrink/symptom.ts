// What differs in an exchange, in terms that hold from one run to the next: without the run's ids, times and port.

import { createHash } from "node:crypto";
import { conceal } from "../../output/conceal.js";
import { isObject, type Json, stringifyExact, typeOf } from "../../support/exact-json.js";
import type { Occasion } from "../comparison/comparer.js";
import { cutOut } from "../comparison/masked-text.js";
import { timestampFormat } from "../comparison/timestamps.js";
import type { Played } from "../replay/played.js";
import { type Location, pathText } from "../rules/paths.js";
import { type Plan, planFor } from "../rules/plan.js";

const LOOPBACK_PORT = /(?<=(?:127\.0\.0\.1|localhost|\[::1\])(?::|%3A))\d+/g;
const WORD = /[\w-]+/g;

/** One digest for each difference, in a fixed order. */
export interface Symptom {
  /** With the recorded value. */
  places: string[];
  /** The new values. */
  values: string[];
}

/** With the recorded ids in place of the new system's. */
export function neutralText(text: string, location: Location, occasion: Occasion): string {
  const { bindings, carrier } = occasion;
  const whole = bindings.recordedFor(text, carrier.kindsAt(location));
  if (whole !== undefined) return whole;
  const plain = conceal(text).replace(LOOPBACK_PORT, "");
  let before = "";
  return plain.replace(bindings.hasMoved ? WORD : /$^/, (word) => {
    const kinds = [...carrier.kindsOfSegmentAfter(before), ...carrier.kindsOfParameter(before)];
    const recorded = bindings.recordedFor(word, before === "" ? [] : kinds);
    before = word;
    return recorded ?? word;
  });
}

/** Every leaf but null and the booleans becomes text. */
export function neutral(value: Json, location: Location, occasion: Occasion, plan?: Plan): Json {
  const as = plan?.mask?.data.as;
  if (as === "ignored") return "ignored";
  const inner = (child: Json, key: string | number): Json =>
    neutral(child, [...location, key], occasion, plan?.children?.get(key));
  if (Array.isArray(value)) {
    const items = value.map(inner);
    return as === "unordered" ? items.map(stringifyExact).sort() : items;
  }
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, inner(field, key)]));
  if (value === null || typeof value === "boolean") return value;
  if (as === "id") return "id";
  const format = as === "timestamp" ? timestampFormat(value) : undefined;
  const text = plan?.patterns ? cutOut(String(value), plan.patterns).rest : String(value);
  return format ?? neutralText(text, location, occasion);
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("base64").slice(0, 12);
}

function placesOf({ comparison, occasion }: Played): string[] {
  return comparison.differences.map(({ location, expected, actual }) => {
    // An added field may be named after an id.
    const keys = location.map((key, at) =>
      expected === undefined && typeof key === "string"
        ? neutralText(key, [...location.slice(0, at), 0], occasion)
        : key,
    );
    return digest(stringifyExact([pathText(keys), actual === undefined ? "" : typeOf(actual), { expected }]));
  });
}

export function symptomOf(played: Played): Symptom {
  const { comparison, occasion } = played;
  const plan = played.actual && planFor(occasion.masks, played.actual, []);
  const pairs = placesOf(played).map((place, at) => {
    const { location = [], actual } = comparison.differences[at] ?? {};
    const node = location.reduce<Plan | undefined>((parent, key) => parent?.children?.get(key), plan);
    return `${place} ${actual === undefined ? "" : digest(stringifyExact(neutral(actual, location, occasion, node)))}`;
  });
  const parts = pairs.sort().map((pair) => pair.split(" ") as [string, string]);
  return { places: parts.map(([place]) => place), values: parts.map(([, value]) => value) };
}

/** Never 0, which stands for no difference. */
export function hashOfDifferences(played: Played): number {
  return Buffer.from(digest(placesOf(played).sort().join()), "base64").readUInt16LE() || 1;
}
