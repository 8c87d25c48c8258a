// Proposes which items of two lists belong together, so that one that was put in does not shift the rest.
// It decides nothing: each pair is then compared, and an item without a partner is a difference.

import { firstIndex, groupBy } from "../../../support/lists.js";

/** Up to this many pairs are all scored. */
const MAX_PAIRS = 40_000;
/** Past this many, two lists are paired item by item. */
const MAX_CELLS = 2_000_000;
const MIN_SLACK = 4;
/** So that a few items which are equal outweigh more that are only of one kind. */
const BEST_BONUS = 2;

interface Signed {
  /** Equal for items that are surely partners. */
  readonly signature: string;
}

export interface Scoring<Item> {
  /** 0 for two that cannot be partners. */
  score(old: Item, now: Item): number;
  /** No other partner would be better for `old`. */
  isBest(old: Item, now: Item): boolean;
}

/** The pairs keep their order. */
export function alignInOrder<Item extends Signed>(
  old: Item[],
  now: Item[],
  scoring: Scoring<Item>,
  partners = new Map<Item, Item>(),
  mayAnchor = true,
): Map<Item, Item> {
  const pairIfEqual = (a: Item | undefined, b: Item | undefined): boolean =>
    a !== undefined && a.signature === b?.signature && partners.set(a, b).size > 0;
  let [head, tail] = [0, 0];
  while (pairIfEqual(old[head], now[head])) head++;
  const room = Math.min(old.length, now.length) - head;
  while (tail < room && pairIfEqual(old.at(-1 - tail), now.at(-1 - tail))) tail++;
  if (tail === room) return partners;
  const [left, right] = [old.slice(head, old.length - tail), now.slice(head, now.length - tail)];
  const anchors = mayAnchor && left.length * right.length > MAX_PAIRS ? anchorsOf(left, right) : [];
  if (anchors.length === 0) {
    for (const [at, other] of bestPairs(left, right, scoring))
      partners.set(left[at] as Item, right[other] as Item);
    return partners;
  }
  let [from, start] = [0, 0];
  for (const [to, end] of [...anchors, [left.length, right.length] as const]) {
    alignInOrder(left.slice(from, to), right.slice(start, end), scoring, partners, false);
    [from, start] = [to, end];
  }
  return partners;
}

type Pair = readonly [old: number, now: number];

/** As in a patience diff: the longest rising run among the items that each list has once. */
function anchorsOf(old: Signed[], now: Signed[]): Pair[] {
  const [before, after] = [old, now].map((items) => groupBy(items.keys(), (at) => items[at]?.signature));
  interface Link {
    pair: Pair;
    previous: Link | undefined;
  }
  const piles: Link[] = [];
  for (const [signature, [at = 0, again]] of before ?? []) {
    const [other, otherAgain] = after?.get(signature) ?? [];
    if (other === undefined || again !== undefined || otherAgain !== undefined) continue;
    const pile = firstIndex(piles, ({ pair }) => pair[1] > other);
    piles[pile] = { pair: [at, other], previous: piles[pile - 1] };
  }
  const anchors: Pair[] = [];
  for (let link = piles.at(-1); link; link = link.previous) anchors.push(link.pair);
  return anchors.reverse();
}

/** Needleman–Wunsch, in a band around the diagonal. */
function bestPairs<Item>(old: Item[], now: Item[], { score, isBest }: Scoring<Item>): Pair[] {
  const [rows, surplus] = [old.length, now.length - old.length];
  const slack = Math.min(now.length, Math.max(MIN_SLACK, Math.floor(MAX_PAIRS / rows / 2)));
  const [lowest, width] = [Math.min(0, surplus) - slack, Math.abs(surplus) + 2 * slack + 1];
  const scoreAt = (at: number, other: number): number => {
    const pair = [old[at], now[other]] as [Item, Item];
    return score(...pair) + (isBest(...pair) ? BEST_BONUS : 0);
  };
  const isUnshifted = surplus === 0 && old.every((item, at) => isBest(item, now[at] as Item));
  if (isUnshifted || rows * Math.min(width, now.length) > MAX_CELLS)
    return old.flatMap((_, at): Pair[] => (at < now.length && scoreAt(at, at) > 0 ? [[at, at]] : []));
  const firstIn = (at: number): number => Math.max(0, at + lowest);
  // For each pair of places, the best total of all that follows.
  const totals: Float64Array[] = [];
  const totalAt = (at: number, other: number): number => totals[at]?.[other - firstIn(at)] ?? 0;
  for (let at = rows - 1; at >= 0; at--) {
    const [first, end] = [firstIn(at), Math.min(now.length, at + lowest + width)];
    const row = new Float64Array(end - first);
    totals[at] = row;
    for (let other = end - 1; other >= first; other--) {
      const paired = scoreAt(at, other) + totalAt(at + 1, other + 1);
      row[other - first] = Math.max(paired, totalAt(at + 1, other), totalAt(at, other + 1));
    }
  }
  const pairs: Pair[] = [];
  for (let [at, other] = [0, 0]; at < rows && other < now.length; ) {
    const [total, own] = [totalAt(at, other), scoreAt(at, other)];
    if (own > 0 && own + totalAt(at + 1, other + 1) >= total) pairs.push([at++, other++]);
    else if (totalAt(at + 1, other) >= total) at++;
    else other++;
  }
  return pairs;
}

/** The likeliest pairs first, wherever the two stand. */
export function alignInAnyOrder<Item extends Signed>(
  old: Item[],
  now: Item[],
  score: Scoring<Item>["score"],
): Map<Item, Item> {
  const [partners, free] = [new Map<Item, Item>(), new Set(now)];
  const pair = (item: Item, other: Item | undefined): void => {
    if (other && !partners.has(item) && free.delete(other)) partners.set(item, other);
  };
  const equal = groupBy(now.toReversed(), ({ signature }) => signature);
  for (const item of old) pair(item, equal.get(item.signature)?.pop());
  const [left, right] = [old.filter((item) => !partners.has(item)), [...free]];
  const candidates = left.flatMap((item, at) =>
    (left.length * right.length > MAX_CELLS ? right.slice(at, at + 1) : right).flatMap((other) => {
      const points = score(item, other);
      return points > 0 ? { item, other, points } : [];
    }),
  );
  for (const { item, other } of candidates.sort((a, b) => b.points - a.points)) pair(item, other);
  return partners;
}
