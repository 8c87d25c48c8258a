// Puts two trees of HTML or XML under common keys. The old tree keeps its shape, so a selector means the same whatever
// the new one does. What only one of them has is a single value, its source, and so a single difference.

import type { Json, JsonObject } from "../../../support/exact-json.js";
import { addedKey, type Gap, POSITION, TAG } from "../../rules/document-keys.js";
import { pairChildren, type Sketched, unwrapped } from "./children.js";
import {
  type Element,
  fieldsOf,
  isElement,
  knownAs,
  openingTag,
  sourceOf,
  type Text,
  withoutTokens,
} from "./markup.js";

export function alignedElements(old: Sketched, now: Sketched): [old: JsonObject, now: JsonObject] {
  const { partners, wrappers, moved } = pairChildren(old, now);
  const taken = new Set(partners.values());
  const before = placesOf(unwrapped(old.children, wrappers).filter((child) => partners.has(child)));
  const after = placesOf(unwrapped(now.children, wrappers).filter((child) => taken.has(child)));
  const fill = (children: Sketched[], was: JsonObject, is: JsonObject): [JsonObject, JsonObject] => {
    for (const child of children) {
      const [{ node }, partner] = [child, partners.get(child)];
      if (wrappers.has(child))
        [was[node.key], is[node.key]] = fill(
          child.children,
          knownAs(node, { [TAG]: withoutTokens(openingTag(node as Element)) }),
          {},
        );
      else if (!partner) was[node.key] = wholeOf(child);
      else if (!isElement(node)) [was[node.key], is[node.key]] = textsOf(node, partner.node as Text);
      else {
        const pair = alignedElements(child, partner);
        if (moved.has(child))
          [pair[0][POSITION], pair[1][POSITION]] = [before.get(child) ?? 0, after.get(partner) ?? 0];
        [was[node.key], is[node.key]] = pair;
      }
    }
    return [was, is];
  };
  const [was, is] = fill(old.children, fieldsOf(old.node as Element), fieldsOf(now.node as Element));
  const hasGaps = !old.isUnordered && now.children.some((child) => !taken.has(child));
  const gaps = hasGaps ? gapsAmong(old, now, partners, wrappers) : [];
  for (const [at, child] of now.children.entries())
    if (!taken.has(child)) is[addedKey(child.node.key, at, gaps[at])] = wholeOf(child, wrappers, after);
  return [knownAs(old.node, was), knownAs(now.node, is)];
}

/** For each new child, where it begins among the old ones. */
function gapsAmong(
  old: Sketched,
  now: Sketched,
  partners: Map<Sketched, Sketched>,
  wrappers: Set<Sketched>,
): Gap[] {
  const siblings = unwrapped(old.children, wrappers);
  const indexes = new Map(siblings.map((child, at) => [partners.get(child), at]));
  const held = now.children.map((child) =>
    unwrapped([child], wrappers).flatMap((each) => indexes.get(each) ?? []),
  );
  const kept = held.flat();
  let passed = 0;
  return held.map(({ length }) => {
    const [from, next] = [(kept[passed - 1] ?? -1) + 1, kept[passed] ?? siblings.length];
    passed += length;
    return { from, to: Math.max(from, next), of: siblings.length };
  });
}

/** From 1. */
function placesOf(nodes: Sketched[]): Map<Sketched, number> {
  return new Map(nodes.map((node, at) => [node, at + 1]));
}

/** The space before them is shown where it differs. */
function textsOf(old: Text, now: Text): [Json, Json] {
  const showsSpace = old.isSpaced !== undefined && now.isSpaced === !old.isSpaced;
  const shown = ({ value, isSpaced }: Text): Json => (showsSpace && isSpaced ? ` ${value}` : value);
  return [shown(old), shown(now)];
}

/** In a new wrapper, what was there before stands as its place among the siblings, or as "…" if it holds all of them. */
function wholeOf(whole: Sketched, wrappers = new Set<Sketched>(), kept = new Map<Sketched, number>()): Json {
  if (!isElement(whole.node)) return whole.node.value;
  const holdsAll = unwrapped([whole], wrappers).filter((inner) => kept.has(inner)).length === kept.size;
  const written = (each: Sketched): string => {
    if (kept.has(each)) return holdsAll ? "‹…›" : `‹${kept.get(each)}›`;
    return sourceOf(each.node, (at) => written(each.children[at] as Sketched));
  };
  return withoutTokens(written(whole).replace(/‹…›(\n?‹…›)*/g, "…"));
}
