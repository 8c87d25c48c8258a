// The secrets that this process knows. All that Lackmus prints, or writes for a reader, passes `conceal` or `concealData`.

import { stripVTControlCharacters } from "node:util";
import { tellParent } from "../support/parent.js";
import { isSecretVariable, OUR_VARIABLE, secretsIn } from "./in-settings.js";
import { type Hit, KnownSecrets } from "./known-secrets.js";

/** Fields by which a program finds its way in a result. */
const IDENTIFIERS = new Set([
  ...["id", "ids", "covers", "criteria", "from", "to", "check", "hash", "commit", "plan"],
  ...["file", "files", "path", "root", "route", "journal", "savedAs"],
  ...["kind", "verdict", "convergence", "outcome", "state", "source", "cause", "command", "change", "level"],
]);

const known = new KnownSecrets();
const seen = new Set<string>();
let hasReadOwn = false;

/** A value that is a credential for sure, such as one that replay has bound. It shows as `{{name}}`. */
export function learnSecret(name: string, value: string, isLasting = false): void {
  ownSecrets().add({ name, value, isLasting, isSure: !isLasting || OUR_VARIABLE.test(name) });
  tellParent({ secret: [name, value, isLasting] });
}

export function learnVariables(env: Record<string, string | undefined>): void {
  for (const [name, value] of Object.entries(env)) {
    if (!value || seen.has(`${name}=${value}`)) continue;
    seen.add(`${name}=${value}`);
    if (isSecretVariable(name, value)) learnSecret(name.replace(/\W/g, "_"), value, true);
    learnSecretsIn(value);
  }
}

/** For a command or a setting, which may hold a URL with a password. */
export function learnSecretsIn(text: string): void {
  for (const [name, value] of secretsIn(text)) learnSecret(name, value, true);
}

export function conceal(text: string): string {
  return concealed(text, false);
}

/** Plain data with each of its texts concealed. It copies only the parts that change. */
export function concealData<Data>(data: Data): Data {
  return ownSecrets().isEmpty ? data : (concealedPart(data, "") as Data);
}

/** `hits` may overlap. A line break within one stays if `keepsLines`. */
export function replaceHits(text: string, hits: Hit[], keepsLines = false): string {
  let [result, at] = ["", 0];
  for (const { start, end, name } of hits.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (end <= at) continue;
    const hidden = text.slice(Math.max(start, at), end);
    if (keepsLines) result += text.slice(at, start) + hidden.replace(/\S.*/g, () => `{{${name}}}`);
    else if (start >= at) result += `${text.slice(at, start)}{{${name}}}`;
    at = end;
  }
  return result + text.slice(at);
}

function concealed(text: string, isIdentifier: boolean): string {
  const hits = ownSecrets().hitsIn(text, isIdentifier);
  const result = hits.length === 0 ? text : replaceHits(text, hits);
  if (!result.includes("\x1b")) return result;
  // A test runner's diff changes the colour in the middle of a value.
  const plain = stripVTControlCharacters(result);
  const rest = known.hitsIn(plain, isIdentifier);
  return rest.length === 0 ? result : replaceHits(plain, rest);
}

function concealedPart(part: unknown, field: string): unknown {
  // A placeholder among the characters of a base64 body would leave nothing to decode.
  if (typeof part === "string") return field === "base64" ? part : concealed(part, IDENTIFIERS.has(field));
  if (typeof part !== "object" || part === null) return part;
  // A large verdict has some 100,000 small objects, so nothing is allocated for one that stays.
  if (Array.isArray(part)) {
    let copy: unknown[] | undefined;
    for (let at = 0; at < part.length; at++) {
      const item = concealedPart(part[at], field);
      if (Object.is(item, part[at])) continue;
      copy ??= [...part];
      copy[at] = item;
    }
    return copy ?? part;
  }
  if ((Object.getPrototypeOf(part) ?? Object.prototype) !== Object.prototype) return part;
  let changes: Map<string, [string, unknown]> | undefined;
  for (const key in part) {
    const value = (part as Record<string, unknown>)[key];
    const newKey = concealed(key, true);
    const newValue = concealedPart(value, key);
    if (newKey !== key || !Object.is(newValue, value))
      changes = (changes ?? new Map()).set(key, [newKey, newValue]);
  }
  return changes
    ? Object.fromEntries(Object.entries(part).map((entry) => changes.get(entry[0]) ?? entry))
    : part;
}

/** Read at the first need, so that a command which shows nothing pays nothing. */
function ownSecrets(): KnownSecrets {
  if (!hasReadOwn) {
    hasReadOwn = true;
    learnVariables(process.env);
  }
  return known;
}
