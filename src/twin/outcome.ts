// Names the kind of an expected answer, such as `409` or `refused: "funds"`, leaving out its data.

import { ruleOf } from "../core/values/markers.js";
import { kindOfId } from "../core/values/model-ids.js";
import { shapeOf } from "../core/values/shapes.js";
import { messageOf } from "../support/errors.js";
import { quote } from "../support/text.js";
import type { Vocabulary } from "./source/vocabulary.js";

const MAX_DEPTH = 2;
const MAX_PARTS = 3;
const CODE_FIELD = /^(status|statusCode|code)$/;

/** Whether a field only gives back an argument. The whole answer has no name. */
type IsEchoed = (field: string | undefined, value: unknown) => boolean;

export function outcomeOf(expected: unknown, vocabulary: Vocabulary, isEchoed?: IsEchoed): string {
  const rule = ruleOf(expected);
  if (rule?.kind === "partial" || rule?.kind === "unordered")
    return outcomeOf(rule.args[0], vocabulary, isEchoed);
  if (rule?.kind === "throws") return `throws ${errorKindOf(rule.args[0], vocabulary, isEchoed)}`.trimEnd();
  if (rule) return rule.kind;
  const shape = shapeOf(expected);
  if (shape === "array") return (expected as unknown[]).length === 0 ? "[]" : "a list";
  if (shape === "object") return kindOfRecord(expected as object, vocabulary, isEchoed);
  if (expected === undefined) return "no answer";
  if (kindOfId(expected)) return "an id";
  const word = isEchoed?.(undefined, expected) ? undefined : wordFor(expected, vocabulary);
  return word ?? `a ${shape === "primitive" ? typeof expected : "value"}`;
}

/** Text is a word of the model's own, and not data, if it stands in the model's code. */
function wordFor(value: unknown, { texts }: Vocabulary): string | undefined {
  if (typeof value === "string") return texts.has(value) ? quote(value) : undefined;
  return typeof value === "boolean" || value === null ? String(value) : undefined;
}

function kindOfRecord(record: object, vocabulary: Vocabulary, isEchoed?: IsEchoed): string {
  const parts: string[] = [];
  const collect = (fields: object, depth: number): void => {
    for (const [field, given] of Object.entries(fields)) {
      if (!vocabulary.names.has(field) || field === "headers" || parts.length === MAX_PARTS) continue;
      const rule = ruleOf(given);
      const value = rule?.kind === "partial" ? rule.args[0] : given;
      if (isEchoed?.(field, value)) continue;
      const word = wordFor(value, vocabulary);
      if (word) parts.push(`${field}: ${word}`);
      else if (typeof value === "number" && CODE_FIELD.test(field)) parts.push(String(value));
      else if (depth < MAX_DEPTH && shapeOf(value) === "object") collect(value, depth + 1);
    }
  };
  collect(record, 1);
  if (parts.length > 0) return parts.join(" ");
  const fields = Object.keys(record).filter((field) => vocabulary.names.has(field));
  return fields.length === 0 ? "{}" : `{ ${fields.slice(0, MAX_PARTS).join(", ")} }`;
}

function errorKindOf(pattern: unknown, vocabulary: Vocabulary, isEchoed?: IsEchoed): string {
  if (typeof pattern === "function") return pattern.name;
  if (shapeOf(pattern) === "object") return kindOfRecord(pattern as object, vocabulary, isEchoed);
  // One that the model builds may have an argument in it.
  if (pattern instanceof RegExp) return vocabulary.patterns.has(String(pattern)) ? String(pattern) : "";
  return pattern && !isEchoed?.(undefined, pattern) ? (wordFor(messageOf(pattern), vocabulary) ?? "") : "";
}
