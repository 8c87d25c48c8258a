// Puts the new system's ids in place of the recorded ones: in what is sent, and in what is expected back.

import { urlEncoded } from "../../../support/text.js";
import { plainLocation } from "../../rules/document-keys.js";
import type { Location } from "../../rules/paths.js";
import { decoded } from "../../rules/routes.js";
import { ANY_KIND, type Kinds, type Resource } from "./kinds.js";
import type { RecordedIds } from "./recorded-ids.js";

/** A value with the name before it: in a path, a query, a subject, markup, JSON, or prose such as "order 3". */
const NAMED_VALUE =
  /(?<=(?:(?:^|[/"'])([A-Za-z][\w-]{0,60}))?\/)[\w%~:@+=.-]+|(?<=(?:^|[?&;])([\w%[\].-]{1,60})=)[^&#\s"'<>]+|(?<=\b([A-Za-z][\w-]{0,60})(?:[.:>]|="|": ?"?|(?: (?:with )?id)? #?))\d+\b(?![.,:]\d)/gi;
const NO_KINDS = (): string[] => [];

function isWordCharacter(code: number): boolean {
  const letter = code | 0x20;
  return (code >= 0x30 && code <= 0x39) || (letter >= 0x61 && letter <= 0x7a);
}

/** For the messages of one exchange. */
export class Carrier {
  readonly #ids: RecordedIds;
  readonly #kinds: Kinds;
  readonly #resource: Resource;

  constructor(ids: RecordedIds, kinds: Kinds, resource: Resource) {
    this.#ids = ids;
    this.#kinds = kinds;
    this.#resource = resource;
  }

  hasMoved(kind: string): boolean {
    return this.#ids.movedKinds.has(kind);
  }

  kindsAt(location: Location): string[] {
    return this.#kinds.at(plainLocation(location), this.#resource);
  }

  /** Whether an id here points at something else: it is neither what the route is about, nor that of an element. */
  isReferenceAt(location: Location, kind: string): boolean {
    const isOwn = this.#resource.isCollection && kind === this.#resource.kind;
    const plain = plainLocation(location);
    return !isOwn && !(typeof plain.at(-2) === "number" && /^_?id$/i.test(String(plain.at(-1))));
  }

  kindsOfSegmentAfter(collection: string): string[] {
    return this.#kinds.named(`${collection} id`, this.#resource.kind, false);
  }

  /** In a query, "from" and "to" are ranges more often than ids. */
  kindsOfParameter(name: string): string[] {
    const kinds = this.#kinds.named(decoded(name), this.#resource.kind, true);
    return kinds.includes(ANY_KIND) && !/id/i.test(name) ? kinds.slice(0, 1) : kinds;
  }

  /** The text of a string or number that stands at `location` in a message. */
  value(text: string, location: Location): string {
    if (!this.#ids.hasMoved) return text;
    const id = this.#ids.mayHaveMoved(text) ? this.#ids.idFor(text, () => this.kindsAt(location)) : undefined;
    return id ?? this.text(text);
  }

  /** An object may be keyed by ids, as in `orders: { "3": … }`. */
  key(key: string, parent: Location): string {
    if (!this.#ids.mayHaveMoved(key)) return key;
    const kinds = (): string[] => (/^\d+$/.test(key) ? this.kindsAt([...parent, 0]) : []);
    return this.#ids.idFor(key, kinds) ?? key;
  }

  /** A URL, or any text that may have ids in it. */
  text(text: string): string {
    if (text.length < this.#ids.shortestCarrier) return text;
    const { movedKinds, needsEncoding } = this.#ids;
    if (movedKinds.size === 0 && !(needsEncoding && /[/=]/.test(text))) return this.#distinctiveIn(text);
    let result = "";
    let done = 0;
    for (const { 0: written, 1: collection, 2: parameter, 3: noun, index } of text.matchAll(NAMED_VALUE)) {
      const moved =
        noun === undefined
          ? this.#inUrl(
              written,
              parameter
                ? this.kindsOfParameter(parameter)
                : collection
                  ? this.kindsOfSegmentAfter(collection)
                  : [],
            )
          : this.#afterNoun(written, noun, text.charAt(index - 1));
      if (moved === undefined) continue;
      result += this.#distinctiveIn(text.slice(done, index)) + moved;
      done = index + written.length;
    }
    return result + this.#distinctiveIn(text.slice(done));
  }

  #inUrl(written: string, kinds: string[]): string | undefined {
    const carried = (part: string): string | undefined => {
      const id = decoded(part);
      const moved = this.#ids.idFor(id, () => kinds);
      return moved === id ? part : moved && urlEncoded(moved);
    };
    const whole = carried(written);
    if (whole !== undefined) return whole;
    // A list of ids, or one with an ending such as ".json" or ":cancel".
    const [, ids = "", ending = ""] = /^(.*?)([.:][a-z]*)?$/i.exec(written) ?? [];
    const parts = ids.split(/(,|%2C)/i);
    const moved = parts.map((part) => (part === written ? undefined : carried(part)));
    if (moved.every((part) => part === undefined)) return undefined;
    return parts.map((part, at) => moved[at] ?? part).join("") + ending;
  }

  /** "orders.3" is an id, but "orders 3" is a count. */
  #afterNoun(digits: string, noun: string, separator: string): string | undefined {
    const kinds = this.#kinds.named(noun, this.#resource.kind, separator === ".");
    return kinds.includes(ANY_KIND) ? undefined : this.#ids.idFor(digits, () => kinds);
  }

  #distinctiveIn(text: string): string {
    const lengths = this.#ids.movedLengths;
    let result = "";
    let done = 0;
    for (let at = 0; lengths.size > 0 && at + this.#ids.shortestCarrier <= text.length; at++) {
      if (at > 0 && isWordCharacter(text.charCodeAt(at - 1)) && text.charAt(at - 3) !== "%") continue;
      let [longest, moved] = [0, ""];
      for (const length of lengths) {
        if (length <= longest || at + length > text.length || isWordCharacter(text.charCodeAt(at + length)))
          continue;
        const id = this.#ids.idFor(text.slice(at, at + length), NO_KINDS);
        if (id !== undefined) [longest, moved] = [length, id];
      }
      if (longest === 0) continue;
      result += text.slice(done, at) + moved;
      done = at + longest;
      at = done - 1;
    }
    return done === 0 ? text : result + text.slice(done);
  }
}
