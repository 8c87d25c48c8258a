// The lines that a program reads and prints. They are requests and answers of JSON-RPC 2.0.

import { types } from "node:util";
import { stringify } from "lossless-json";
import { messageOf, misuse } from "../../support/errors.js";
import { nestsTooDeep, parseExact } from "../../support/exact-json.js";
import { isRecord } from "../../support/objects.js";
import { quote } from "../../support/text.js";
import { MAX_MESSAGE_DEPTH } from "../lines.js";

const ANSWER_FIELDS = ["jsonrpc", "id", "result", "error"];

export interface RpcAnswer {
  id: unknown;
  result: unknown;
  error?: Error;
}

/** In ASCII, so that neither a program's locale nor its idea of a line end, such as U+2028, can garble it. */
export function requestLine(id: number, method: string, params: unknown): string {
  try {
    return String(stringify({ jsonrpc: "2.0", id, method, params }, sendable)).replace(
      /[\x7f-\uffff]/g,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
  } catch (error) {
    const cause = error instanceof RangeError ? "a cycle" : messageOf(error);
    throw misuse(
      `The params of ${quote(method)} hold ${cause}, which JSON cannot carry.`,
      'Turn it into text, an array or a plain object in "real".',
    );
  }
}

/** JSON would make `null` of NaN and `{}` of a Map, and the program would be blamed for its answer to that. */
function sendable(this: unknown, _key: string, value: unknown): unknown {
  if (value === undefined && Array.isArray(this)) throw new Error("undefined in an array");
  if (types.isDate(value) && Number.isNaN(value.getTime())) throw new Error("an invalid Date");
  if (typeof value === "number" && !Number.isFinite(value)) throw new Error(String(value));
  if (typeof value === "function" || typeof value === "symbol") throw new Error(`a ${typeof value}`);
  if (!isRecord(value) || typeof value.toJSON === "function") return value;
  const type = Object.prototype.toString.call(value).slice("[object ".length, -1);
  if (type !== "Object") throw new Error(`a value of the type ${type}`);
  return value;
}

/** The answer in a line, or what is wrong with the line. */
export function answerIn(line: string): RpcAnswer | { fault: string } {
  // The message itself is a level above its result.
  if (nestsTooDeep(line, MAX_MESSAGE_DEPTH + 1))
    return { fault: `nests deeper than ${MAX_MESSAGE_DEPTH} levels` };
  let message: unknown;
  try {
    message = parseExact(line, bigintIfUnsafe);
  } catch {
    return { fault: "is not JSON" };
  }
  if (!isRecord(message) || !("id" in message)) return { fault: 'has no "id"' };
  const unexpected = Object.keys(message).find((field) => !ANSWER_FIELDS.includes(field));
  if (unexpected !== undefined) return { fault: 'has a field other than "id", "result" and "error"' };
  // Typed languages write both fields, and one of them as null.
  const { id, result, error = null } = message;
  if (error === null) return { id, result };
  if (result !== undefined && result !== null) return { fault: 'has both "result" and "error"' };
  return { id, result, error: errorFrom(error) };
}

function bigintIfUnsafe(literal: string): number | bigint {
  return /^-?\d+$/.test(literal) && !Number.isSafeInteger(Number(literal))
    ? BigInt(literal)
    : Number(literal);
}

/** Only these fields are taken over: a `name` would let the program pass its error off as one of ours. */
function errorFrom(error: unknown): Error {
  const { message = error, code, data } = isRecord(error) ? error : { message: error };
  return Object.assign(
    new Error(typeof message === "string" ? message : stringify(message)),
    code !== undefined && { code: isRecord(code) || Array.isArray(code) ? stringify(code) : code },
    data !== undefined && { data },
  );
}
