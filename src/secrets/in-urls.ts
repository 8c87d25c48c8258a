// Finds credentials in URLs and forms: in parameters, and before the "@" of a host.

import { type EscapeLayer, withoutFormEscapes, withoutPercentEscapes } from "./escapes.js";
import { isInConnection } from "./in-connections.js";
import { findPairs } from "./in-forms.js";
import { addIfSecret, type SecretSearch, type SecretSpan } from "./spans.js";
import { isNoValue } from "./values.js";

const PARAMETER = /(?:^|[?&;#])([^\s?&;#=/"'<>\\]{1,200})=/g;
const USERINFO = /:\/\/([^\s/?#@:"<>\\]{0,500})(?::([^\s/?#"<>\\]{0,2000}))?@/g;
/** People paste a password into the URL of a database as it is. */
const UNESCAPED_PASSWORD = /(?<!https?):\/\/[\w.-]{0,100}:([^\s"<>\\@]{1,200})@/g;
const END_IN_FORM = /&|\r?\n?$/g;
const END_IN_URL = /[&#]|$/g;
const END_IN_PATH = /[;?/&#\s"'<>\\]|$/g;
const END_IN_TEXT = /[&#\s"'<>\\]|[).,]{1,3}(?=\s|$)|$/g;
const MAY_HAVE_PAIRS = /val(?:ue)?=|(?:\]|%5D)=|\.\w+=/i;
const HOLDS_MORE = /%|[:=]\+?["']|["']:/;
const IN_URL: EscapeLayer[] = ["url"];
const MAX_LOOK_BACK = 1000;

/** What the text as a whole is. */
export type TextKind = "url" | "form" | "text";

export function findInUrls(text: string, whole: TextKind, search: SecretSearch): void {
  if (text.includes("=")) findParameters(text, whole, search);
  if (text.includes("@")) findUserinfo(text, search);
}

function findParameters(text: string, whole: TextKind, search: SecretSearch): void {
  const mayHavePairs = whole !== "text" && MAY_HAVE_PAIRS.test(text);
  const mayHoldMore = whole === "text" ? text.includes("%") : HOLDS_MORE.test(text);
  const fields: SecretSpan[] = [];
  let foundTo = 0;
  let searchedTo = 0;
  for (const match of text.matchAll(PARAMETER)) {
    const start = match.index + match[0].length;
    if (start < foundTo) continue;
    const spelledName = match[1] as string;
    const name = /[%+]/.test(spelledName) ? withoutFormEscapes(spelledName).text : spelledName;
    const kind = search.names.kindOf(name);
    if (kind === "plain" && (start < searchedTo || !(mayHavePairs || mayHoldMore))) continue;
    if (
      whole === "text" &&
      (!isInUrl(text, start) || (text[match.index] === ";" && isInConnection(text, start)))
    )
      continue;
    const end = endOfValue(text, match.index, start, whole);
    const spelled = text.slice(start, end);
    if (kind !== "plain") {
      foundTo = end;
      addIfSecret(search, kind === "doubtful in a URL" ? "doubtful" : kind, parameter(name, spelled, start));
    }
    if (mayHavePairs) fields.push(parameter(name, spelled, start));
    searchedTo = end;
    if (HOLDS_MORE.test(spelled)) search.within(withoutFormEscapes(spelled), start);
  }
  if (mayHavePairs) findPairs(text, fields, search);
}

function parameter(name: string, spelled: string, start: number): SecretSpan {
  const { text: value } = withoutFormEscapes(spelled);
  const withPlus = spelled.includes("+") ? withoutPercentEscapes(spelled).text : undefined;
  return { start, end: start + spelled.length, name, value, withPlus, isParameter: true, layers: IN_URL };
}

function endOfValue(text: string, separator: number, start: number, whole: TextKind): number {
  const isInPath = text[separator] === ";" && !text.endsWith("&amp", separator);
  const end = isInPath ? END_IN_PATH : { form: END_IN_FORM, url: END_IN_URL, text: END_IN_TEXT }[whole];
  end.lastIndex = start;
  return end.exec(text)?.index ?? text.length;
}

function findUserinfo(text: string, search: SecretSearch): void {
  for (const { 0: all, 1: value = "", index } of text.matchAll(UNESCAPED_PASSWORD)) {
    const end = index + all.length - 1;
    if (/[/?#]/.test(value) && !/^\d+[/?]/.test(value))
      addIfSecret(search, search.names.kindOf("password"), {
        start: end - value.length,
        end,
        name: "password",
        value,
      });
  }
  for (const { 0: all, 1: user = "", 2: password, index } of text.matchAll(USERINFO)) {
    // A name with no password is often a token.
    const [name, spelled] = password ? ["password", password] : ["userinfo", user];
    const end = index + all.length - (password === "" ? 2 : 1);
    const kind = search.names.kindOf(name) === "kept" ? "kept" : password ? "named" : "plural";
    const { text: value } = withoutPercentEscapes(spelled);
    // The port and the settings of jdbc:sqlserver://db:1433;password=p@ss.
    if (isNoValue(value) || /^\d+;\w+=/.test(value)) continue;
    addIfSecret(search, kind, {
      start: end - spelled.length,
      end,
      name,
      value,
      isParameter: true,
      layers: IN_URL,
    });
  }
}

/** Whether the word that leads up to `at` is the start of a URL. */
export function isInUrl(text: string, at: number): boolean {
  let start = at;
  while (start > 0 && at - start < MAX_LOOK_BACK && !endsWord(text.charCodeAt(start - 1))) start--;
  return /^[/#]|:\/\/|[?&][\w.%[\]-]{1,200}=/.test(text.slice(start, at));
}

const WORD_ENDS = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[\s"'<>{}`]/.test(String.fromCharCode(code))),
);

function endsWord(code: number): boolean {
  return code < 128 && WORD_ENDS[code] === 1;
}
