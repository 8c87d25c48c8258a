// Writes a text as a string literal of some language, in which any text stays text.

/** What an editor would not show, or a compiler takes for a line's end: bidi controls, U+2028, a BOM. */
const UNSEEN = /[\p{C}\p{Zl}\p{Zp}]/gu;

const hex = (code: number, digits: number): string => code.toString(16).padStart(digits, "0");

function escapeUnits(character: string): string {
  return character.replace(/[\s\S]/g, (unit) => `\\u${hex(unit.charCodeAt(0), 4)}`);
}

function escapeCodePoint(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`;
}

/** Half a surrogate pair is no character to Go, and none that a report in XML could hold. */
function quoted(text: string): string {
  return JSON.stringify(text.replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd"));
}

/** For Python, Go, C# and F#. */
export function literal(text: string): string {
  return quoted(text).replace(UNSEEN, escapeCodePoint);
}

/** For Java and JavaScript, whose escapes count in UTF-16. */
export function utf16Literal(text: string): string {
  return quoted(text).replace(UNSEEN, escapeUnits);
}

/** For Java and C#, whatever encoding the project gives its source. */
export function asciiLiteral(text: string): string {
  return quoted(text).replace(/[^ -~]/gu, escapeUnits);
}

/** Likewise for Python. */
export function pythonLiteral(text: string): string {
  return quoted(text).replace(/[^ -~]/gu, escapeCodePoint);
}

/** Rust has no `\b` and no `\f`, and puts a code point in braces. */
export function rustLiteral(text: string): string {
  const escaped = text.replace(/\p{Cs}/gu, "\ufffd").replace(/["\\]/g, "\\$&");
  return `"${escaped.replace(UNSEEN, (character) => `\\u{${hex(character.codePointAt(0) ?? 0, 1)}}`)}"`;
}
