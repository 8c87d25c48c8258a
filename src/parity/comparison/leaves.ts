// Holds one recorded string or number against the new system's, under its masks.

import { type Json, sameJson, typeOf } from "../../support/exact-json.js";
import { OPENING } from "../recording/placeholders.js";
import type { MaskTree } from "../rules/mask-tree.js";
import type { Location } from "../rules/paths.js";
import { cutOut } from "../rules/patterns.js";
import type { Mask } from "../rules/rules.js";
import type { MaskData } from "../rules/schema.js";
import type { ExchangeContext } from "./context.js";
import { signatureMismatch } from "./credentials/mismatch.js";
import { type LeafMismatch, OTHER_VALUE } from "./difference.js";
import { idMismatch } from "./ids/mismatch.js";
import { isDistinctive } from "./ids/recorded-ids.js";
import { timestampMismatch } from "./time/mismatch.js";
import { timestampFormat } from "./time/timestamps.js";

const NUMBER_PLACEHOLDER = /^\{\{LACKMUS_SECRET_\w+:number\}\}$/;

/** Whether the mask can check anything of this value. If not, the value is compared as it is. */
export function canCheck({ as }: MaskData, value: Json): boolean {
  if (as === "timestamp") return timestampFormat(value) !== undefined;
  if (as === "unordered") return Array.isArray(value);
  const isText = typeof value === "string" && value !== "";
  return as === "ignored" || isText || (as === "id" && typeOf(value) === "number");
}

/** A quick test that neither an id nor a credential stands in it. Most leaves pass, and need no more than `===`. */
export function holdsNoId({ ids }: ExchangeContext, leaf: Json): boolean {
  if (typeof leaf === "number") return !ids.hasMoved || !ids.mayHaveMoved(String(leaf));
  if (typeof leaf !== "string") return true;
  return leaf.length < ids.shortestCarrier && !ids.mayHaveMoved(leaf) && !leaf.includes(OPENING);
}

/** `used` gets each mask whose pattern matched. */
export function leafMismatch(
  context: ExchangeContext,
  { mask, patterns, isPinned }: MaskTree,
  expected: Json,
  actual: Json,
  location: Location,
  used: Set<unknown>,
): LeafMismatch | undefined {
  if (mask && canCheck(mask.data, expected))
    return maskedMismatch(context, mask.data, expected, actual, location);
  if (patterns && typeof expected === "string" && typeof actual === "string")
    return patternMismatch(context, patterns, [expected, actual], location, used);
  if (isPinned && sameJson(expected, actual)) return undefined;
  const mismatch = plainMismatch(context, expected, actual, location);
  return mismatch && mask?.data.as === "timestamp" && expected !== null ? { kind: "no-timestamp" } : mismatch;
}

function typeMismatch(expected: Json, actual: Json): LeafMismatch | undefined {
  const was = typeof expected === "string" && NUMBER_PLACEHOLDER.test(expected) ? "number" : typeOf(expected);
  const now = typeOf(actual);
  return was === now ? undefined : { kind: "type", was, now };
}

function plainMismatch(
  context: ExchangeContext,
  expected: Json,
  actual: Json,
  location: Location,
): LeafMismatch | undefined {
  const { ids, carrier, origins } = context;
  const hasSecret = typeof expected === "string" && expected.includes(OPENING);
  const canBeId = (typeof expected === "string" || typeOf(expected) === "number") && location[0] !== "status";
  if (!hasSecret && (!canBeId || !ids.hasMoved) && sameJson(expected, actual)) return undefined;
  const types = typeMismatch(expected, actual);
  if (types || !canBeId) return types ?? OTHER_VALUE;
  const [recorded, found] = [String(expected), String(actual)];
  if (hasSecret) return textMismatch(context, recorded, found);
  const carried = carrier.value(recorded, location);
  if (carried === found) return undefined;
  if (recorded.includes("\n") || found.includes("\n")) return textMismatch(context, recorded, found);
  if (origins.unified(carried) === origins.unified(found)) return undefined;
  if (carried !== recorded)
    return { kind: "old-id", carried, isGuess: found === recorded && !isDistinctive(recorded) };
  const idKind = ids.kindOf(recorded, found);
  return idKind === undefined ? OTHER_VALUE : { kind: "unnamed-id", idKind };
}

/** For a string of several lines. All that differ are told. */
function textMismatch(
  { ids, carrier, secrets, origins }: ExchangeContext,
  expected: string,
  actual: string,
): LeafMismatch | undefined {
  const [old, now] = [expected.split("\n"), actual.split("\n")];
  const literal = (text: string): string => origins.unified(carrier.text(text));
  const mismatchOf = (line?: string, found?: string): LeafMismatch | undefined =>
    line === undefined || found === undefined
      ? OTHER_VALUE
      : secrets.mismatch(line, origins.unified(found), literal);
  if (old.length === 1 && now.length === 1) return mismatchOf(expected, actual);
  // A credential may have several lines, as a PEM key has.
  const mayHideLines = old.length < now.length && expected.includes(OPENING);
  if (mayHideLines && ids.table.trial(() => !mismatchOf(expected, actual))) return undefined;
  const differing = Array.from({ length: Math.max(old.length, now.length) }, (_, at) => at).flatMap((at) => {
    const inLine = mismatchOf(old[at], now[at]);
    return inLine ? { at, inLine } : [];
  });
  const [first] = differing;
  if (!first) return undefined;
  const shown = (lines: string[]): string | undefined => {
    const found = differing.flatMap(({ at }) => lines[at] ?? []);
    return found.length === 0 ? undefined : found.join("\n");
  };
  const cause = { line: first.at + 1, inLine: first.inLine, expected: shown(old), actual: shown(now) };
  return { kind: "line", lines: [old.length, now.length], more: differing.length - 1, ...cause };
}

/** `mask` can check `expected`. An id is bound even if its type has changed, so that later requests still reach it. */
export function maskedMismatch(
  context: ExchangeContext,
  mask: MaskData,
  expected: Json,
  actual: Json,
  location: Location,
): LeafMismatch | undefined {
  if (mask.as === "timestamp") return timestampMismatch(context, mask, expected, actual, location);
  const hasSecret = typeof expected === "string" && expected.includes(OPENING);
  if (hasSecret) context.secrets.release(expected);
  if (mask.as === "ignored") return undefined;
  if (mask.as === "signature") return signatureMismatch(context, mask, actual, location);
  if (location[0] === "status" || hasSecret) return plainMismatch(context, expected, actual, location);
  const mismatch: LeafMismatch | undefined = canCheck(mask, actual)
    ? idMismatch(context, mask, String(expected), String(actual), location)
    : { kind: "empty-id" };
  return typeMismatch(expected, actual) ?? mismatch;
}

function patternMismatch(
  context: ExchangeContext,
  masks: Mask[],
  [expected, actual]: [string, string],
  location: Location,
  used: Set<unknown>,
): LeafMismatch | undefined {
  const [old, now] = [cutOut(expected, masks), cutOut(actual, masks)];
  let first: LeafMismatch | undefined;
  for (const [at, { mask, text }] of old.matches.entries()) {
    const [found, isChecked] = [now.matches[at], canCheck(mask.data, text)];
    if (isChecked) used.add(mask);
    if (found?.mask !== mask) continue;
    const mismatch = isChecked
      ? maskedMismatch(context, mask.data, text, found.text, location)
      : plainMismatch(context, text, found.text, location);
    first ??= mismatch && { expected: text, actual: found.text, ...mismatch };
  }
  const rest = plainMismatch(context, old.rest, now.rest, location);
  if (rest) return { expected: old.rest, actual: now.rest, ...rest };
  return old.matches.length === now.matches.length ? first : { kind: "pattern-in-one" };
}
