// Finds the credentials that a text gives away by a name or by their shape.

import { type DecodedText, fromUtf16 } from "./escapes.js";
import { findInCode } from "./in-code.js";
import { findInConnections } from "./in-connections.js";
import { findInMultipart } from "./in-forms.js";
import { findInGraphql } from "./in-graphql.js";
import { findInHeader } from "./in-headers.js";
import { findInJson, replaceableInJson } from "./in-json.js";
import { findInLines } from "./in-lines.js";
import { findInMarkup } from "./in-markup.js";
import { findInJsonTables, findInTable } from "./in-tables.js";
import { findInUrls, type TextKind } from "./in-urls.js";
import { Names, type Side } from "./names.js";
import { findShapes } from "./shapes.js";
import { inSource, type SecretSearch, type SecretSpan, withoutOverlaps } from "./spans.js";

export interface SearchedText {
  text: string;
  /** "json" is valid JSON. In "json text" a value is escaped as in JSON, but the whole need not parse. */
  syntax: TextKind | "json" | "json text" | "utf-16";
  side: Side;
  /** The header whose value it is. */
  header?: string;
  boundary?: string;
  /** A character stands for one byte. */
  isBytes?: boolean;
}

/** What stands within a text, and within that, is read up to this many times over. That keeps the time linear. */
const MAX_NESTING = 24;
const FORM = /^[\w.%[\]-]{1,200}=[^\s"<>&]*&[\w.%[\]-]{1,200}=[^\s"<>]*\r?\n?$/;
const LINK = /^(?:https?:\/)?\/[^\s"<>\\?]*\?[^\s"<>\\]*$/;
const DEFAULT_NAMES = new Names({});
const LIKE_JSON = /^\s*(?:[[{"]|(?:data|event|id|retry)?:)/;

/** In the order of the text, and none within another. */
export function findCredentials(source: SearchedText, names: Names): SecretSpan[] {
  const { text, syntax, header, boundary, side } = source;
  const search = searchFor(names, side);
  if (header !== undefined) findInHeader(header, text, search);
  if (boundary !== undefined) findInMultipart(text, boundary, search);
  else if (syntax === "utf-16") search.within(fromUtf16(text), 0);
  else if (syntax === "url" || header?.endsWith("cookie"))
    findInText(text, syntax === "url" ? "url" : "cookie", search);
  else findInText(text, syntax === "form" && !/\s\S/.test(text) ? "form" : textKindOf(text), search);
  if (search.found.length === 0) return search.found;
  return withoutOverlaps(syntax === "json" ? replaceableInJson(text, search.found) : search.found).filter(
    (span) => !span.isKept,
  );
}

function searchFor(names: Names, side: Side, depth = 0, budget?: { left: number }): SecretSearch {
  const found: SecretSpan[] = [];
  const within = (view: DecodedText, offset: number): void => {
    const own = budget ?? { left: MAX_NESTING * view.text.length };
    own.left -= view.text.length;
    if (own.left < 0 || depth === MAX_NESTING) return;
    const inner = searchFor(names, side, depth + 1, own);
    findInText(view.text, textKindOf(view.text), inner);
    for (const span of inner.found) found.push(inSource(span, view, offset, true));
  };
  return { names, side, found, within };
}

function textKindOf(text: string): TextKind {
  return FORM.test(text) ? "form" : LINK.test(text) ? "url" : "text";
}

/** Of two finders that claim the same span, the earlier knows more of its name and its escapes. */
function findInText(text: string, whole: TextKind | "cookie", search: SecretSearch): void {
  if (search.names.nextHint(text, 0) >= 0 || text.includes("\\")) {
    findInGraphql(text, search);
    if (whole === "text") findByNames(text, search);
    else {
      findInUrls(text, whole === "cookie" ? "text" : whole, search);
      findInJson(text, search);
    }
  }
  findShapes(text, search);
}

function findByNames(text: string, search: SecretSearch): void {
  const isLikeJson = LIKE_JSON.test(text);
  findInJsonTables(text, search);
  if (isLikeJson && findInJson(text, search)) return;
  findInMarkup(text, search);
  if (!isLikeJson) findInJson(text, search);
  findInUrls(text, "text", search);
  findInTable(text, search);
  findInLines(text, search);
  findInConnections(text, search);
  findInCode(text, search);
}

/** For a text of any syntax, such as a file, a diff or a program's output. */
export function findSecrets(text: string): Pick<SecretSpan, "start" | "end" | "name" | "value">[] {
  return findCredentials({ text, syntax: "text", side: "answer" }, DEFAULT_NAMES).filter(
    ({ start, end }) => end > start,
  );
}
