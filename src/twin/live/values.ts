// Any value as JSON that rules can address. What JSON lacks stands in an object of one field, such as { $date }.

import { types } from "node:util";
import { copy, setField } from "../../compare/copy.js";
import { ABSENT } from "../../compare/diff.js";
import { type HttpAnswer, isHttpAnswer } from "../../compare/http-answer.js";
import { show } from "../../compare/show.js";
import { contentOf, shapeOf } from "../../compare/values.js";
import { ExactNumber, isObject, type Json, type JsonObject, MAX_NESTING } from "../../parity/exact-json.js";
import { mistake } from "../../support/errors.js";

/** A field of the user's with such a name gets one more "$". */
const TAG = /^\$+(date|bigint|number|undefined|value|map|set|error|throws|answer)$/;

/** `onAnswer` takes each HTTP answer inside the value, and gives what stands in its place. */
export function toJson(given: unknown, onAnswer?: (answer: HttpAnswer) => Json, depth = 0): Json {
  if (depth > MAX_NESTING)
    throw mistake(`An answer is circular, or nests deeper than ${MAX_NESTING} levels.`, "Return less of it.");
  const value = typeof given === "function" ? copy(given) : given;
  const inner = (part: unknown): Json => toJson(part, onAnswer, depth + 1);
  const fieldsOf = (object: object): JsonObject => {
    const fields = {};
    for (const [key, part] of Object.entries(object))
      setField(fields, TAG.test(key) ? `$${key}` : key, inner(part));
    return fields;
  };
  if (onAnswer && isHttpAnswer(value, false)) return onAnswer(value);
  if (types.isNativeError(value))
    return { $error: fieldsOf({ ...value, name: value.name, message: value.message }) };
  if (types.isDate(value)) return { $date: value.toJSON() };
  switch (shapeOf(value)) {
    case "array":
      return Array.from(value as unknown[], inner);
    case "set":
      return { $set: Array.from(value as Set<unknown>, inner) };
    case "map":
      return {
        $map: Array.from(value as Map<unknown, unknown>, ([key, item]) => ({
          key: inner(key),
          value: inner(item),
        })),
      };
    case "object":
      return fieldsOf(value as object);
    case "atom":
      return { $value: contentOf(value) as string };
    case "opaque":
      throw mistake(
        `"real" gave ${show(value)}, which cannot be compared.`,
        "Return the data that it holds.",
      );
    default:
      return fromPrimitive(value);
  }
}

function fromPrimitive(value: unknown): Json {
  if (value === undefined) return { $undefined: true };
  if (typeof value === "bigint") return { $bigint: String(value) };
  if (typeof value === "symbol") return { $value: String(value) };
  return typeof value === "number" && !Number.isFinite(value) ? { $number: String(value) } : (value as Json);
}

/** The field of a date or a bigint that a mask on the whole is about. */
export function maskedFieldOf(value: Json | undefined): string | undefined {
  return isObject(value) ? ["$date", "$bigint"].find((tag) => Object.hasOwn(value, tag)) : undefined;
}

/** As `show` is to print it. */
export function showable(value: Json | undefined): unknown {
  if (value === undefined) return ABSENT;
  if (value instanceof ExactNumber) return { $number: value.digits };
  if (Array.isArray(value)) return value.map(showable);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, showable(field)]));
}
