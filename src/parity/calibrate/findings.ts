// Takes the differences of one answer apart into the smallest pieces that a mask could cover.

import { createHash } from "node:crypto";
import { type Json, typeOf } from "../../support/exact-json.js";
import { groupBy } from "../../support/lists.js";
import type { AnswerJson } from "../comparison/answer-json.js";
import type { Comparer } from "../comparison/comparer.js";
import type { ExchangeContext } from "../comparison/context.js";
import type { AnswerDifference } from "../comparison/difference.js";
import { openDocuments } from "../comparison/documents/open.js";
import { isUrl } from "../comparison/ids/urls.js";
import { timestampFormat } from "../comparison/time/timestamps.js";
import { OPENING } from "../recording/placeholders.js";
import { narrowPaths } from "../rules/narrow-path.js";
import { type Location, pathText, valueAt } from "../rules/paths.js";
import { neutralText } from "../shrink/symptom.js";
import { align } from "./order.js";
import { partsOf, withoutTimes } from "./text.js";

export interface VaryingField {
  /** "fixed" is what no mask is ever proposed for: a status, a type, something added or missing. */
  what: "order" | "value" | "phrase" | "secret" | "fixed";
  /** The same in each run. */
  key: string;
  location: Location;
  /** That a mask would have. */
  path: string;
  /** Its path and those above it, with their indexes. */
  paths: string[];
  recorded: Json;
  actual: Json;
  /** What is held against another run's. */
  value: string;
  pattern?: string;
  difference: AnswerDifference;
}

export interface AnswerFindings {
  findings: VaryingField[];
  /** The paths at and beneath which a finding's absence does not mean that the recorded value came. */
  unclear: string[];
}

export function read(
  old: AnswerJson,
  now: AnswerJson,
  context: ExchangeContext,
  comparer: Comparer,
): AnswerFindings {
  const { recorded, actual } = openDocuments(context, old, now);
  const aligned = align(recorded, actual, context);
  const comparison = comparer.compare(context, recorded, aligned.actual as AnswerJson);
  const differences = [...comparison.differences, ...comparison.unjudged];
  const unpaired = recorded.status === actual.status ? aligned.unpaired : ["$"];
  const reorderings = aligned.orders.map(({ location, order }): VaryingField => {
    const difference = { location, expected: valueAt(recorded, location), actual: valueAt(actual, location) };
    const value = order.map((at) => at + 1).join(" ");
    return { ...fixed({ ...difference, note: "The order differs." }), what: "order", value };
  });
  const pieces = differences.flatMap((difference) => piecesOf(difference, recorded, aligned.actual, context));
  const findings = [...reorderings, ...withNarrowPaths(pieces, recorded)].map(
    (finding): VaryingField =>
      finding.paths.some((path) => unpaired.includes(path)) ? { ...finding, what: "fixed" } : finding,
  );
  return { findings, unclear: [...unpaired, ...differences.map(({ location }) => pathText(location, true))] };
}

/** A timestamp's mask holds a fixed time to its value, so it may cover more than what varies. */
function withNarrowPaths(pieces: VaryingField[], recorded: AnswerJson): VaryingField[] {
  const paths = new Map<string | undefined, (location: Location) => string>();
  for (const [pattern, alike] of groupBy(pieces, (piece) => piece.pattern)) {
    const varying = new Set(alike.map(({ location }) => JSON.stringify(location)));
    const expression = new RegExp(pattern ?? "", "m");
    const mayCover = (location: Location, value: Json): boolean =>
      varying.has(JSON.stringify(location)) || !expression.test(String(value));
    paths.set(pattern, narrowPaths(recorded, mayCover));
  }
  return pieces.map((piece) =>
    piece.what === "fixed" || timestampFormat(piece.recorded)
      ? piece
      : { ...piece, path: paths.get(piece.pattern)?.(piece.location) ?? piece.path },
  );
}

function fixed(difference: AnswerDifference): VaryingField {
  const { location, expected: recorded = null, actual = null } = difference;
  const paths = [0, ...location].map((_, length) => pathText(location.slice(0, length), true));
  return {
    what: "fixed",
    key: paths.at(-1) as string,
    location,
    path: pathText(location),
    paths,
    recorded,
    actual,
    value: String(actual),
    difference,
  };
}

function piecesOf(
  difference: AnswerDifference,
  recorded: AnswerJson,
  aligned: Json,
  context: ExchangeContext,
): VaryingField[] {
  const whole = fixed(difference);
  const { location, expected, actual, kind, secret } = difference;
  if (secret !== undefined)
    return [{ ...whole, what: "secret", value: createHash("sha256").update(secret).digest("hex") }];
  if (expected === undefined || actual === undefined || /^(status|stream)$/.test(String(location[0])))
    return [whole];
  const type = typeOf(expected);
  if (type !== typeOf(actual) || type === "array" || type === "object") return [whole];
  if (typeof expected !== "string" || typeof actual !== "string") return [{ ...whole, what: "value" }];
  // Of several lines, the difference holds only those that differ.
  const [old, now] =
    kind === "line" ? [valueAt(recorded, location), valueAt(aligned, location)] : [expected, actual];
  if (
    typeof old !== "string" ||
    typeof now !== "string" ||
    !actual.split("\n").every((line) => now.includes(line))
  )
    return [whole];
  const isOneValue =
    timestampFormat(old) !== undefined ||
    !(/[\s<]/.test(old + now) || isUrl(old, location) || old.includes(OPENING));
  if (isOneValue) return [{ ...whole, what: "value" }];
  const { origins, carrier, secrets } = context;
  const parts = partsOf(origins.unified(carrier.text(old)), origins.unified(now));
  // The comparison takes no credential from a line that differs before it, and later requests need it.
  const left = parts?.filter(
    (part) =>
      !part.recorded.includes(OPENING) ||
      secrets.mismatch(part.recorded, part.actual, (text) => text) !== undefined,
  );
  if (!left?.length) return [whole];
  return left.map(({ key, recorded, actual, isPhrase, pattern }) => ({
    ...whole,
    what:
      pattern === null || recorded.includes(OPENING) || recorded === ""
        ? "fixed"
        : isPhrase
          ? "phrase"
          : "value",
    key: `${whole.key} ${key}`,
    recorded,
    actual,
    value: isPhrase ? withoutTimes(neutralText(actual, location, context)) : actual,
    pattern: pattern ?? undefined,
  }));
}
