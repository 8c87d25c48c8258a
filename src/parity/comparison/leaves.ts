// Holds one recorded string or number against the new system's, under its masks.

import { type Json, sameJson, typeOf } from "../../support/exact-json.js";
import { quote } from "../../support/text.js";
import { OPENING } from "../recording/placeholders.js";
import type { Location } from "../rules/paths.js";
import type { Mask } from "../rules/rules.js";
import type { ExchangeContext, Mismatch } from "./context.js";
import { signatureMismatch } from "./credentials/mismatch.js";
import { NOTHING } from "./credentials/secrets.js";
import { kindNamed } from "./ids/kinds.js";
import { type Conflict, type IdPair, isDistinctive } from "./ids/recorded-ids.js";
import { cutOut, idsInUrls, isUrl } from "./ids/urls.js";
import { timestampMismatch } from "./time/mismatch.js";
import { timestampFormat } from "./time/timestamps.js";

const OTHER_KIND = ` If this is an id of something else, give its mask a "kind".`;
const NUMBER_PLACEHOLDER = /^\{\{LACKMUS_SECRET_\w+:number\}\}$/;

/** Whether the mask can check anything of this value. If not, the value is compared as it is. */
export function suits({ data }: Mask, value: Json): boolean {
  if (data.as === "timestamp") return timestampFormat(value) !== undefined;
  if (data.as === "unordered") return Array.isArray(value);
  if (data.as === "signature") return isText(value);
  return data.as === "ignored" || isText(value) || typeOf(value) === "number";
}

function isText(value: Json): value is string {
  return typeof value === "string" && value !== "";
}

/** A quick test that neither an id nor a credential stands in it. Most leaves pass, and need no more than `===`. */
export function isInert({ ids }: ExchangeContext, leaf: Json): boolean {
  if (typeof leaf === "number") return !ids.hasMoved || !ids.mayHaveMoved(String(leaf));
  if (typeof leaf !== "string") return true;
  return leaf.length < ids.shortestCarrier && !ids.mayHaveMoved(leaf) && !leaf.includes(OPENING);
}

export function typeMismatch(expected: Json, actual: Json): Mismatch | undefined {
  const was = typeof expected === "string" && NUMBER_PLACEHOLDER.test(expected) ? "number" : typeOf(expected);
  const now = typeOf(actual);
  const named = (type: string): string =>
    type === "null" ? type : `${/^[ao]/.test(type) ? "an" : "a"} ${type}`;
  return was === now ? undefined : { note: `It was ${named(was)}, and is ${named(now)}.` };
}

export function plainMismatch(
  context: ExchangeContext,
  expected: Json,
  actual: Json,
  location: Location,
): Mismatch | undefined {
  const hasSecret = typeof expected === "string" && expected.includes(OPENING);
  const canBeId = (typeof expected === "string" || typeOf(expected) === "number") && location[0] !== "status";
  if (!hasSecret && (!canBeId || !context.ids.hasMoved) && sameJson(expected, actual)) return undefined;
  const types = typeMismatch(expected, actual);
  if (types || !canBeId) return types ?? {};
  const [recorded, found] = [String(expected), String(actual)];
  if (hasSecret) return textMismatch(context, recorded, found);
  const carried = context.carrier.value(recorded, location);
  if (carried === found) return undefined;
  if (recorded.includes("\n") || found.includes("\n")) return textMismatch(context, recorded, found);
  if (context.origins.unified(carried) === context.origins.unified(found)) return undefined;
  if (carried !== recorded) {
    const fix = ` If this is no such id, name the field in "except" of their mask, or mask it with its own "kind".`;
    const isGuess = found === recorded && !isDistinctive(recorded);
    return { note: `With the new system's ids, ${quote(carried)} was expected.${isGuess ? fix : ""}` };
  }
  const kind = context.ids.kindOf(recorded, found);
  if (kind === undefined) return {};
  return {
    note: `These are the old and the new id of one ${kind}. If such ids belong here, name this field in "fields" of their mask, or mask it with that "kind".`,
  };
}

/** By lines. The first that differs is told, but all are read, since they may hold credentials to bind. */
function textMismatch(
  { ids, carrier, secrets, origins }: ExchangeContext,
  expected: string,
  actual: string,
): Mismatch | undefined {
  const [old, now] = [expected.split("\n"), actual.split("\n")];
  const literal = (text: string): string => origins.unified(carrier.text(text));
  // A credential may have several lines, as a PEM key has.
  const mayHideLines = old.length < now.length && expected.includes(OPENING);
  if (
    mayHideLines &&
    ids.trial(() => secrets.objection(expected, origins.unified(actual), literal) === undefined)
  )
    return undefined;
  let first: Mismatch | undefined;
  for (let at = 0; at < Math.max(old.length, now.length); at++) {
    const [line, found] = [old[at], now[at]];
    const objection =
      line === undefined || found === undefined
        ? ""
        : secrets.objection(line, origins.unified(found), literal);
    if (objection === undefined || first) continue;
    if (old.length === 1 && now.length === 1) return objection ? { note: objection } : {};
    const lengths = old.length === now.length ? "" : ` It had ${old.length} lines, and has ${now.length}.`;
    first = { expected: line, actual: found, note: `Line ${at + 1} differs.${lengths} ${objection}`.trim() };
  }
  return first;
}

/** `mask` suits `expected`. An id is bound even if its type has changed, so that later requests still reach it. */
export function maskedMismatch(
  context: ExchangeContext,
  mask: Mask,
  expected: Json,
  actual: Json,
  location: Location,
): Mismatch | undefined {
  if (mask.data.as === "timestamp") return timestampMismatch(context, mask.data, expected, actual, location);
  const hasSecret = typeof expected === "string" && expected.includes(OPENING);
  if (hasSecret) context.secrets.release(expected);
  if (mask.data.as === "ignored") return undefined;
  if (mask.data.as === "signature") return signatureMismatch(context, mask.data, actual, location);
  if (location[0] === "status" || hasSecret) return plainMismatch(context, expected, actual, location);
  const types = typeMismatch(expected, actual);
  if (!suits(mask, actual)) return types ?? { note: "An id cannot be empty." };
  const objection = bindIds(context, mask, String(expected), String(actual), location);
  return types ?? (objection === undefined ? undefined : { note: objection });
}

function bindIds(
  context: ExchangeContext,
  { data }: Mask,
  recorded: string,
  actual: string,
  location: Location,
): string | undefined {
  const { carrier, origins, ids, sent, isWrite } = context;
  const own = (): string[] => {
    const kinds = carrier.kindsAt(location);
    return kinds.length > 0 ? kinds : [String(location.findLast((key) => typeof key === "string"))];
  };
  const isLink = isUrl(recorded, location);
  const pairs = isLink
    ? idsInUrls(origins.unified(recorded), origins.unified(actual), carrier)
    : [{ recorded, actual, kinds: own() }];
  if (!pairs) return "The URL differs in more than its ids.";
  for (const [at, found] of pairs.entries()) {
    const isKindStated = data.kind !== undefined && at === pairs.length - 1;
    const kinds = isKindStated ? [kindNamed(data.kind as string)] : found.kinds;
    const mayBeAlias = !isLink && !isKindStated && carrier.isReferenceAt(location, kinds[0] ?? "");
    const pair: IdPair = { recorded: found.recorded, actual: found.actual, kinds, isKindStated, mayBeAlias };
    if (pair.recorded !== pair.actual && NOTHING.test(pair.actual)) return `${quote(pair.actual)} is no id.`;
    const named = sent.has(pair.recorded, kinds) && (ids.idFor(pair.recorded, () => kinds) ?? pair.recorded);
    if (named && named !== pair.actual)
      return `The request named the ${kinds[0]} ${quote(named)}.${OTHER_KIND}`;
    const conflict = ids.bindId(pair, isWrite);
    if (conflict) return conflictText(conflict, pair);
  }
  return undefined;
}

function conflictText(conflict: Conflict, { recorded, actual, isKindStated }: IdPair): string {
  const fix = isKindStated || isDistinctive(recorded) ? "" : OTHER_KIND;
  if ("boundTo" in conflict)
    return `The recorded id ${quote(recorded)} stands for ${quote(conflict.boundTo)}.${fix}`;
  if ("otherOf" in conflict)
    return `${quote(actual)} is the id of another ${conflict.otherOf} than the recorded one.${fix}`;
  return `The id ${quote(actual)} stands for the recorded ${quote(conflict.takenBy)} already.${fix}`;
}

/** `used` hears of each mask that matched. */
export function patternMismatch(
  context: ExchangeContext,
  masks: Mask[],
  [expected, actual]: [string, string],
  location: Location,
  used: (mask: Mask) => void,
): Mismatch | undefined {
  const [old, now] = [cutOut(expected, masks), cutOut(actual, masks)];
  let first: Mismatch | undefined;
  for (const [at, { mask, text }] of old.matches.entries()) {
    const found = now.matches[at];
    if (suits(mask, text)) used(mask);
    if (found?.mask !== mask) continue;
    const mismatch = suits(mask, text)
      ? maskedMismatch(context, mask, text, found.text, location)
      : plainMismatch(context, text, found.text, location);
    first ??= mismatch && { expected: text, actual: found.text, ...mismatch };
  }
  const lost =
    old.matches.length === now.matches.length ? undefined : { note: "A mask's pattern matches in one only." };
  const rest = plainMismatch(context, old.rest, now.rest, location);
  return (rest && { expected: old.rest, actual: now.rest, ...rest }) ?? lost ?? first;
}
