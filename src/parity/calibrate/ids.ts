// Tells an id that the system has just chosen from a wrong reference, and from any other value.

import type { ExchangeContext } from "../comparison/context.js";
import { isIdName, wordsOf } from "../comparison/ids/kinds.js";
import { isDistinctive } from "../comparison/ids/recorded-ids.js";
import { isUrl } from "../comparison/ids/urls.js";
import { maskedMismatch } from "../comparison/leaves.js";
import type { Turn } from "../recording/reader.js";
import { fieldAt } from "../rules/paths.js";
import type { VaryingField } from "./findings.js";
import { isNewId, type RecordedValues } from "./recorded-values.js";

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

export interface GuessInput {
  turn: Turn;
  context: ExchangeContext;
  recordedValues: RecordedValues;
  canReset: boolean;
}

export function guessId(
  finding: VaryingField,
  { turn, context, recordedValues, canReset }: GuessInput,
): IdGuess | undefined {
  const { location, pattern, difference } = finding;
  const [old, now] = [String(finding.recorded), String(finding.actual)];
  if (finding.what !== "value" || typeof finding.actual === "boolean" || !/^\S+$/.test(now)) return undefined;
  const url = String(difference.expected);
  const isInUrl =
    pattern !== undefined && isUrl(url, location) && !/[?\s]/.test(url) && url.endsWith(`/${old}`);
  const field = pattern === undefined || isInUrl ? fieldAt(location) : (/(\w+)=\(/.exec(pattern)?.[1] ?? "");
  const isLong = [old, now].every((text) => isDistinctive(text) && !/^-?\d*\.\d+$|^\d+:\d/.test(text));
  const isUsed = recordedValues.originOf(old) === "used";
  const isCursor = isLong && !/^\d+$/.test(old) && CURSOR.test(wordsOf(field).join(" "));
  const isToken = isLong && (isUsed || (old.length >= MIN_TOKEN_LENGTH && !/^\d+$/.test(old)));
  const { kind, impliedKind } =
    (isLong ? undefined : recordedValues.counterAt(context.route, location)) ?? {};
  const isNew =
    (pattern === undefined || isInUrl) && (kind !== undefined || isNewId(location, turn, context));
  if (!(isNew || isIdName(field) || isCursor || isToken)) return undefined;
  const isRandom = UUID.test(old) && UUID.test(now);
  // Without a reset, a write cannot be asked again.
  const isSure =
    isNew ||
    isCursor ||
    (isRandom && /^_?id$/.test(field)) ||
    (!canReset && context.isWrite && (isRandom || (isToken && isUsed)));
  return { isSure, isCarried: isSure || isLong, kind: kind ?? impliedKind, isInUrl };
}

/** As the mask would. False if either value stands for another already. */
export function bindId(
  finding: VaryingField,
  { kind, isInUrl }: IdGuess,
  context: ExchangeContext,
  keep: boolean,
): boolean {
  const { difference, location } = finding;
  const [old, now] = isInUrl
    ? [difference.expected ?? null, difference.actual ?? null]
    : [finding.recorded, finding.actual];
  let isBound = false;
  context.ids.table.trial(() => {
    isBound = maskedMismatch(context, { path: "$", as: "id", kind }, old, now, location) === undefined;
    return isBound && keep;
  });
  return isBound;
}

/** The kind of which the two are the old and the new id, if the field's name says that it holds one. */
export function kindInField(
  { what, pattern, location, recorded, actual }: VaryingField,
  { ids }: ExchangeContext,
): string | undefined {
  const field = fieldAt(location);
  const isReference =
    (isIdName(field) && wordsOf(field).length > 1) || REFERENCE.test(wordsOf(field).at(-1) ?? "");
  return what === "value" && pattern === undefined && isReference
    ? ids.kindOf(String(recorded), String(actual))
    : undefined;
}

/** One of the two is known from elsewhere, so the system did not just choose it. */
export function isForeign(
  { recorded, actual }: VaryingField,
  { context: { ids }, recordedValues }: GuessInput,
): boolean {
  const [old, now] = [String(recorded), String(actual)];
  const isBound = ids.idFor(old, () => []) !== undefined || ids.recordedFor(now, []) !== undefined;
  return (
    isBound ||
    recordedValues.originOf(old) === "client" ||
    (UUID.test(now) && recordedValues.originOf(now) !== undefined)
  );
}
