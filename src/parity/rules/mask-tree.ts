// Which mask covers which place of one recorded answer, as a tree that is walked beside it.

import type { Json } from "../../support/exact-json.js";
import type { Applied } from "./deltas.js";
import type { Key, Location } from "./paths.js";
import type { Mask } from "./rules.js";

export interface MaskTree {
  mask?: Mask;
  /** Those that cover parts of a text. */
  patterns?: Mask[];
  /** A delta says what stands here, so no mask loosens it. */
  isPinned?: boolean;
  /** An id is masked here or beneath. */
  hasIds?: boolean;
  children?: Map<Key, MaskTree>;
}

export function maskTreeOf(masks: Mask[], intended: Json, applied: Applied[]): MaskTree | undefined {
  if (masks.length === 0 && applied.length === 0) return undefined;
  const root: MaskTree = {};
  for (const mask of masks) {
    mask.path.select(intended, (location) => {
      const node = nodeAt(root, location, mask.data.as === "id");
      if (mask.pattern) node.patterns = [...new Set([...(node.patterns ?? []), mask])];
      // One with a route says more than one without; else the first stands.
      else if (!node.mask || (mask.route && !node.mask.route)) node.mask = mask;
    });
  }
  for (const { delta, location } of applied) {
    const isElementGone =
      "value" in delta.now && delta.now.value === undefined && typeof location.at(-1) === "number";
    if ("type" in delta.now || isElementGone) continue;
    const node = nodeAt(root, location, false);
    node.isPinned = true;
    node.patterns = undefined;
    if (node.mask?.data.as !== "unordered") node.mask = undefined;
  }
  return root;
}

function nodeAt(root: MaskTree, location: Location, isId: boolean): MaskTree {
  let node = root;
  for (const key of location) {
    node.hasIds ||= isId;
    node.children ??= new Map();
    let child = node.children.get(key);
    if (!child) {
      child = {};
      node.children.set(key, child);
    }
    node = child;
  }
  node.hasIds ||= isId;
  return node;
}

export function isIgnoredAt(tree: MaskTree | undefined, location: Location): boolean {
  if (tree?.mask?.data.as === "ignored") return true;
  const [key, ...rest] = location;
  return tree !== undefined && key !== undefined && isIgnoredAt(tree.children?.get(key), rest);
}
