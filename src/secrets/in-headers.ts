// Finds credentials in the value of a header.

import { urlEncoded } from "../support/text.js";
import { decodeUtf8, withoutDecoding, withoutJsonEscapes, withoutPercentEscapes } from "./escapes.js";
import { addIfSecret, inSource, type SecretSearch, type SecretSpan } from "./spans.js";
import type { NameKind } from "./vocabulary.js";

const SCHEME = /^(?:[A-Za-z][\w.+-]* +|(?:Bearer|Basic)$)/i;
const KNOWN_SCHEME = /^(?:Bearer|Basic) +|^(?:Token|ApiKey|Bot) +(?=[\w.=-]{16})/i;
const COOKIE = /(?:^|[;\n])\s*(?:([^=;\n]*)=)?([^;\n]*)/g;
const COOKIE_NAME = /sess|sid|auth|token|srf|jwt|remember|login|secret|key/i;
/** Such as dark, en-US, EUR, Europe/Berlin or 25. */
const PREFERENCE =
  /^(?:(?:[A-Z]?[a-z]{1,11}|[A-Z]{1,4})(?:[-_/](?:[A-Z]?[a-z]{1,9}|[A-Z]{2})){0,2}|\d{1,4})$/;
const DELETES = /;\s*(?:max-age=(?:0|-\d+)\s*(?:;|$)|expires=[^;]*\b19[67]\d\b)/i;

export function findInHeader(name: string, text: string, search: SecretSearch): void {
  const kind = search.names.kindOf(name);
  if (kind !== "kept" && kind !== "named" && (name === "cookie" || name === "set-cookie"))
    findInCookies(text, name === "set-cookie", search);
  else if (kind !== "plain") {
    const hasScheme = name.endsWith("authorization") || /^Bearer /i.test(text);
    const start = hasScheme ? (SCHEME.exec(text)?.[0].length ?? 0) : 0;
    const value = text.slice(start);
    addIfSecret(search, kind === "doubtful" || kind === "likely" ? "sure" : kind, {
      start,
      end: text.length,
      name,
      value,
    });
    if (kind !== "kept" && /^Basic /i.test(text)) findInBasic(value, search);
  }
}

/** Elsewhere too, the token in "Bearer abc" is the same credential as the token alone, and each cookie is one. */
export function addFieldIfSecret(
  search: SecretSearch,
  kind: NameKind,
  field: SecretSpan,
  text: string,
): void {
  const { name, value, start } = field;
  const spelled = text.slice(start, field.end);
  if (kind === "likely" && /^(?:set-)?cookie$/i.test(name) && value.includes("=")) {
    const view = field.layers?.[0] === "json" ? withoutJsonEscapes(spelled) : withoutDecoding(spelled);
    const found: SecretSpan[] = [];
    findInCookies(view.text, name.length > "cookie".length, { ...search, found });
    for (const span of found) search.found.push(inSource(span, view, start));
    return;
  }
  const scheme = KNOWN_SCHEME.exec(spelled)?.[0].length;
  addIfSecret(search, kind, scheme ? { ...field, start: start + scheme, value: value.slice(scheme) } : field);
}

function findInBasic(encoded: string, search: SecretSearch): void {
  const [user = "", ...rest] = decodeUtf8(encoded, "base64")?.split(":") ?? [];
  // An API key often stands as the user, with no password.
  if (rest.length > 0)
    addIfSecret(search, "sure", { start: 0, end: 0, name: "password", value: rest.join(":") || user });
}

function findInCookies(text: string, isSet: boolean, search: SecretSearch): void {
  for (const { 0: all, 1: label = "", 2: rest = "", index } of text.matchAll(COOKIE)) {
    if (isSet && index > 0) return;
    const spelled = rest.trim().replace(/^"(.*)"$/, "$1");
    const start = index + all.length - rest.length + rest.indexOf(spelled);
    const name = label.trim();
    const isGone = spelled === "deleted" || (isSet && PREFERENCE.test(spelled) && DELETES.test(text));
    if (isGone) continue;
    const span = { start, end: start + spelled.length, name: `cookie ${name}`, value: cookieValue(spelled) };
    addIfSecret(search, kindOfCookie(name, span.value, search), span);
  }
}

function kindOfCookie(name: string, value: string, { names }: SecretSearch): NameKind {
  const kind = names.kindOf(name);
  if (kind === "kept" || kind === "named") return kind;
  if (kind === "sure" || kind === "doubtful" || kind === "likely" || COOKIE_NAME.test(name))
    return /^(true|false|null|undefined)$/.test(value) ? "plain" : "named";
  return PREFERENCE.test(value) ? "plain" : "named";
}

/** A script reads such a cookie and sends it on decoded. Only what encodes back to the same bytes counts. */
function cookieValue(spelled: string): string {
  if (!spelled.includes("%")) return spelled;
  const { text } = withoutPercentEscapes(spelled);
  return urlEncoded(text) === spelled ? text : spelled;
}
