// A large body of an answer stays bytes, since a parsed one takes many times the room. It is compared in pieces.

import { type LackmusError, messageOf, mistake, type Place } from "../../support/errors.js";
import { parseExact, stringifyExact } from "../../support/exact-json.js";
import { type Member, membersOf, nameOf } from "../json-spans.js";
import type { Body } from "./format.js";
import { OPENING } from "./placeholders.js";

export const LARGE_BYTES = 8 * 2 ** 20;
const WINDOW_BYTES = 64 * 1024;
/** That of a surrogate pair. */
const LONGEST_ESCAPE = 12;
const MAX_PLACEHOLDER_BYTES = 1000;
/** What a line has in place of the body. Whoever overlooks the bytes cannot take it for equal. */
const STAND_IN = '{"unknown":"it is too large to be read at once';

export class LargeBody {
  readonly form: "json" | "text" | "base64";
  /** Private, so that they are not written out byte by byte with their turn. */
  readonly #bytes: Buffer;

  constructor(form: LargeBody["form"], bytes: Buffer) {
    [this.form, this.#bytes] = [form, bytes];
  }

  get bytes(): Buffer {
    return this.#bytes;
  }
}

/** Takes the body out of a recording's line, whose bytes it overwrites. Nothing if it has no such body. */
export function cutLargeBody(line: Buffer, place: Place): { text: string; largeBody: LargeBody } | undefined {
  const found = line.length > LARGE_BYTES ? largeBodyIn(line) : undefined;
  if (!found) return undefined;
  const { body, content, form } = found;
  const written = line.subarray(content.start, content.end);
  const bytes =
    form === "json" ? written : parsing(() => decodeInPlace(written.subarray(1, -1), form), place);
  // The stand-in names the body's credentials, since the recording is searched for those.
  const standIn = `${STAND_IN}${placeholdersIn(bytes).join("")}"}`;
  const text = line.toString("utf8", 0, body.start) + standIn + line.toString("utf8", body.end);
  return { text, largeBody: new LargeBody(form, bytes) };
}

function largeBodyIn(line: Buffer): { body: Member; content: Member; form: LargeBody["form"] } | undefined {
  const field = (start: number, name: string): Member | undefined => {
    for (const member of membersOf(line, start)) if (nameOf(line, member) === name) return member;
    return undefined;
  };
  try {
    const response = field(0, "response");
    const body = response && field(response.start, "body");
    const [content, other] = body && body.end - body.start > LARGE_BYTES ? membersOf(line, body.start) : [];
    const form = content && !other ? nameOf(line, content) : undefined;
    const isString = content && line[content.start] === 0x22;
    const isPlain = content && !line.subarray(content.start, content.end).includes("\\");
    if (
      body &&
      content &&
      (form === "json" || (isString && (form === "text" || (form === "base64" && isPlain))))
    )
      return { body, content, form };
  } catch {
    // The check of the whole line says what is wrong.
  }
  return undefined;
}

/** `written` is the inside of a JSON string. What it stands for is never longer. */
function decodeInPlace(written: Buffer, form: "text" | "base64"): Buffer {
  const splits = (at: number): boolean =>
    form === "base64"
      ? false
      : ((written[at] ?? 0) & 0xc0) === 0x80 || written.subarray(at - LONGEST_ESCAPE, at).includes("\\");
  let length = 0;
  for (let [start, end] = [0, 0]; start < written.length; start = end) {
    for (end = Math.min(written.length, start + WINDOW_BYTES); end < written.length && splits(end); ) end++;
    const text: string = JSON.parse(`"${written.toString("utf8", start, end)}"`);
    length += written.write(text, length, form === "text" ? "utf8" : "base64");
  }
  return written.subarray(0, length);
}

function placeholdersIn(bytes: Buffer): string[] {
  const found = new Set<string>();
  for (let at = bytes.indexOf(OPENING); at >= 0; at = bytes.indexOf(OPENING, at + 1))
    found.add(/^\{\{[\w:]+\}\}/.exec(bytes.toString("latin1", at, at + MAX_PLACEHOLDER_BYTES))?.[0] ?? "");
  return [...found];
}

function wholeBody({ form, bytes }: LargeBody): Body {
  if (form === "json") return { json: parsing(() => parseExact(bytes.toString())) };
  return form === "text" ? { text: bytes.toString() } : { base64: bytes.toString("base64") };
}

/** For whoever needs more of a turn than the comparison does. */
export function withWholeBody<Exchange extends { response: object; largeBody?: LargeBody }>(
  exchange: Exchange,
): Exchange {
  const { response, largeBody } = exchange;
  return largeBody
    ? { ...exchange, response: { ...response, body: wholeBody(largeBody) }, largeBody: undefined }
    : exchange;
}

/** The text of a line, as it was before the cut. */
export function wholeText({ text, largeBody }: { text: string; largeBody?: LargeBody }): string {
  if (!largeBody) return text;
  return stringifyExact(withWholeBody({ ...JSON.parse(text), largeBody }));
}

function parsing<Value>(parse: () => Value, place?: Place): Value {
  try {
    return parse();
  } catch (error) {
    throw corruptLine(error, place);
  }
}

export function corruptLine(error: unknown, place?: Place): LackmusError {
  return mistake(
    `The line is corrupt: ${messageOf(error)}`,
    "Restore it from version control, or remove it.",
    place,
  );
}
