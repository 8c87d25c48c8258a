// Finds credentials in the strings of JSON, be it a whole body, a line of a stream or a part of a page.

import { endOfMatch } from "./brackets.js";
import { withoutJsonEscapes } from "./escapes.js";
import { FieldFinder } from "./fields.js";
import { endOfString, lastBefore, numberAt, unescaped } from "./literals.js";
import { MAX_NAME_LENGTH } from "./names.js";
import { mayHoldMore, type SecretSearch, type SecretSpan } from "./spans.js";

const COLON = /\s*:\s*/y;
const VALUE = /["{[]|(?:true|false|null|[\d.eE+-]+)\s*[,}]/y;
const AFTER_STRING = /\s*(?:[,:;)\]}]|$)|[ \t]*\r?\n/y;

/** Gives whether every hint stood in a string, as in JSON. */
export function findInJson(text: string, search: SecretSearch): boolean {
  const fields = new FieldFinder(text, search);
  let isJson = true;
  // Going from hint to hint is faster than reading every string. An escape may hide a hint.
  let hint = search.names.nextHint(text, 0);
  let backslash = text.indexOf("\\");
  for (let from = 0, open = -1; hint >= 0 || backslash >= 0; ) {
    if (open < from) open = (text.indexOf('"', from) + 1 || text.length + 1) - 1;
    if (backslash >= 0 && backslash < open) {
      // Escaped JSON may stand in no string, as in a line of a log, or in single quotes.
      const isQuote = text[backslash + 1] === '"' || text.startsWith("u0022", backslash + 1);
      from = isQuote ? endOfString(text, backslash) : backslash + 2;
      if (isQuote) search.within(withoutJsonEscapes(text.slice(backslash, from)), backslash);
      backslash = text.indexOf("\\", from);
      isJson = false;
      continue;
    }
    if (open === text.length) return false;
    const close = endOfString(text, open + 1);
    from = close + 1;
    if (hint >= 0 && hint < open) {
      isJson = false;
      hint = search.names.nextHint(text, open);
    }
    const [hasHint, hasEscape] = [hint >= 0 && hint < close, backslash >= 0 && backslash < close];
    if (hasHint) hint = search.names.nextHint(text, close);
    if (hasEscape) backslash = text.indexOf("\\", close);
    if (!hasHint && !hasEscape) continue;
    const isSound = isString(text, open, from);
    isJson &&= isSound && text[lastBefore(text, open)] !== "=";
    if (!isSound && !hasEscape) continue;
    const spelled = text.slice(open + 1, close);
    if (isSound && spelled.length <= 6 * MAX_NAME_LENGTH) {
      const at = endOfMatch(COLON, text, from);
      if (at === from) fields.string(unescaped(spelled), open, from);
      else {
        fields.field(unescaped(spelled), open, at);
        isJson &&= endOfMatch(VALUE, text, at) > at;
      }
    }
    if (mayHoldMore(spelled)) search.within(withoutJsonEscapes(spelled), open + 1);
  }
  return isJson;
}

/** A stray quote turns what stands between two strings into one. An attribute has other escapes. */
function isString(text: string, open: number, next: number): boolean {
  if (text[open - 1] === "=" || !/^$|[:,[({=>]/.test(text.charAt(lastBefore(text, open)))) return false;
  return next >= text.length || endOfMatch(AFTER_STRING, text, next) > next;
}

/** Those of the spans in valid JSON that lie within a string or are a whole number. No other can be replaced. */
export function replaceableInJson(text: string, spans: SecretSpan[]): SecretSpan[] {
  let [open, close] = [-1, -1];
  return spans
    .toSorted((a, b) => a.start - b.start)
    .flatMap((span): SecretSpan[] => {
      while (close < span.start) {
        open = text.indexOf('"', close + 1);
        if (open < 0) open = text.length;
        close = endOfString(text, open + 1);
      }
      if (span.start > open) {
        const fits = span.end <= close && !splitsEscape(text, span.start) && !splitsEscape(text, span.end);
        return fits ? [{ ...span, isNumber: undefined }] : [];
      }
      const isWhole =
        !/[\w.+-]/.test(text.charAt(span.start - 1)) && numberAt(text, span.start) === span.value;
      return isWhole ? [{ ...span, isNumber: true }] : [];
    });
}

function splitsEscape(text: string, at: number): boolean {
  let last = at - 1;
  while (last > at - 6 && text[last] !== "\\") last--;
  if (last === at - 6) return false;
  let before = last;
  while (text[before] === "\\") before--;
  return (last - before) % 2 === 1 && (last === at - 1 || text[last + 1] === "u");
}
