// Which mask covers which place of one recorded answer, as a tree that is walked beside it.

import type { Json } from "../../support/exact-json.js";
import { type Applied, isRemoval } from "./deltas.js";
import { isElementKey, textIn } from "./document-keys.js";
import type { Key, Location } from "./paths.js";
import { leavesUnder, valueAt } from "./paths.js";
import type { Mask } from "./rules.js";

export interface MaskTree {
  mask?: Mask;
  /** Those that cover parts of a text. */
  patterns?: Mask[];
  /** A delta says what stands here, so no mask loosens it. */
  isPinned?: boolean;
  /** A delta lets any value stand here that fits this marker. */
  varies?: Json;
  /** An id is masked here or beneath. */
  hasIds?: boolean;
  children?: Map<Key, MaskTree>;
}

export function maskTreeOf(masks: Mask[], intended: Json, applied: Applied[]): MaskTree | undefined {
  if (masks.length === 0 && applied.length === 0) return undefined;
  const root: MaskTree = {};
  for (const mask of masks) {
    selectMasked(mask, intended, (location) => {
      const node = nodeAt(root, location, mask.data.as === "id");
      if (mask.pattern) node.patterns = [...new Set([...(node.patterns ?? []), mask])];
      // One with a route says more than one without; else the first stands.
      else if (!node.mask || (mask.route && !node.mask.route)) node.mask = mask;
    });
  }
  for (const edit of applied) {
    const { delta, location, span, varying } = edit;
    if (delta.convertsTo || span || isRemoval(edit)) continue;
    for (const [inner, marker] of varying) nodeAt(root, [...location, ...inner], false).varies = marker;
    const node = nodeAt(root, location, false);
    node.isPinned = true;
    node.patterns = undefined;
    if (node.mask?.data.as !== "unordered") node.mask = undefined;
  }
  return root;
}

/** A mask for values that names an element means the texts in it. */
function selectMasked({ data, path, pattern }: Mask, root: Json, found: (location: Location) => void): void {
  const isForValues = pattern !== undefined || data.as === "id" || data.as === "timestamp";
  path.select(root, (location, value) => {
    if (!isForValues || !isElementKey(location.at(-1))) found(location);
    else for (const [inner] of leavesUnder(value, location)) if (textIn(inner.at(-1))) found(inner);
  });
}

export function subtreeAt(tree: MaskTree | undefined, location: Location): MaskTree | undefined {
  return location.reduce((node, key) => node?.children?.get(key), tree);
}

export function nodeAt(root: MaskTree, location: Location, isId: boolean): MaskTree {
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

/** The mask that ignores a field which only the new system's answer has. */
export type IgnoredExtra = (parent: Json, key: Key) => Mask | undefined;

type MasksByPlace = Map<Json | undefined, Map<Key | undefined, Mask>>;

/** The paths run over the new answer only if it has an extra field. One that a delta says is gone stays a difference. */
export function ignoredExtras(masks: Mask[], actual: Json, applied: Applied[]): IgnoredExtra {
  let ignored: MasksByPlace | undefined;
  return (parent, key) => {
    if (!ignored) {
      const found: MasksByPlace = new Map();
      const pinned = new Set(applied.map(({ location }) => JSON.stringify(location)));
      for (const mask of masks.filter(({ data, pattern }) => data.as === "ignored" && !pattern)) {
        mask.path.select(actual, (location) => {
          if (pinned.size > 0 && pinned.has(JSON.stringify(location))) return;
          const owner = valueAt(actual, location.slice(0, -1));
          found.set(owner, (found.get(owner) ?? new Map()).set(location.at(-1), mask));
        });
      }
      ignored = found;
    }
    return ignored.get(parent)?.get(key);
  };
}
