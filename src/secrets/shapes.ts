// Finds the credentials that need no name: private keys, JWTs, keys with their maker's prefix, and "Bearer …".

import { decodeUtf8, withoutDecoding } from "./escapes.js";
import { blockOf, matchAt } from "./literals.js";
import type { SecretSearch } from "./spans.js";
import { anyOf } from "./vocabulary.js";

/** A placeholder's name, the prefix and the rest. Makers lengthen their keys, so the rest has only a least length. */
const KEYS: [name: string, prefix: string, rest: string, least: number][] = [
  ["stripe key", "[sr]k_(?:live|test|prod)_", "[A-Za-z\\d]", 10],
  ["webhook secret", "whsec_", "[A-Za-z\\d+/=]", 24],
  ["github token", "gh[pousr]_", "\\w", 30],
  ["github token", "github_pat_", "\\w", 30],
  ["gitlab token", "gl(?:pat|dt|rt|cbt|ptt|ft|ffct|imt|agent|oas|soat)-", "[\\w.-]", 20],
  ["aws access key id", "A[KS]IA", "[A-Z\\d]", 16],
  ["slack token", "x(?:(?:oxe\\.x)?ox[abeoprs]|app)-(?=\\d)", "[A-Za-z\\d-]", 10],
  ["google api key", "AIza", "[\\w-]", 30],
  ["google token", "ya29\\.", "[\\w.-]", 20],
  ["google client secret", "GOCSPX-", "[\\w-]", 20],
  ["anthropic key", "sk-ant-", "[\\w-]", 20],
  ["openai key", "sk-(?:proj|svcacct|admin|or-v1)-", "[\\w-]", 20],
  ["openai key", "sk-", "[A-Za-z\\d]", 32],
  ["npm token", "npm_", "[A-Za-z\\d]", 36],
  ["pypi token", "pypi-AgE", "[\\w-]", 50],
  ["rubygems key", "rubygems_", "[a-f\\d]", 48],
  ["sendgrid key", "SG\\.[\\w-]{16,32}\\.", "[\\w-]", 16],
  ["brevo key", "xkeysib-", "[A-Za-z\\d-]", 64],
  ["shopify token", "shp(?:at|ca|pa|ss)_", "[a-fA-F\\d]", 32],
  ["square token", "sq0(?:atp|csp)-", "[\\w-]", 22],
  ["digitalocean token", "do[opr]_v1_", "[a-f\\d]", 64],
  ["hugging face token", "hf_", "[A-Za-z\\d]", 34],
  ["vault token", "hv[sb]\\.", "[\\w-]", 24],
  ["databricks token", "dapi", "[a-f\\d]", 32],
  ["doppler token", "dp\\.pt\\.", "[A-Za-z\\d]", 40],
  ["grafana token", "gl(?:sa|c)_", "[\\w+/=]", 32],
  ["heroku key", "HRKU-", "[\\w-]", 36],
  ["linear key", "lin_api_", "[A-Za-z\\d]", 40],
  ["notion token", "ntn_", "[A-Za-z\\d]", 40],
  ["planetscale token", "pscale_(?:tkn|oauth|pw)_", "[\\w=.-]", 32],
  ["postman key", "PMAK-", "[a-f\\d-]", 59],
  ["pulumi token", "pul-", "[a-f\\d]", 40],
  ["sentry token", "sntry[su]_", "[\\w+/=]", 64],
  ["password hash", "\\$(?:2[abxy]|argon2(?:id|i|d)|scrypt|pbkdf2[\\w-]{0,10}|[56y])\\$", "[\\w$=,./+-]", 40],
  ["password hash", "pbkdf2[_:]sha\\d{1,3}[$:]", "[\\w$=./+-]", 40],
  ["age key", "AGE-SECRET-KEY-1", "[A-Z\\d]", 58],
];
const SHAPES = KEYS.map(([name, prefix, rest, least]) => ({
  name,
  pattern: new RegExp(`(?:${prefix})(${rest}{${least}}${rest}*)`, "y"),
}));
/** "-----BEGIN" */
const BASE64_PEM = "LS0tLS1CRUdJT";
const OTHERS = [
  "eyJ",
  BASE64_PEM,
  "[Bb]earer ",
  "BEARER ",
  "Basic ",
  "PRIVATE KEY",
  "Private-Lines: ",
  "hooks\\.slack\\.com/",
];

const START = new RegExp(anyOf([...KEYS.map(([, prefix]) => prefix), ...OTHERS]), "g");
/** A key begins a word, or follows an escape such as \n or %20. */
const BEFORE = /(?:^|[^A-Za-z\d]|\\[nrt]|%[\dA-F]{2})$/i;

// A count such as {10,} would overflow the stack on a word of megabytes.
const WORD = /[\w.-]+/y;
const BASE64 = /[\w+/-]+={0,2}/y;
const JWT = /^[\w-]{13}[\w-]*\.(?:[\w-]*\.[\w-]+\.[\w-]+\.[\w-]+|[\w-]+\.[\w-]*)/;
const BEARER = /Bearer +([\w.~+/|:-]*[\w~+/-]=*)/iy;
const BASIC = /Basic +([A-Za-z\d+/]+={0,2})/y;
const SLACK_WEBHOOK =
  /hooks\.slack\.com\/(?:services|workflows|triggers)\/(?:[A-Z\d]{1,30}\/){1,3}([A-Za-z\d]+)/y;
const PUTTY =
  /Private-Lines: \d{1,3}\r?\n((?:[A-Za-z\d+/=]{1,80}\r?\n){0,200}?[A-Za-z\d+/=]{1,80})\r?\nPrivate-MAC/y;
const PEM_MARK = /-{4,5} ?(BEGIN|END) [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}/;
/** Base64 and headers such as Proc-Type, in lines that may be those of a diff or strings of a program. */
const PEM_BODY = /[\w+/=\s:,.()"'\\-]*/y;
const BASE64_LINE = /^[\s+-]*[A-Za-z\d+/=]{1,80}\s*$/;

export function findShapes(text: string, search: SecretSearch): void {
  let wordEnd = 0;
  for (let match = matchAt(START, text, 0); match; ) {
    const { 0: prefix, index: at } = match;
    let end = at;
    if (prefix === "eyJ" || prefix === BASE64_PEM) {
      // Each word is read once.
      const word = at < wordEnd ? "" : (matchAt(WORD, text, at)?.[0] ?? "");
      wordEnd = Math.max(wordEnd, at + word.length);
      const jwt = prefix === "eyJ" ? JWT.exec(word)?.[0] : undefined;
      end = jwt || !word ? found(search, "jwt", at, jwt) : findInBase64(text, at, search);
    } else if (prefix === "PRIVATE KEY") end = findPem(text, at, search);
    else if (BEFORE.test(text.slice(Math.max(0, at - 3), at))) end = findAfterPrefix(text, at, search);
    match = matchAt(START, text, Math.max(end, at + 1));
  }
}

/** JSON or PEM in base64 that holds a password or a private key is replaced whole. A cursor with a token in it stays. */
function findInBase64(text: string, at: number, search: SecretSearch): number {
  const word = matchAt(BASE64, text, at)?.[0] as string;
  const before = search.found.length;
  search.within(withoutDecoding(decodeUtf8(word, "base64") ?? ""), 0);
  const inner = search.found
    .splice(before)
    .find(({ name, isKept }) => !isKept && (name === "private key" || search.names.isOfPassword(name)));
  if (inner) found(search, `${inner.name} base64`, at, word);
  return at + word.length;
}

/** Gives how far it has read. */
function findAfterPrefix(text: string, at: number, search: SecretSearch): number {
  const [slack, putty, bearer, basic] = [SLACK_WEBHOOK, PUTTY, BEARER, BASIC].map((each) =>
    matchAt(each, text, at),
  );
  const match = slack ?? putty ?? bearer ?? basic;
  if (match) {
    const value = match[1] as string;
    const start = at + match[0].lastIndexOf(value);
    if (slack || putty) return found(search, slack ? "slack webhook" : "private key", start, value);
    const isToken = bearer
      ? value.length >= 8 && isMixed(value) && !value.includes("://")
      : /^[^\p{Cc}:]*:[^\p{Cc}]*$/u.test(decodeUtf8(value, "base64") ?? "") && value.length >= 8;
    return isToken && !value.startsWith("eyJ") ? found(search, "authorization", start, value) : at;
  }
  for (const { name, pattern } of SHAPES) {
    const key = matchAt(pattern, text, at);
    if (!key) continue;
    // Such as sk_test_xxxxxxxxxxxx in a manual. AKIA also turns up within base64.
    const isInBase64 = name.startsWith("aws") && (key[0].length > 20 || /[a-z+]/.test(text.charAt(at + 20)));
    if (!isInBase64 && (isMixed(key[1] as string) || name.startsWith("aws")))
      found(search, name, at, key[0].replace(/\.$/, ""));
    return at + key[0].length;
  }
  return at;
}

/** Not so a word, a CONSTANT or a camelCase name. */
function isMixed(value: string): boolean {
  return (
    /\d/.test(value) ||
    (value.length >= 16 && /[a-z]/.test(value) && /[A-Z]{2}/.test(value) && !value.includes("."))
  );
}

/** A diff may show only the start of a key, or only its end. */
function findPem(text: string, at: number, search: SecretSearch): number {
  const from = Math.max(0, at - 42);
  const mark = [...text.slice(from, at + 24).matchAll(new RegExp(PEM_MARK, "g"))].at(-1);
  if (!mark || from + mark.index + mark[0].length < at) return at;
  const [start, bodyStart] = [from + mark.index, from + mark.index + mark[0].length];
  let span: [number, number] | undefined;
  if (mark[1] === "END") span = [startOfBase64(text, start), start];
  else {
    const closing = text.indexOf("----", bodyStart);
    const end = closing < 0 ? undefined : PEM_MARK.exec(text.slice(closing, closing + 70));
    const body = text.slice(bodyStart, closing < 0 ? undefined : closing);
    const isWhole = end?.[1] === "END" && end.index <= 1 && matchAt(PEM_BODY, body, 0)?.[0] === body;
    if (isWhole && /[A-Za-z\d+/]{8}/.test(body) && (!/["']/.test(body) || /[A-Za-z\d+/]{40}/.test(body)))
      span = [start, closing + end.index + end[0].length];
    else span = [bodyStart, endOfBase64(text, bodyStart)];
  }
  const block = blockOf(text, ...span, "private key");
  if (!/[A-Za-z\d+/]{40}|----$/.test(block.value)) return at;
  search.found.push(block);
  return Math.max(span[1], at);
}

function startOfBase64(text: string, mark: number): number {
  const lines = text.slice(Math.max(0, mark - 8000), mark).split("\n");
  const indent = lines.pop() as string;
  if (!/^[\s+]*$/.test(indent)) return mark;
  let start = mark - indent.length;
  for (let line = lines.pop(); line !== undefined && BASE64_LINE.test(line); line = lines.pop())
    start -= line.length + 1;
  return start;
}

function endOfBase64(text: string, from: number): number {
  const line = /\r?\n[ \t+-]{0,100}[A-Za-z\d+/=]{1,4000}(?=\r?$)/my;
  let end = from;
  for (let match = matchAt(line, text, end); match; match = matchAt(line, text, end)) end += match[0].length;
  return end;
}

function found(search: SecretSearch, name: string, start: number, value = ""): number {
  if (value && search.names.kindOf(name) !== "kept")
    search.found.push({ start, end: start + value.length, name, value });
  return start + value.length;
}
