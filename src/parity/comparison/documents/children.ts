// Pairs the children of two elements. It sees through a wrapper that only one side has, and finds what has moved.

import type { MaskTree } from "../../rules/mask-tree.js";
import type { Location } from "../../rules/paths.js";
import { alignInAnyOrder, alignInOrder, type Scoring } from "./align.js";
import { fieldsOf, isElement, type MarkupNode } from "./markup.js";
import { type Describe, isIgnored, Sketch } from "./sketch.js";

/** So many elements are tried as wrappers, the largest first, and in so many rounds. */
const MAX_WRAPPERS = 12;
const MAX_MOVED = 100;
/** The share of their words that two have in common: to be one that was renamed or wrapped, and one that has moved. */
const [ALIKE, NEARLY_EQUAL] = [0.5, 0.8];

export interface Sketched {
  node: MarkupNode;
  /** Nothing for a text. */
  tag: string | undefined;
  sketch: Sketch;
  signature: string;
  children: Sketched[];
  isUnordered: boolean;
}

export function sketched(
  node: MarkupNode,
  describe: Describe,
  location: Location,
  tree?: MaskTree,
): Sketched {
  const beneath = (key: string): MaskTree | undefined => (isIgnored(tree) ? tree : tree?.children?.get(key));
  const isUnordered = tree?.mask?.data.as === "unordered";
  if (!isElement(node)) {
    const sketch = new Sketch(describe(node.value, location, tree));
    return { node, tag: undefined, sketch, signature: sketch.signature, children: [], isUnordered };
  }
  const fields = Object.entries(fieldsOf(node)).map(([key, value]) =>
    describe(value, [...location, key], beneath(key)),
  );
  const children = node.children.map((child) =>
    sketched(child, describe, [...location, child.key], beneath(child.key)),
  );
  const sketch = new Sketch(
    `<${node.tag} ${fields.sort().join("\n")}`,
    children.map((child) => child.sketch),
  );
  return { node, tag: node.tag, sketch, signature: sketch.signature, children, isUnordered };
}

const SCORING: Scoring<Sketched> = {
  score(old, now) {
    if (old.tag === now.tag) return old.sketch.score(now.sketch);
    const isRenamed =
      old.tag !== undefined && now.tag !== undefined && old.sketch.shareIn(now.sketch) >= ALIKE;
    return isRenamed ? old.sketch.score(now.sketch) - 0.5 : 0;
  },
  isBest: (old, now) => old.tag === now.tag && old.sketch.shareIn(now.sketch) === 1,
};

interface Pairing {
  partners: Map<Sketched, Sketched>;
  /** Of either side. Their children are paired in their place. */
  wrappers: Set<Sketched>;
  /** The old ones whose partners stand out of order. */
  moved: Set<Sketched>;
}

export function unwrapped(nodes: Sketched[], wrappers: Set<Sketched>): Sketched[] {
  if (wrappers.size === 0) return nodes;
  return nodes.flatMap((node) => (wrappers.has(node) ? unwrapped(node.children, wrappers) : node));
}

export function pairChildren(old: Sketched, now: Sketched): Pairing {
  if (old.isUnordered)
    return {
      partners: alignInAnyOrder(old.children, now.children, SCORING.score),
      wrappers: new Set(),
      moved: new Set(),
    };
  let best = new Attempt(old, now, new Set());
  for (let round = 0; round < MAX_WRAPPERS; round++) {
    const better = best.improved();
    if (!better) break;
    best = better;
  }
  const { partners, wrappers } = best;
  const swapped = swappedAmong(partners);
  for (const [node, partner] of swapped) partners.set(node, partner);
  const moved = new Set(swapped.keys());
  if (wrappers.size === 0 && partners.size === old.children.length) return { partners, wrappers, moved };
  const pairMoved = (lists: Sketched[][]): void => {
    const [left = [], right = []] = lists.map((nodes) => nodes.filter(({ tag }) => tag).slice(0, MAX_MOVED));
    for (const [node, partner] of alignInAnyOrder(left, right, scoreAsMoved)) {
      partners.set(node, partner);
      moved.add(node);
    }
  };
  pairMoved(best.unpaired());
  // What has moved may also have left a wrapper, or got one.
  const [gone, added] = best.unpaired();
  const isShell = ({ children }: Sketched): boolean => children.length === 1;
  const inside = (nodes: Sketched[]): Sketched[] => nodes.filter(isShell).flatMap(({ children }) => children);
  pairMoved([inside(gone), added]);
  const isFree = (node: Sketched): boolean =>
    !partners.has(node) && !node.children.some((child) => partners.has(child));
  pairMoved([gone.filter(isFree), inside(best.unpaired()[1])]);
  const paired = new Set([...partners].flat());
  for (const node of [...gone, ...added])
    if (node.children.some((child) => paired.has(child))) wrappers.add(node);
  return { partners, wrappers, moved };
}

/** New partners for the elements that differ from theirs, if those have only changed places with each other. */
function swappedAmong(partners: Map<Sketched, Sketched>): Map<Sketched, Sketched> {
  const isCopy = (old: Sketched, now: Sketched): boolean =>
    old.signature === now.signature || SCORING.isBest(old, now);
  const unlike = new Map([...partners].filter(([old, now]) => old.tag && !isCopy(old, now)));
  if (unlike.size < 2 || unlike.size > MAX_MOVED) return new Map();
  const found = alignInAnyOrder([...unlike.keys()], [...unlike.values()], (old, now) =>
    isCopy(old, now) ? SCORING.score(old, now) : 0,
  );
  return found.size === unlike.size ? found : new Map();
}

function scoreAsMoved(old: Sketched, now: Sketched): number {
  const isSame = old.sketch.shareIn(now.sketch) >= NEARLY_EQUAL && now.sketch.shareIn(old.sketch) > ALIKE;
  return old.tag === now.tag && isSame ? old.sketch.score(now.sketch) : 0;
}

/** An alignment in which some elements are taken for wrappers. */
class Attempt {
  readonly partners: Map<Sketched, Sketched>;
  readonly wrappers: Set<Sketched>;
  readonly #parents: [old: Sketched, now: Sketched];
  readonly #lists: [old: Sketched[], now: Sketched[]];

  constructor(old: Sketched, now: Sketched, wrappers: Set<Sketched>) {
    this.wrappers = wrappers;
    this.#parents = [old, now];
    this.#lists = [unwrapped(old.children, wrappers), unwrapped(now.children, wrappers)];
    this.partners = alignInOrder(...this.#lists, SCORING);
  }

  unpaired(): [old: Sketched[], now: Sketched[]] {
    const [[old, now], taken] = [this.#lists, new Set(this.partners.values())];
    return [old.filter((node) => !this.partners.has(node)), now.filter((node) => !taken.has(node))];
  }

  /** With one more wrapper, or with several that stand directly in each other. */
  improved(): Attempt | undefined {
    const unlike = [...this.partners].filter(([old, now]) => !hasHeadOf(old, now));
    const suspects = [...this.unpaired(), ...unlike].flat().filter(({ children }) => children.length > 0);
    const total = suspects.length > 0 ? this.#total() : 0;
    suspects.sort((a, b) => b.signature.length - a.signature.length);
    for (const suspect of suspects.slice(0, MAX_WRAPPERS)) {
      const wrappers = new Set(this.wrappers);
      for (let inner: Sketched | undefined = suspect; inner?.children.length; ) {
        const attempt = new Attempt(...this.#parents, new Set(wrappers.add(inner)));
        if (attempt.#keepsChildOf(inner) && attempt.#total() > total) return attempt;
        inner = inner.children.length === 1 ? inner.children[0] : undefined;
      }
    }
    return undefined;
  }

  #total(): number {
    return [...this.partners].reduce((sum, [old, now]) => sum + SCORING.score(old, now), 0);
  }

  #keepsChildOf({ children }: Sketched): boolean {
    const inner = new Set(children);
    return [...this.partners].some(
      ([old, now]) => (inner.has(old) || inner.has(now)) && old.sketch.shareIn(now.sketch) > ALIKE,
    );
  }
}

/** The same tag, and attributes that say the same as far as the old ones are firm. */
function hasHeadOf(old: Sketched, now: Sketched): boolean {
  if (old.tag !== now.tag) return false;
  if (!isElement(old.node) || !isElement(now.node) || old.signature === now.signature) return true;
  const { ownWords } = now.sketch;
  return (
    old.node.attributes.length === now.node.attributes.length &&
    [...old.sketch.ownWords].every((word) => ownWords.has(word))
  );
}
