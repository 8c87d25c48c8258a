// Masks with a pattern for a body as a whole. They match in its source, so their matches are cut out before it is
// parsed. Each leaves a numbered mark, by which it finds its partner once the two documents are aligned.

import type { Difference } from "../../../core/compare/difference.js";
import type { Json } from "../../../support/exact-json.js";
import { groupBy } from "../../../support/lists.js";
import { isIgnoredAt, type MaskTree, nodeAt } from "../../rules/mask-tree.js";
import { childOf, type Location } from "../../rules/paths.js";
import { cutOut } from "../../rules/patterns.js";
import type { Mask } from "../../rules/rules.js";
import type { ExchangeContext } from "../context.js";
import type { LeafMismatch } from "../difference.js";
import { canCheck, leafMismatch } from "../leaves.js";

/** A serial is two characters for private use, which no later pattern takes for digits. */
const SERIAL = /[\ue000-\uefff]{2}(?=›)/g;
const [FIRST_CODE, BASE] = [0xe000, 0x1000];

/** What a mask matched in the two sources. */
export interface MatchPair {
  mask: Mask;
  old: string;
  now: string | undefined;
  /** Of the body, and of the value that holds the match. */
  body: Location;
  location: Location;
}

export function withoutSerials(text: string): string {
  return text.includes("›") ? text.replace(SERIAL, "") : text;
}

export class SourceMasks {
  readonly sources: [old: string, now: string];
  /** By their serials. */
  readonly #matches: Map<string, { mask: Mask; text: string }>[];

  constructor(masks: Mask[], old: string, now: string) {
    const serialOf = (at: number): string =>
      String.fromCharCode(FIRST_CODE + Math.floor(at / BASE), FIRST_CODE + (at % BASE));
    const cuts = [old, now].map((text) =>
      cutOut(text, masks, (mask, at) => `‹${mask.data.as}${serialOf(at)}›`),
    );
    this.sources = cuts.map(({ rest }) => rest) as [string, string];
    this.#matches = cuts.map(({ matches }) => new Map(matches.map((match, at) => [serialOf(at), match])));
  }

  get recordedIds(): string[] {
    return [...(this.#matches[0]?.values() ?? [])].flatMap(({ mask, text }) =>
      mask.data.as === "id" ? text : [],
    );
  }

  /** Takes the serials out of the two opened documents, which it changes. */
  pairIn(documents: [old: Json, now: Json], location: Location): MatchPair[] {
    const pairs: MatchPair[] = [];
    const take = (side: number, serials: Iterable<string>): Map<Mask, { mask: Mask; text: string }[]> => {
      const matches = this.#matches[side];
      const taken = [...serials].flatMap((serial) => {
        const match = matches?.get(serial);
        matches?.delete(serial);
        return match ?? [];
      });
      return groupBy(taken, ({ mask }) => mask);
    };
    const pair = (serials: Iterable<string>[], at: Location): void => {
      const others = take(1, serials[1] ?? []);
      for (const [mask, matches] of take(0, serials[0] ?? []))
        for (const [nth, { text }] of matches.entries()) {
          const now = others.get(mask)?.[nth]?.text;
          pairs.push({
            mask,
            old: withoutSerials(text),
            now: now && withoutSerials(now),
            body: location,
            location: at,
          });
        }
    };
    const visit = (owners: (Json | undefined)[], at: Location): void => {
      const keysOf = (owner: Json | undefined): (string | number)[] =>
        Array.isArray(owner) ? [...owner.keys()] : typeof owner === "object" ? Object.keys(owner ?? {}) : [];
      for (const key of new Set(owners.flatMap(keysOf))) {
        const values = owners.map((owner) => childOf(owner, key));
        const serials = values.map((value) => (typeof value === "string" && value.match(SERIAL)) || []);
        if (serials.some(({ length }) => length > 0)) pair(serials, [...at, key]);
        for (const [side, value] of values.entries())
          if (typeof value === "string") Reflect.set(owners[side] as object, key, withoutSerials(value));
        if (values.some((value) => typeof value === "object")) visit(values, [...at, key]);
      }
    };
    if (this.#matches.every(({ size }) => size === 0)) return pairs;
    visit(documents, location);
    // Those in what the parser drops, such as a comment.
    pair(
      this.#matches.map((matches) => [...matches.keys()]),
      location,
    );
    return pairs;
  }
}

/** Before the walk, since it binds ids. A match without a partner shows there, as a difference of its mark. */
export function checkMatches(
  context: ExchangeContext,
  matches: MatchPair[],
  tree: MaskTree | undefined,
): { differences: Difference<LeafMismatch>[]; used: Mask[] } {
  const differences = matches.flatMap(({ mask, old, now, body, location }) => {
    if (!tree || now === undefined || isIgnoredAt(tree, location)) return [];
    // So that the value counts as masked.
    nodeAt(tree, location, false).patterns ??= [];
    const mismatch = leafMismatch(context, { mask }, old, now, body, new Set());
    const cause = mismatch && { expected: old, actual: now, ...mismatch };
    return cause ? { path: location, expected: old, actual: now, cause } : [];
  });
  return { differences, used: matches.flatMap(({ mask, old }) => (canCheck(mask.data, old) ? mask : [])) };
}
