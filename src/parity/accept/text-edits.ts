// The parts in which a text has changed, each with a pattern that finds it and nothing else in the old text.

import { diffArrays } from "diff";
import { escapeRegExp } from "../../support/text.js";
import { cutOut } from "../rules/patterns.js";
import type { Mask } from "../rules/rules.js";

const TOKEN = /\{\{LACKMUS_SECRET_[\w:]*\}\}|‹\w+›|[\p{L}\p{N}_]+|./gsu;
const MASKED = /‹\w+›/;
const MAX_CHANGED_TOKENS = 300;
const MAX_EDITS = 5;
const MAX_CONTEXT = 12;

export interface TextEdit {
  pattern: string;
  was: string;
  now: string;
}

interface Hunk {
  start: number;
  end: number;
  now: string;
}

/** Nothing if most of the text has changed. What `masks` cover is left to them. */
export function textEditsOf(old: string, now: string, masks: Mask[]): TextEdit[] | undefined {
  const [before = [], after = []] = [old, now].map((text) => [
    ...(cutOut(text, masks).rest.match(TOKEN) ?? []),
  ]);
  const hunks = hunksOf(before, after);
  const changed = hunks.reduce((sum, { start, end }) => sum + end - start, 0);
  if (
    hunks.length === 0 ||
    hunks.length > MAX_EDITS ||
    changed > before.length * (2 / 3) ||
    before.length === 0
  )
    return undefined;
  const edits = hunks.map((hunk) => editOf(hunk, before, old));
  return edits.every((edit) => edit !== undefined) ? edits : undefined;
}

/** Two that only one token parts, such as a space, are one. */
function hunksOf(before: string[], after: string[]): Hunk[] {
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of diffArrays(before, after, { maxEditLength: MAX_CHANGED_TOKENS }) ??
    []) {
    if (added || removed) {
      const last = hunks.at(-1);
      const between = before.slice(last?.end, at).join("");
      if (last && at - last.end <= 1 && !/[\w‹]/.test(between))
        [last.end, last.now] = [at, last.now + between];
      else hunks.push({ start: at, end: at, now: "" });
      const hunk = hunks.at(-1) as Hunk;
      if (added) hunk.now += value.join("");
      else hunk.end += value.length;
    }
    if (!added) at += value.length;
  }
  return hunks;
}

function editOf({ start, end, now }: Hunk, tokens: string[], text: string): TextEdit | undefined {
  const was = tokens.slice(start, end).join("");
  if (MASKED.test(was + now)) return undefined;
  const isWordy = /^\w(.*\w)?$/s.test(was) && /[a-z]/i.test(was);
  for (let reach = isWordy ? 0 : 1; reach <= MAX_CONTEXT; reach++) {
    const [left, right] = [tokens.slice(Math.max(0, start - reach), start), tokens.slice(end, end + reach)];
    const [from, to] = [
      left.findLastIndex((token) => MASKED.test(token)) + 1,
      right.findIndex((token) => MASKED.test(token)),
    ];
    const opening = reach > start && from === 0 ? "^" : edgeAt(left[from] ?? was);
    const closing =
      end + reach > tokens.length && to < 0
        ? "$"
        : edgeAt(right.slice(0, to < 0 ? undefined : to).at(-1) ?? was, -1);
    const pattern = `${opening}${contextOf(left.slice(from))}(${escapeRegExp(was)})${contextOf(right.slice(0, to < 0 ? undefined : to))}${closing}`;
    if ([...text.matchAll(new RegExp(pattern, "gm"))].length === 1) return { pattern, was, now };
  }
  return undefined;
}

function edgeAt(token: string, at = 0): string {
  return /\w/.test(token.at(at) ?? "") ? String.raw`\b` : "";
}

/** A number beside a change is most likely data, so that the same pattern serves the next answer. */
function contextOf(tokens: string[]): string {
  return tokens.map((token) => (/^\d+$/.test(token) ? String.raw`\d+` : escapeRegExp(token))).join("");
}
