// Compares two large bodies in pieces, under the same rules as any other, and keeps only the pieces that do not fit.
// Those are then compared with the rest of the answer, so a piece that is cut badly costs memory and changes no result.

import { isUtf8 } from "node:buffer";
import { setField } from "../../core/values/copy.js";
import {
  type Json,
  type JsonObject,
  MAX_NESTING,
  nestsTooDeep,
  parseExact,
} from "../../support/exact-json.js";
import { type Member, membersOf, nameOf, onlyValueIn, type Span } from "../json-spans.js";
import type { Headers } from "../recording/format.js";
import type { LargeBody } from "../recording/large-body.js";
import { OPENING } from "../recording/placeholders.js";
import type { Rule } from "../rules/rules.js";
import { decompress, FORM, isJsonType, mediaTypeOf, type WireMessage } from "../wire.js";
import { liveBody } from "./bodies.js";
import type { Comparer, Comparison } from "./comparer.js";
import type { ExchangeContext } from "./context.js";
import type { Fields } from "./difference.js";

const PIECE_BYTES = 32 * 1024;
/** A value or a line from this size on is taken apart itself. */
const LONG_BYTES = 1024 * 1024;
/** The slices of a long string overlap, so that an id stands whole in one. */
const OVERLAP_BYTES = 512;
const [LINE_FEED, QUOTE, BRACKET, BRACE] = [0x0a, 0x22, 0x5b, 0x7b];
const COUNTS = ["compared", "masked", "ignored"] as const;

type Pair<Value> = [old: Value, now: Value];
/** Puts a piece into a body, where it belongs. */
type Place = (piece: Json) => Json;

/** What is left to compare, and what the pieces that fit have added up to. */
interface Remainder {
  bodies: Pair<Json | undefined>;
  fields: Fields;
  used: Set<Rule>;
}

/** Nothing if the two have to be read whole. */
export function remainderOf(
  comparer: Comparer,
  context: ExchangeContext,
  [{ form, bytes: old }, headers]: [LargeBody, Headers],
  answer: WireMessage,
): Remainder | undefined {
  const [now, type] = [decompress(answer), mediaTypeOf(headers)];
  const isBatch = context.call.operation && old[0] === BRACKET;
  if (typeof now === "string" || isBatch || type === FORM || type?.startsWith("multipart/")) return undefined;
  // A position or a filter means something else in a piece.
  const reachesBody = ({ path }: Rule): boolean => !path.isAnchored || (path.names[0] ?? "body") === "body";
  if ([...context.masks, ...context.deltas].some((rule) => reachesBody(rule) && rule.path.isPicky))
    return undefined;
  // A piece has no status, and would be asked for what only another one has to have.
  if (
    context.deltas.some((delta) => reachesBody(delta) && (delta.addition || delta.data.status !== undefined))
  )
    return undefined;
  const pieces = new Pieces(comparer, context, [old, now]);
  let bodies: Pair<Json | undefined> | undefined;
  if (form === "base64") {
    const bodyOf = (body: Buffer, given: Headers): Json | undefined =>
      liveBody({ headers: { ...given, "content-encoding": "identity" }, body });
    if (!old.includes(OPENING)) bodies = [bodyOf(old, headers), bodyOf(now, answer.headers)];
  } else if (isUtf8(now)) {
    const values = [old, now].map((bytes) =>
      form === "json" || isContainer(bytes[0]) ? onlyValueIn(bytes) : undefined,
    );
    if (values[0] && values[1]) bodies = pieces.ofJson([values[0], values[1]]);
    else if (form === "text" && !isJsonType(mediaTypeOf(answer.headers))) bodies = pieces.ofText();
  }
  return bodies && { bodies, fields: pieces.fields, used: pieces.used };
}

export function addRemainder(comparison: Comparison, { fields, used }: Remainder): void {
  for (const name of COUNTS) comparison.fields[name] += fields[name];
  comparison.used = new Set([...comparison.used, ...used]);
}

function isContainer(byte: number | undefined): boolean {
  return byte === BRACKET || byte === BRACE;
}

class Pieces {
  readonly fields: Fields = { compared: 0, masked: 0, ignored: 0 };
  readonly used = new Set<Rule>();
  readonly #comparer: Comparer;
  readonly #context: ExchangeContext;
  readonly #bytes: Pair<Buffer>;

  constructor(comparer: Comparer, context: ExchangeContext, bytes: Pair<Buffer>) {
    [this.#comparer, this.#context, this.#bytes] = [comparer, context, bytes];
  }

  /** An element that fits leaves a hole, so that the others keep their indexes. Nothing if either is no JSON. */
  ofJson(values: Pair<Span>): Pair<Json> | undefined {
    try {
      return this.#reduced(values, (piece) => piece, 0);
    } catch (error) {
      if (error instanceof SyntaxError) return undefined;
      throw error;
    }
  }

  /** Lines that fit give way to one that says so, and which no other line can pass. */
  ofText(): Pair<string> {
    const bytes = this.#bytes;
    const [kept, numbers]: [Pair<string[]>, Pair<number[]>] = [
      [[], []],
      [[], []],
    ];
    this.#context.lineNumbers = [[], []];
    let [starts, lines, wasFit] = [[0, 0], [0, 0], false];
    while (bytes.some(({ length }, side) => (starts[side] as number) <= length)) {
      const { ends, isFit } = this.#nextLines(starts as Pair<number>);
      const counts = bytes.map((each, side) =>
        countLines(each, starts[side] as number, ends[side] as number),
      );
      for (const side of [0, 1] as const) {
        const [first, count] = [lines[side] as number, counts[side] as number];
        if (count === 0 || (isFit && wasFit)) continue;
        kept[side].push(
          isFit ? `{"equalFromLine":${lines[0]}}` : bytes[side].toString("utf8", starts[side], ends[side]),
        );
        for (let at = 0; at < (isFit ? 1 : count); at++) numbers[side].push(first + at);
      }
      [starts, lines, wasFit] = [
        ends.map((end) => end + 1),
        lines.map((line, side) => line + (counts[side] as number)),
        isFit,
      ];
    }
    this.#context.lineNumbers = numbers;
    return [kept[0].join("\n"), kept[1].join("\n")];
  }

  /** Where the next piece of each text ends. After lines that came or went, it looks for the one that follows. */
  #nextLines([from, start]: Pair<number>): { ends: Pair<number>; isFit: boolean } {
    const [old, now] = this.#bytes;
    if (from > old.length || start > now.length) return { ends: [old.length, now.length], isFit: false };
    const to = endOfLine(old, from + PIECE_BYTES);
    let end = start - 1;
    for (let left = countLines(old, from, to); left > 0 && end < now.length; left--)
      end = endOfLine(now, end + 1);
    const spans: Pair<Span> = [
      { start: from, end: to },
      { start, end },
    ];
    const isFit =
      to - from > LONG_BYTES
        ? this.#isSameString(spans, (slice) => slice)
        : this.#fits([old.toString("utf8", from, to), now.toString("utf8", start, end)]);
    const following = old.subarray(to, endOfLine(old, to + 1) + 1);
    const found = isFit || to === old.length ? -1 : now.subarray(start, end + LONG_BYTES).indexOf(following);
    return { ends: [to, found < 0 ? end : start + found], isFit };
  }

  #reduced(values: Pair<Span>, place: Place, depth: number): Pair<Json> {
    const [opening, other] = values.map(({ start }, side) => this.#bytes[side]?.[start]);
    if (opening === other && depth < MAX_NESTING) {
      if (opening === BRACKET) return this.#elements(values, place, depth);
      if (opening === BRACE) return this.#fieldsOf(values, place, depth);
      if (opening === QUOTE && this.#isSameString(values, place)) return ["", ""];
    }
    return [this.#parsed(0, values[0]), this.#parsed(1, values[1])];
  }

  #elements(values: Pair<Span>, place: Place, depth: number): Pair<Json> {
    const kept: Pair<Json[]> = [[], []];
    const counts: Pair<number> = [0, 0];
    const members = (side: 0 | 1): Iterator<Member> => membersOf(this.#bytes[side], values[side].start);
    for (const batch of batchesOf([members(0), members(1)])) {
      const [[first], [other]] = batch;
      const isLongPair = first && other && (isLong(first) || isLong(other));
      const pieces = isLongPair
        ? this.#reduced([first, other], (piece) => place([piece]), depth + 1).map((rest) => [rest])
        : batch.map((each, side) => this.#parsedAll(side, each, "[]") as Json[]);
      const isFit = !isLongPair && batch[0].length === batch[1].length && this.#fits(pieces.map(place));
      for (const side of [0, 1] as const) {
        for (const [at, element] of isFit ? [] : (pieces[side] ?? []).entries())
          kept[side][counts[side] + at] = element;
        counts[side] += batch[side].length;
      }
    }
    if (counts[0] !== counts[1]) [kept[0].length, kept[1].length] = counts;
    return kept;
  }

  /** The short ones come first, since one may give an id that a long one repeats. */
  #fieldsOf(values: Pair<Span>, place: Place, depth: number): Pair<Json> {
    const kept: Pair<JsonObject> = [{}, {}];
    const long: Pair<Map<string, Member>> = [new Map(), new Map()];
    const bytes = this.#bytes;
    function* short(side: 0 | 1): Generator<Member> {
      for (const member of membersOf(bytes[side], values[side].start)) {
        if (isLong(member)) long[side].set(nameOf(bytes[side], member), member);
        else yield member;
      }
    }
    for (const batch of batchesOf([short(0), short(1)])) {
      const pieces = batch.map((each, side) => this.#parsedAll(side, each, "{}") as JsonObject);
      if (this.#fits(pieces.map(place))) continue;
      for (const side of [0, 1] as const)
        for (const [name, value] of Object.entries(pieces[side] ?? {})) setField(kept[side], name, value);
    }
    for (const name of new Set([...long[0].keys(), ...long[1].keys()])) {
      const [old, now] = long.map((members) => members.get(name));
      const rest =
        old && now
          ? this.#reduced([old, now], (piece) => place({ [name]: piece }), depth + 1)
          : [old && this.#parsed(0, old), now && this.#parsed(1, now)];
      for (const side of [0, 1] as const)
        if (rest[side] !== undefined) setField(kept[side], name, rest[side]);
    }
    return kept;
  }

  /** The same bytes can still differ: by an id that has moved, or under a delta. */
  #isSameString([old, now]: Pair<Span>, place: Place): boolean {
    const bytes = this.#bytes[0].subarray(old.start, old.end);
    if (!bytes.equals(this.#bytes[1].subarray(now.start, now.end))) return false;
    for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
      const slice = place(bytes.toString("utf8", at, at + PIECE_BYTES + OVERLAP_BYTES));
      if (!this.#fits([slice, slice], false)) return false;
    }
    return true;
  }

  #parsed(side: number, { start, end }: Span): Json {
    return parsed(this.#bytes[side]?.toString("utf8", start, end) ?? "");
  }

  #parsedAll(side: number, members: Member[], [opening, closing]: string): Json {
    const texts = members.map(({ from, end }) => this.#bytes[side]?.toString("utf8", from, end));
    return parsed(`${opening}${texts.join(",")}${closing}`);
  }

  /** What a piece binds stays only if it fits. */
  #fits(bodies: Json[], counts = true): boolean {
    const [old = {}, now = {}] = bodies.map((body) => ({ headers: {}, body }));
    return this.#context.ids.table.trial(() => {
      const { differences, unjudged, fields, used } = this.#comparer.compare(this.#context, old, now);
      if (differences.length + unjudged.length > 0) return false;
      for (const name of counts ? COUNTS : []) this.fields[name] += fields[name];
      for (const rule of used) this.used.add(rule);
      return true;
    });
  }
}

function parsed(text: string): Json {
  if (nestsTooDeep(text)) throw new SyntaxError("It nests too deep.");
  return parseExact(text);
}

function isLong(member: Member | undefined): boolean {
  return member !== undefined && member.end - member.start > LONG_BYTES;
}

/** As many of each side, until one has no more. A long member is a batch of its own. */
function* batchesOf(members: Pair<Iterator<Member>>): Generator<Pair<Member[]>> {
  let [batch, size]: [Pair<Member[]>, number] = [[[], []], 0];
  for (;;) {
    const next: (Member | undefined)[] = members.map((each) => each.next().value);
    const isOver = next.every((member) => member === undefined);
    if (size > 0 && (isOver || size > PIECE_BYTES || next.some(isLong))) {
      yield batch;
      [batch, size] = [[[], []], 0];
    }
    if (isOver) return;
    for (const [side, member] of next.entries()) {
      if (member) batch[side]?.push(member);
      size += member ? member.end - member.from : 0;
    }
  }
}

function endOfLine(bytes: Buffer, from: number): number {
  const at = bytes.indexOf(LINE_FEED, from);
  return at < 0 ? bytes.length : at;
}

/** None if `start` lies past `end`. */
function countLines(bytes: Buffer, start: number, end: number): number {
  let count = 0;
  for (let at = start; at <= end; at = endOfLine(bytes, at) + 1) count++;
  return count;
}
