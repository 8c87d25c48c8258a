// Any value as JSON that rules can address: as `encode` writes it, but with a path to each date and Map entry.

import { types } from "node:util";
import { asSeen, copy, setField } from "../../core/values/copy.js";
import { encodeLevel } from "../../core/values/encode.js";
import { ownFieldsOf, readFields, UNSEEN } from "../../core/values/fields.js";
import { type HttpAnswer, isHttpAnswer } from "../../core/values/http-answer.js";
import { isError } from "../../core/values/instances.js";
import { ABSENT, Thrown } from "../../core/values/markers.js";
import { shapeOf } from "../../core/values/shapes.js";
import { show } from "../../core/values/show.js";
import { type LackmusError, mistake } from "../../support/errors.js";
import { ExactNumber, isObject, type Json, type JsonObject, MAX_NESTING } from "../../support/exact-json.js";

/** A field of the user's with such a name gets one more "$". */
const TAG = /^\$+(date|bigint|number|undefined|value|map|set|error|throws|answer|fields)$/;

/** `onAnswer` takes each HTTP answer inside the value, and gives what stands in its place. */
export function toJson(given: unknown, onAnswer?: (answer: HttpAnswer) => Json, depth = 0): Json {
  if (depth > MAX_NESTING)
    throw mistake(`An answer is circular, or nests deeper than ${MAX_NESTING} levels.`, "Return less of it.");
  const value = asSeen(typeof given === "function" ? copy(given) : given);
  if (onAnswer && isHttpAnswer(value, false)) return onAnswer(value);
  const inner = (part: unknown): Json =>
    part instanceof Thrown ? { $throws: inner(part.error) } : toJson(part, onAnswer, depth + 1);
  if (value === undefined) return { $undefined: true };
  if (typeof value === "number" && !Number.isFinite(value)) return { $number: String(value) };
  const shape = shapeOf(value);
  if (shape === "primitive") return encodeLevel(value, inner) as Json;
  if (shape === "opaque") throw cannotCompare(show(value));
  const fields: JsonObject = {};
  for (const [key, part] of shape === "object"
    ? ownFieldsOf(value as object)
    : readFields(value as object, false)) {
    if (key === UNSEEN) throw cannotCompare(`a value with private state, ${part}`);
    setField(fields, TAG.test(String(key)) ? `$${String(key)}` : String(key), inner(part));
  }
  if (shape === "object") return fields;
  if (isError(value)) return { $error: { ...fields, name: value.name, message: value.message } };
  const beside: JsonObject = Object.keys(fields).length > 0 ? { $fields: fields } : {};
  if (types.isDate(value)) return { $date: value.toJSON(), ...beside };
  if (types.isMap(value))
    return { $map: Array.from(value, ([key, item]) => ({ key: inner(key), value: inner(item) })), ...beside };
  const data = encodeLevel(value, inner) as Json[] | JsonObject;
  // As a last item, so that the paths to the others stay as they are.
  return Array.isArray(data) ? [...data, ...(beside.$fields ? [beside] : [])] : { ...data, ...beside };
}

/** What was thrown. Its `cause` is left out, since it tells of a system's insides. */
export function errorToJson(error: unknown): Json {
  if (!isError(error) || Object.keys(error).includes("cause")) return toJson(error);
  const fields = readFields(error, false).filter(([key]) => key !== "cause");
  return { $error: toJson({ ...Object.fromEntries(fields), name: error.name, message: error.message }) };
}

function cannotCompare(what: string): LackmusError {
  return mistake(`"real" gave ${what}, which cannot be compared.`, "Return the data that it holds.");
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
