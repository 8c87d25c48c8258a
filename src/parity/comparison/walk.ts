// Walks a recorded answer and the new system's side by side.

import { fieldOf, isObject, type Json, type JsonObject, sameJson } from "../../support/exact-json.js";
import { count } from "../../support/text.js";
import { OPENING } from "../recording/placeholders.js";
import type { MaskTree } from "../rules/mask-tree.js";
import { childOf, type Key } from "../rules/paths.js";
import type { Mask } from "../rules/rules.js";
import { BYTES } from "./bodies.js";
import type { ExchangeContext, Mismatch } from "./context.js";
import { secretMismatch } from "./credentials/mismatch.js";
import type { Difference, Fields } from "./difference.js";
import { isInert, maskedMismatch, patternMismatch, plainMismatch, suits, typeMismatch } from "./leaves.js";
import { pairElements } from "./unordered.js";

/** The mask that ignores a field which only the new system's answer has. */
export type IgnoredExtra = (parent: Json, key: Key) => Mask | undefined;

/** For each expected index, the actual one. */
type Partners = (number | undefined)[];

/** By the expected array, then the actual one. Pairing each anew would take exponential time on a tree. */
type Pairings = Map<Json[], Map<Json[], Partners>>;

export class Walk {
  readonly differences: Difference[] = [];
  readonly fields: Fields = { compared: 0, masked: 0, ignored: 0 };
  readonly used = new Set<Mask>();
  hasIgnoredSecret = false;
  readonly #context: ExchangeContext;
  readonly #ignoredExtra: IgnoredExtra;
  readonly #location: Key[];
  readonly #pairings: Pairings;

  constructor(
    context: ExchangeContext,
    ignoredExtra: IgnoredExtra,
    location: Key[] = [],
    pairings: Pairings = new Map(),
  ) {
    this.#pairings = pairings;
    this.#context = context;
    this.#ignoredExtra = ignoredExtra;
    this.#location = location;
  }

  /** Masked ids are bound first, since a link or a header may hold one before its own field comes. */
  run(expected: Json, actual: Json, tree: MaskTree | undefined): this {
    const unordered: (() => unknown)[] = [];
    if (tree?.hasIds) this.#bind(expected, actual, tree, unordered);
    for (const pair of unordered) pair();
    this.#visit(expected, actual, tree);
    return this;
  }

  #bind(expected: Json, actual: Json, tree: MaskTree, unordered: (() => unknown)[]): void {
    const as = tree.mask?.data.as;
    if (as === "ignored") return;
    if (as === "unordered" && Array.isArray(expected) && Array.isArray(actual)) {
      const walk = this.#walkOf();
      unordered.push(() => {
        for (const [at, other] of walk.#pair(expected, actual, tree).entries()) {
          const child = tree.children?.get(at);
          if (child?.hasIds && other !== undefined)
            walk.#walkOf(at).#bind(expected[at] as Json, actual[other] as Json, child, unordered);
        }
      });
    } else if (typeof expected !== "object" || !(Array.isArray(expected) || isObject(expected))) {
      this.#leaf(expected, actual, tree, () => {});
    } else {
      for (const [key, child] of tree.children ?? []) {
        const [old, now] = [childOf(expected, key), childOf(actual, this.#carriedKey(key))];
        if (!child.hasIds || old === undefined || now === undefined) continue;
        this.#location.push(key);
        this.#bind(old, now, child, unordered);
        this.#location.pop();
      }
    }
  }

  #visit(expected: Json, actual: Json | undefined, tree: MaskTree | undefined): void {
    const mask = tree?.mask && suits(tree.mask, expected) ? tree.mask : undefined;
    if (mask) this.used.add(mask);
    if (mask?.data.as === "ignored") {
      this.#ignore(expected, actual);
    } else if (actual === undefined) {
      this.#differ(expected, actual);
    } else if (Array.isArray(expected)) {
      if (Array.isArray(actual)) this.#visitArray(expected, actual, tree, mask !== undefined);
      else this.#differ(expected, actual, typeMismatch(expected, actual));
    } else if (isObject(expected)) {
      if (!isObject(actual)) this.#differ(expected, actual, typeMismatch(expected, actual));
      else if (!(BYTES in expected || BYTES in actual)) this.#visitObject(expected, actual, tree);
      else if (sameJson(expected, actual)) this.fields.compared++;
      else this.#differ(expected, actual);
    } else if (!tree && expected === actual && isInert(this.#context, expected)) {
      this.fields.compared++;
    } else {
      const mismatch = this.#leaf(expected, actual, tree, (pattern) => this.used.add(pattern));
      if (mismatch) this.#differ(expected, actual, mismatch);
      else this.#agree(expected, actual, mask !== undefined || tree?.patterns !== undefined);
    }
  }

  /** Any value fits a placeholder, so it takes more than that. */
  #agree(expected: Json, actual: Json, isMasked: boolean): void {
    const hasSecret = typeof expected === "string" && expected.includes(OPENING);
    const standing = hasSecret ? this.#context.secrets.standingIn(expected) : undefined;
    if (standing?.as === "other" || standing?.as === "unknown")
      this.#differ(expected, actual, secretMismatch(this.#context, standing, this.#location));
    else this.fields[isMasked || standing?.as === "chosen" ? "masked" : "compared"]++;
  }

  #leaf(
    expected: Json,
    actual: Json,
    tree: MaskTree | undefined,
    used: (mask: Mask) => void,
  ): Mismatch | undefined {
    const [context, location] = [this.#context, this.#location];
    if (tree?.mask && suits(tree.mask, expected))
      return maskedMismatch(context, tree.mask, expected, actual, location);
    if (tree?.patterns && typeof expected === "string" && typeof actual === "string")
      return patternMismatch(context, tree.patterns, [expected, actual], location, used);
    if (tree?.isPinned && sameJson(expected, actual)) return undefined;
    const mismatch = plainMismatch(context, expected, actual, location);
    return mismatch && tree?.mask?.data.as === "timestamp" && expected !== null
      ? { note: "The recorded value is in no known format of a timestamp, so its mask does not apply." }
      : mismatch;
  }

  #visitObject(expected: JsonObject, actual: JsonObject, tree: MaskTree | undefined): void {
    const keys = Object.keys(expected);
    let unchanged = 0;
    for (const key of keys) {
      const carried = this.#carriedKey(key) as string;
      const found = fieldOf(actual, carried);
      if (found !== undefined && carried === key) unchanged++;
      this.#visitChild(key, expected[key] as Json, found, tree);
    }
    const foundKeys = Object.keys(actual);
    // No header at all is not a field, while an empty object in a body is.
    if (keys.length === 0 && foundKeys.length === 0 && this.#location.at(-1) !== "headers")
      this.fields.compared++;
    if (unchanged === foundKeys.length) return;
    const claimed = new Set(keys.map((key) => this.#carriedKey(key)));
    for (const key of foundKeys) if (!claimed.has(key)) this.#visitExtra(actual, key);
  }

  #carriedKey(key: Key): Key {
    if (typeof key === "number" || this.#location.length < 1) return key;
    const { secrets, carrier } = this.#context;
    return key.includes(OPENING) ? secrets.fill(key) : carrier.key(key, this.#location);
  }

  #visitArray(expected: Json[], actual: Json[], tree: MaskTree | undefined, isUnordered: boolean): void {
    const partners = isUnordered ? this.#pair(expected, actual, tree) : undefined;
    const start = this.differences.length;
    for (const [at, item] of expected.entries()) {
      const other = partners ? partners[at] : at;
      const found = other === undefined ? undefined : actual[other];
      this.#visitChild(at, item, found, tree);
    }
    if (expected.length === 0 && actual.length === 0) this.fields.compared++;
    const claimed = partners && new Set(partners);
    for (let at = claimed ? 0 : expected.length; at < actual.length; at++)
      if (!claimed?.has(at)) this.#visitExtra(actual, at);
    if (expected.length === actual.length) return;
    const note = `It had ${count(expected.length, "element")}, and has ${actual.length}.`;
    for (const difference of this.differences.slice(start))
      if (difference.location.length === this.#location.length + 1) difference.note ??= note;
  }

  #pair(expected: Json[], actual: Json[], tree: MaskTree | undefined): Partners {
    const known = this.#pairings.get(expected) ?? new Map<Json[], Partners>();
    const partners = known.get(actual) ?? this.#pairAnew(expected, actual, tree);
    this.#pairings.set(expected, known.set(actual, partners));
    return partners;
  }

  #pairAnew(expected: Json[], actual: Json[], tree: MaskTree | undefined): Partners {
    const { ids, carrier } = this.#context;
    return pairElements({
      expected,
      actual,
      tree,
      carried: (text, keys) => carrier.value(text, [...this.#location, ...keys]),
      fits: (at, other, keep) => {
        let fits = false;
        ids.trial(() => {
          const walk = this.#walkOf(at).run(
            expected[at] as Json,
            actual[other] as Json,
            tree?.children?.get(at),
          );
          fits = walk.differences.every(({ isUnjudged }) => isUnjudged);
          return fits && keep;
        });
        return fits;
      },
    });
  }

  #walkOf(...keys: Key[]): Walk {
    return new Walk(this.#context, this.#ignoredExtra, [...this.#location, ...keys], this.#pairings);
  }

  #visitChild(key: Key, expected: Json, actual: Json | undefined, tree: MaskTree | undefined): void {
    this.#location.push(key);
    this.#visit(expected, actual, tree?.children?.get(key));
    this.#location.pop();
  }

  #visitExtra(parent: Json, key: Key): void {
    const mask = this.#ignoredExtra(parent, key);
    if (mask) this.used.add(mask);
    else
      this.differences.push({
        location: [...this.#location, key],
        expected: undefined,
        actual: childOf(parent, key),
      });
  }

  /** A credential is still taken from here, or the requests that need it would all fail. */
  #ignore(expected: Json, actual: Json | undefined): void {
    const keys: Key[] = Array.isArray(expected)
      ? [...expected.keys()]
      : isObject(expected)
        ? Object.keys(expected)
        : [];
    for (const key of keys) this.#ignore(childOf(expected, key) as Json, childOf(actual, key));
    if (keys.length === 0) this.fields.ignored++;
    if (typeof expected !== "string" || !expected.includes(OPENING)) return;
    this.hasIgnoredSecret = true;
    this.#context.secrets.release(expected);
    if (typeof actual !== "string") return;
    const isCookie = this.#location.includes("set-cookie") || this.#location.join() === "headers";
    const [old, now] = [expected, actual].map((text) => (isCookie ? text.split(";", 1)[0] : text));
    this.#context.secrets.objection(old as string, now as string, (text) => text, true);
  }

  #differ(expected: Json, actual: Json | undefined, mismatch?: Mismatch): void {
    this.fields[mismatch?.isUnjudged ? "ignored" : "compared"]++;
    this.differences.push({ location: [...this.#location], expected, actual, ...mismatch });
  }
}
