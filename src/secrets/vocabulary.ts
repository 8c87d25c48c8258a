// The words that make a name one of a credential, and those that say what a field near it is for.

import { groupBy } from "../support/lists.js";

/** "kept" and "named" are the user's word. A "likely" or "doubtful" name counts only with a value that fits. */
export type NameKind =
  "kept" | "named" | "sure" | "plural" | "likely" | "doubtful" | "doubtful in a URL" | "plain";

/** In `{"name": "password", "value": "…", "id": 7}`, these are a label, a value and a description. */
export type FieldRole = "label" | "value" | "description" | "other";

const TRANSLATED =
  "passwort|kennwort|mot ?de ?passe|contrasen[ay]|senha|wachtwoord|has[lł]o|losenord|passord|adgangskode|salasana|" +
  "jelszo|parola|пароль|密码|密碼|パスワード|비밀번호";
// These are matched against the words of a name, in lower case and with a space between them.
const PASSWORD = `pass ?(word|wd|w|phrase|code)|(^| |user|admin|root|db|new|old)(pwd?|psw|pswd|mdp|heslo|sifre)|${TRANSLATED.normalize("NFD")}`;
const KEY =
  "(api|access|secret|priv(ate)?|signing|auth|session|subscription|encryption|master|app|functions|shared) ?key";
const IS_PASSWORD = new RegExp(`(${PASSWORD}| pass|secrets|credentials?)$|passwords$`);
const SURE = new RegExp(
  `(${PASSWORD}|secret|token|${KEY}|sess(ion)? ?id|[cx]srf|jwt|authorization|code verifier|secret (key base|string)|secure ?string|geheimnis|` +
    "(secret|security) answer|client assertion|saml ?response|(mfa|2 ?fa|otp|auth|authorization|verification|recovery|backup|reset) code|" +
    "(seed|recovery|secret) phrase)$|(^| )([th]?otp|pin( code)?|cvv|cvc|psk)$|" +
    "(^|(user|admin|root|login|auth|db|database|sql|pg|redis|new|old|smtp|e?mail|ftp|proxy|store|key) ?)pass$",
);
const PLURAL = new RegExp(`(password|secret|token|${KEY}|session ?id|(recovery|backup) code)s$|^mnemonic$`);
const LIKELY = /(^| )(credentials?|clave)$|^(set )?cookies?$/;
const DOUBTFUL =
  /(^| )(session|sid|auth|authentication|bearer|signature|sig|hmac|pass|(account|client|license) ?key( data)?)$/;
/** A variable such as STRIPE_KEY. */
const KEY_VARIABLE = /^(?!.*(?:PUB|SITE|CACHE|PARTITION|SORT|OBJECT|STORAGE|GPG))[A-Z][A-Z\d_]*_KEY$/;
const QUALIFIER =
  / (confirm(ation|ed)?|repeat|again|hash|digest|value|new|old|current|plain( ?text)?|raw|base|b|hex|pem|sha|ed|v|\d+)$/;
const FLAG_OR_LIMIT =
  /^(has|is|can|show|hide|forgot|use|needs?|requires?|allow|include|enable|max|min|num|total) /;
const PAGING =
  /(next|prev|previous|page|paging|pagination|continuation|cursor|sync|delta|skip|resume|resumption) ?tokens?$/;
const IDEMPOTENCY = /idempotency/;

/** Any text with a credential that can be found by a name holds one of these. Escaped letters may hide a name. */
export const HINTS = [
  "pass|pw|psw|psk|phrase|mnemonic|sec[ru][er]|sensitive|masked|answer|token|key|kty|sess|sid(?!e)|srf|jwt|otp",
  "auth(?!or[^i])|pin(?!g)|cv[vc]|code|assertion|saml|bearer|basic|cookie|credential|sig(?!n[^ai])|hmac|curl |mysql",
  "mdp|heslo|ifre|kennw|geheim|contrase|clave|senha|wachtw|has[lł]o|senord|adgangs|salasana|jelsz|parola",
  "пароль|密[码碼]|パスワード|비밀번호|@[\\w[]|%[4-7c-e][\\da-f]",
].flatMap((line) => line.split("|"));

export const ASCII_WORD = /[A-Z]+s?(?![a-z])|[A-Z]?[a-z]+|\d+/g;
const LABEL =
  /^(?:(?:param(?:eter)?|field|attr(?:ibute)?|prop(?:erty)?|header|var(?:iable)?|setting|option|config|meta) ?(?:name|key|type|id)?|name|key|k|n|type|kind|label|id|path|column)$/;
const VALUE =
  /^(?:(?:\w+ )?values?|val|v|s|text|content|answer|data|string|raw|plain ?(?:text)?|clear ?(?:text)?|new|old|current|first|second|confirm(?:ation)?|repeat|hash|set|eq|equals)$/;
const DESCRIPTION =
  /(?:^| )(?:u?u?ids?|names?|types?|kind|label|title|description|message|msg|errors?|code|hint|help|placeholder|example|format|pattern|status|state|version|algorithm|alg|scopes?|ur[il]s?|href|links?|path|file|ref|from|arn|at|on|by|date|time|expires|expiry|length|policy|rules?|required|enum|user|username|login|email|host|address|region|provider|method|mode|symbol|prefix|fingerprint|metadata|properties|schema)$|^(?:is|has|min|max|last|created|updated|public) /;

/** One pattern for them all. Each must have no "|" outside a group. Grouped by their first letter, it is three times as fast. */
export function anyOf(patterns: string[]): string {
  const groups = groupBy(patterns, (pattern) => /^\w?/.exec(pattern)?.[0] as string);
  return [...groups]
    .map(([first, all]) => `${first}(?:${all.map((each) => each.slice(first.length)).join("|")})`)
    .join("|");
}

export function kindOfName(name: string): NameKind {
  const words = stemOf(name);
  if (FLAG_OR_LIMIT.test(words) || PAGING.test(words) || IDEMPOTENCY.test(words)) return "plain";
  if (SURE.test(words)) return "sure";
  if (PLURAL.test(words)) return "plural";
  if (LIKELY.test(words)) return "likely";
  if (DOUBTFUL.test(words) || KEY_VARIABLE.test(name)) return "doubtful";
  return words === "key" || words === "code" ? "doubtful in a URL" : "plain";
}

export function roleOfName(name: string): FieldRole {
  const words = spaced(name);
  if (LABEL.test(words)) return "label";
  if (VALUE.test(words)) return "value";
  return DESCRIPTION.test(words) ? "description" : "other";
}

/** People choose such a credential, so it need not look random. */
export function namesPassword(name: string): boolean {
  return IS_PASSWORD.test(stemOf(name));
}

function stemOf(name: string): string {
  let words = spaced(name.slice(-200));
  while (QUALIFIER.test(words)) words = words.replace(QUALIFIER, "");
  return words;
}

function spaced(name: string): string {
  // Unicode's classes take milliseconds to compile.
  const words = /[\x80-\uffff]/.test(name)
    ? name
        .normalize("NFD")
        .replace(/[\u0300-\u036f]/g, "")
        .match(/\p{Lu}+s?(?!\p{Ll})|\p{Lu}?\p{Ll}+|\d+|[\p{Lo}\p{Lm}\p{M}]+/gu)
    : name.match(ASCII_WORD);
  return (words ?? []).join(" ").toLowerCase();
}
