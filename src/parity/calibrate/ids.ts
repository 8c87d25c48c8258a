// Tells an id that the system has just chosen from a wrong reference, and from any other value.

import { isDistinctive } from "../comparison/bindings.js";
import type { Occasion } from "../comparison/comparer.js";
import { isIdName, wordsOf } from "../comparison/kinds.js";
import { maskedMismatch } from "../comparison/leaves.js";
import { isUrl } from "../comparison/masked-text.js";
import type { Turn } from "../recording/reader.js";
import type { Mask } from "../rules/rules.js";
import { fieldAt } from "../shrink/mentions.js";
import type { Finding } from "./findings.js";
import { type History, isNewId } from "./history.js";

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const CURSOR = /(^| )(cursor|next|after|(page|continuation) token)$/;
const REFERENCE = /^(by|ref|no|number|owner|author|parent|from|to)$/;
const MIN_TOKEN_LENGTH = 12;

export interface IdGuess {
  /** It is an id even if it comes out the same in each run. */
  isSure: boolean;
  /** Later requests need it, whatever it turns out to be. */
  isCarried: boolean;
  kind: string | undefined;
  /** The mask covers the whole URL that holds it. */
  isInUrl: boolean;
}

export interface IdScene {
  turn: Turn;
  occasion: Occasion;
  history: History;
  canReset: boolean;
}

export function guessId(
  finding: Finding,
  { turn, occasion, history, canReset }: IdScene,
): IdGuess | undefined {
  const { location, pattern, difference } = finding;
  const [old, now] = [String(finding.recorded), String(finding.actual)];
  if (finding.what !== "value" || typeof finding.actual === "boolean" || !/^\S+$/.test(now)) return undefined;
  const url = String(difference.expected);
  const isInUrl =
    pattern !== undefined && isUrl(url, location) && !/[?\s]/.test(url) && url.endsWith(`/${old}`);
  const field = pattern === undefined || isInUrl ? fieldAt(location) : (/(\w+)=\(/.exec(pattern)?.[1] ?? "");
  const isLong = [old, now].every((text) => isDistinctive(text) && !/^-?\d*\.\d+$|^\d+:\d/.test(text));
  const isUsed = history.originOf(old) === "used";
  const isCursor = isLong && !/^\d+$/.test(old) && CURSOR.test(wordsOf(field).join(" "));
  const isToken = isLong && (isUsed || (old.length >= MIN_TOKEN_LENGTH && !/^\d+$/.test(old)));
  const kind = isLong ? undefined : history.counterAt(occasion.route, location)?.kind;
  const isNew =
    (pattern === undefined || isInUrl) && (kind !== undefined || isNewId(location, turn, occasion));
  if (!(isNew || isIdName(field) || isCursor || isToken)) return undefined;
  const isRandom = UUID.test(old) && UUID.test(now);
  // Without a reset, a write cannot be asked again.
  const isSure =
    isNew ||
    isCursor ||
    (isRandom && /^_?id$/.test(field)) ||
    (!canReset && occasion.isWrite && (isRandom || (isToken && isUsed)));
  return { isSure, isCarried: isSure || isLong, kind, isInUrl };
}

/** As the mask would. False if either value stands for another already. */
export function bindId(
  finding: Finding,
  { kind, isInUrl }: IdGuess,
  occasion: Occasion,
  keep: boolean,
): boolean {
  const { difference, location } = finding;
  const [old, now] = isInUrl
    ? [difference.expected ?? null, difference.actual ?? null]
    : [finding.recorded, finding.actual];
  let isBound = false;
  occasion.bindings.trial(() => {
    isBound =
      maskedMismatch(occasion, { data: { path: "$", as: "id", kind } } as Mask, old, now, location) ===
      undefined;
    return isBound && keep;
  });
  return isBound;
}

/** The kind of which the two are the old and the new id, if the field's name says that it holds one. */
export function kindInField(
  { what, pattern, location, recorded, actual }: Finding,
  { bindings }: Occasion,
): string | undefined {
  const field = fieldAt(location);
  const isReference =
    (isIdName(field) && wordsOf(field).length > 1) || REFERENCE.test(wordsOf(field).at(-1) ?? "");
  return what === "value" && pattern === undefined && isReference
    ? bindings.kindOf(String(recorded), String(actual))
    : undefined;
}

/** One of the two is known from elsewhere, so the system did not just choose it. */
export function isForeign(
  { recorded, actual }: Finding,
  { occasion: { bindings }, history }: IdScene,
): boolean {
  const [old, now] = [String(recorded), String(actual)];
  const isBound = bindings.idFor(old, () => []) !== undefined || bindings.recordedFor(now, []) !== undefined;
  return (
    isBound || history.originOf(old) === "client" || (UUID.test(now) && history.originOf(now) !== undefined)
  );
}
