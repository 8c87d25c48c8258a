// Decides by its name and its value whether a field holds a credential.

import { isCaptionOrComplaint, isNoValue, looksLikePassword, looksLikeToken } from "./values.js";
import {
  ASCII_WORD,
  anyOf,
  type FieldRole,
  HINTS,
  kindOfName,
  type NameKind,
  namesPassword,
  roleOfName,
} from "./vocabulary.js";

/** A refusal is an answer with a status of 400 or more. */
export type Side = "request" | "answer" | "refusal";

export interface NameOptions {
  /** More names of headers, cookies, parameters and fields that hold credentials. */
  secrets?: string[];
  /** Names that hold none, though they look like it. */
  keep?: string[];
}

export const MAX_NAME_LENGTH = 200;
const MAX_CACHED_NAMES = 5000;
const SMALL_NUMBER = /^-?\d{1,3}(\.\d+)?$/;

export class Names {
  readonly #hints: RegExp;
  readonly #secrets: Set<string>;
  readonly #keep: Set<string>;
  readonly kindOf = cached((name) => this.#classify(name));
  readonly roleOf: (name: string) => FieldRole = cached(roleOfName);
  readonly isOfPassword = cached(namesPassword);

  constructor({ secrets = [], keep = [] }: NameOptions) {
    this.#secrets = new Set(secrets.map(lettersOf));
    this.#keep = new Set(keep.map(lettersOf));
    // Three characters are room for a separator, even a percent-encoded one.
    const own = [...this.#secrets, ...this.#keep]
      .filter(Boolean)
      .map((name) => [...name].join('[^"\\n]{0,3}?'));
    this.#hints = new RegExp(anyOf([...HINTS, ...own]), "gi");
  }

  /** Where the next piece stands that could belong to a credential or its name, or -1. */
  nextHint(text: string, from: number): number {
    this.#hints.lastIndex = from;
    return this.#hints.exec(text)?.index ?? -1;
  }

  #classify(name: string): NameKind {
    const path = name.split(/[[\].:/]/).filter(Boolean);
    // As in password[text] or tokens.0.
    const isBelow =
      path.length > 1 &&
      (this.roleOf(path.at(-1) as string) === "value" || /^\d+$/.test(path.at(-1) as string));
    const spellings = [name, ...path.slice(isBelow ? -2 : -1)].map(lettersOf);
    if (spellings.some((spelling) => this.#keep.has(spelling))) return "kept";
    if (spellings.some((spelling) => this.#secrets.has(spelling))) return "named";
    return kindOfName(isBelow ? path.slice(0, -1).join(".") : name);
  }
}

export function holdsCredential(kind: NameKind, value: string, side: Side): boolean {
  if (kind === "named") return value !== "";
  if (kind === "plain" || isNoValue(value)) return false;
  if (side !== "request" && isCaptionOrComplaint(value, side === "refusal")) return false;
  if (kind === "sure") return !SMALL_NUMBER.test(value) || (side === "request" && value.length > 2);
  if (kind === "plural") return value.length >= 8 && !/^\d+$/.test(value);
  if (kind === "likely") return looksLikePassword(value);
  // As in "auth": "ada:hunter2".
  const password = side === "request" ? /^[\w.@-]{1,100}:([^/]*)$/.exec(value)?.[1] : undefined;
  return kind === "doubtful" && (looksLikeToken(value) || looksLikePassword(password ?? ""));
}

/** For a place where a name says less than that of a field does. The user's word holds there too. */
export function downgraded(kind: NameKind): NameKind {
  return kind === "sure" || kind === "plural" ? "likely" : kind;
}

/** For a name in a sentence or a list, where even the user's word says little of what follows it. */
export function downgradedEvenIfNamed(kind: NameKind): NameKind {
  return kind === "named" ? "likely" : downgraded(kind);
}

/** Whether some value under a name of this kind is a credential, or is exempt. */
export function isSensitive(kind: NameKind): boolean {
  return kind !== "plain" && kind !== "doubtful in a URL";
}

function cached<T>(compute: (name: string) => T): (name: string) => T {
  const results = new Map<string, T>();
  return (whole) => {
    const name = whole.length > MAX_NAME_LENGTH ? whole.slice(-MAX_NAME_LENGTH) : whole;
    let result = results.get(name);
    if (result === undefined) {
      if (results.size >= MAX_CACHED_NAMES) results.clear();
      result = compute(name);
      results.set(ownCopyOf(name), result);
    }
    return result;
  };
}

/** It never ends in "_" and a number, which tells the values of one name apart. */
export function placeholderNameOf(name: string): string {
  const words = (name.match(ASCII_WORD) ?? []).join("_").toUpperCase().slice(0, 60);
  return words.replace(/_(?=\d|$)/g, "") || "VALUE";
}

/** A slice would keep the whole body in memory. */
export function ownCopyOf(text: string): string {
  return JSON.parse(JSON.stringify(text));
}

export function lettersOf(name: string): string {
  return name.toLowerCase().replace(/[^a-z\d\xaa-\uffff]/g, "");
}
