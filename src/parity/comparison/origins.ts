// The old system and the new one listen in different places, and say so in their links and redirects.

import { escapeRegExp } from "../../support/text.js";

const LOOPBACK_ORIGIN = /^(https?:\/\/)(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;

export interface Move {
  from: string[];
  to: string;
}

export class Origins {
  readonly #forComparing: (text: string) => string;
  readonly #forSending: (text: string) => string;

  readonly #hosts: Set<string>;

  constructor(moves: Move[]) {
    const pairs = moves.flatMap(({ from, to }) =>
      [...from, to].flatMap(spellingsOf).map((origin): [string, string] => [origin, to]),
    );
    this.#hosts = new Set(pairs.map(([origin]) => origin.replace(/^\w+:\/\//, "")));
    this.#forComparing = replacingOrigins(pairs);
    // A public name may be on an allow-list of the new system too.
    const isMoved = ([from, to]: [string, string]): boolean =>
      LOOPBACK_ORIGIN.test(from) && !spellingsOf(to).includes(from);
    this.#forSending = replacingOrigins(pairs.filter(isMoved));
  }

  /** With one name for all the origins of a system. */
  unified(text: string): string {
    return this.#forComparing(text);
  }

  /** Any other Host, such as a tenant's, is a part of the request. */
  isAddress(host: string): boolean {
    return this.#hosts.has(host.toLowerCase());
  }

  carried(text: string): string {
    return this.#forSending(text);
  }
}

function spellingsOf(origin: string): string[] {
  const [, scheme, , port = ""] = LOOPBACK_ORIGIN.exec(origin) ?? [];
  return scheme ? ["127.0.0.1", "localhost", "[::1]"].map((host) => `${scheme}${host}${port}`) : [origin];
}

/** Also where they are percent-encoded, or have their slashes escaped, as PHP writes JSON. */
export function replacingOrigins(pairs: [from: string, to: string][]): (text: string) => string {
  if (pairs.length === 0) return (text) => text;
  const spellings = [String, encodeURIComponent, (origin: string): string => origin.replaceAll("/", "\\/")];
  const all = new Map(
    spellings.flatMap((spelt) => pairs.map(([from, to]) => [spelt(from), spelt(to)] as const)),
  );
  const pattern = new RegExp(
    `(?:${[...all.keys()].map(escapeRegExp).join("|")})(?![\\w-]|[.:]\\w|%3A\\d)`,
    "g",
  );
  return (text) =>
    text.includes("http") ? text.replace(pattern, (origin) => all.get(origin) as string) : text;
}
