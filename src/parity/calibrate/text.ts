// Finds the parts in which two texts differ, and for each a pattern that matches no part that stayed.

import { escapeRegExp } from "../../support/text.js";
import { WRITTEN_TIME } from "../comparison/time/written-times.js";

const TIMES = [
  String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?`,
  String.raw`[A-Z][a-z]{2}, \d\d? [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d GMT`,
  WRITTEN_TIME,
  String.raw`\d\d?:\d\d:\d\d(?:\.\d+)?`,
];
const BASE64 = String.raw`(?<=["' =>])(?!/[a-z]+/)(?=[a-z\d+/]*[A-Z])[A-Za-z\d+/]{20,}={0,2}(?![\w.-])`;
const TOKEN = new RegExp(
  String.raw`(\{\{LACKMUS_SECRET_[\w:]*\}\}|${TIMES.join("|")}|${BASE64}|[\w%+~-]+(?:\.[\w%+~-]+)*)`,
);
const ANY_TIME = new RegExp(TIMES.join("|"), "g");
const MAX_PARTS = 200;
const MIN_CONTEXT = 8;
const MAX_CONTEXT_PIECES = 16;

export interface TextPart {
  /** Its line, and its place in that line. */
  key: string;
  recorded: string;
  actual: string;
  /** Several words. */
  isPhrase: boolean;
  /** Nothing if the part is the whole text, and null if no pattern singles it out. */
  pattern: string | undefined | null;
}

interface Cut extends Omit<TextPart, "pattern"> {
  offset: number;
  /** Separators and tokens in turn. A token that may be another next time is `undefined`. */
  before: (string | undefined)[];
  after: string;
}

export function tokensOf(text: string): string[] {
  return text.split(TOKEN).filter((_, at) => at % 2 === 1);
}

export function withoutTimes(text: string): string {
  return text.replace(ANY_TIME, "");
}

/** Nothing if lines were added or lost. */
export function partsOf(recorded: string, actual: string): TextPart[] | undefined {
  const [old, now] = [recorded.split("\n"), actual.split("\n")];
  if (old.length !== now.length) return undefined;
  const cuts: Cut[] = [];
  let offset = 0;
  for (const [at, line] of old.entries()) {
    if (line !== now[at]) cuts.push(...cutsOf(line, now[at] as string, at, offset));
    if (cuts.length > MAX_PARTS) return undefined;
    offset += line.length + 1;
  }
  const spans = new Set(cuts.map((cut) => `${cut.offset},${cut.offset + cut.recorded.length}`));
  return cuts.map((cut) => ({
    ...cut,
    pattern: cut.recorded === recorded ? undefined : patternFor(cut, recorded, spans),
  }));
}

function cutsOf(line: string, found: string, number: number, start: number): Cut[] {
  const [old, now] = [line.split(TOKEN), found.split(TOKEN)];
  const differing = [...old.keys()].filter((at) => old[at] !== now[at]);
  const cut = (from: number, to: number, isPhrase: boolean): Cut => ({
    key: `${number}.${isPhrase ? "" : from}`,
    recorded: old.slice(from, to).join(""),
    actual: now.slice(from, now.length - (old.length - to)).join(""),
    isPhrase,
    offset: start + old.slice(0, from).join("").length,
    before: old
      .slice(0, from)
      .map((piece, at) =>
        at % 2 === 1 && (piece !== now[at] || /\d\d|^\d|\{/.test(piece)) ? undefined : piece,
      ),
    after: isPhrase ? old.slice(to, to + 2).join("") : (old[to] as string),
  });
  const words = differing.filter((at) => /^[a-z]+$/i.test(old[at] as string));
  if (old.length === now.length && differing.every((at) => at % 2 === 1) && words.length < 2)
    return differing.slice(0, MAX_PARTS + 1).map((at) => cut(at, at + 1, false));
  // A phrase reaches from a label or a tag to the next tag, since words at its ends may agree by chance.
  const first = differing[0] ?? old.length;
  const from = old.findLastIndex((piece, at) => at < first && at % 2 === 0 && /[:>"] ?$/.test(piece)) + 1;
  let same = 0;
  while (same < Math.min(old.length, now.length) - from && old.at(-1 - same) === now.at(-1 - same)) same++;
  const to = old.findIndex((piece, at) => at >= old.length - same && at % 2 === 0 && /^[<"]/.test(piece));
  return [cut(from, to < 0 ? old.length : to, true)];
}

function groupFor({ recorded, actual, isPhrase, after }: Cut): string {
  if (isPhrase) return `(.+?)${after === "" ? "$" : escapeRegExp(after)}`;
  const time = TIMES.find((each) => new RegExp(`^${each}$`).test(recorded));
  if (time) return `(${time})`;
  if ([recorded, actual].every((text) => /^\d{1,15}(\.\d+)?$/.test(text))) return String.raw`(\d+(?:\.\d+)?)`;
  return String.raw`([^\s${escapeRegExp(after.charAt(0).trim())}]+)`;
}

/** The shortest stretch of what stands before it that tells it apart. */
function patternFor(cut: Cut, text: string, spans: Set<string>): string | null {
  const { before } = cut;
  let context = "";
  for (let at = before.length - 1; at >= Math.max(-1, before.length - MAX_CONTEXT_PIECES); at--) {
    const piece = before[at];
    context = (at < 0 ? "^" : piece === undefined ? ".{1,60}?" : escapeRegExp(piece)) + context;
    const isLast = at < 0 || (at > 0 && before[at - 1] === undefined && /\w/.test(context));
    if (at >= 0 && (piece === undefined || (context.length < MIN_CONTEXT && !isLast))) continue;
    const pattern = context + groupFor(cut);
    const matches = [...text.matchAll(new RegExp(pattern, "dgm"))].map(({ indices }) => String(indices?.[1]));
    if (matches.some((span) => span.startsWith(`${cut.offset},`)) && matches.every((span) => spans.has(span)))
      return pattern;
  }
  return null;
}
