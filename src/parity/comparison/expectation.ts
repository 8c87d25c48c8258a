// Turns a recorded answer into an expected value for the core's walk, with a matcher wherever a mask applies.

import type { Partners } from "../../core/compare/pairing.js";
import { type Hooks, type MatcherMethods, matcher, Walk } from "../../core/compare/walk.js";
import { setField } from "../../core/values/copy.js";
import { ABSENT } from "../../core/values/markers.js";
import { isObject, type Json, type JsonObject } from "../../support/exact-json.js";
import { OPENING } from "../recording/placeholders.js";
import { fits } from "../rules/delta-values.js";
import { isDocumentKey } from "../rules/document-keys.js";
import type { IgnoredExtra, MaskTree } from "../rules/mask-tree.js";
import { childOf, type Key, type Location } from "../rules/paths.js";
import type { Mask } from "../rules/rules.js";
import { BYTES } from "./bodies.js";
import type { ExchangeContext } from "./context.js";
import { secretMismatch } from "./credentials/mismatch.js";
import type { LeafMismatch } from "./difference.js";
import { canCheck, holdsNoId, leafMismatch } from "./leaves.js";
import { pairElements } from "./unordered.js";

type AnswerWalk = Walk<LeafMismatch>;

/** A place with masked ids, which binds them to those in the actual value there. */
interface IdPlace {
  keys: Key[];
  bind(actual: Json, location: Location): void;
}

/** For a whole answer, or for one element of an unordered list. */
interface Expectation {
  expected: unknown;
  ids: IdPlace[];
  /** Their ids come last, since those that are bound elsewhere decide how the elements pair. */
  lists: IdPlace[];
}

const NO_MASKS: MaskTree = {};
const NOT_COUNTED: MatcherMethods<LeafMismatch> = { match: () => {} };

export class Expectations implements Hooks<LeafMismatch> {
  readonly isJson = true;
  hasIgnoredSecret = false;
  readonly #context: ExchangeContext;
  readonly #ignoredExtra: IgnoredExtra;

  constructor(context: ExchangeContext, ignoredExtra: IgnoredExtra) {
    this.#context = context;
    this.#ignoredExtra = ignoredExtra;
  }

  of(recorded: Json, tree: MaskTree | undefined): Expectation {
    const expectation: Expectation = { expected: recorded, ids: [], lists: [] };
    if (tree) expectation.expected = this.#withMatchers(recorded, tree, [], expectation);
    return expectation;
  }

  /** Masked ids are bound first, since a link or a header may hold one before its own field comes. */
  check(expectation: Expectation, actual: Json, location: Location): AnswerWalk {
    this.#bindIds(expectation, actual, location);
    const walk = new Walk(this.#context.ids.table, this, [...location]);
    walk.visit(expectation.expected, actual);
    return walk;
  }

  /** Even without a mask, a leaf may hold an id or a credential. */
  matcherFor(
    { path }: AnswerWalk,
    expected: unknown,
    actual: unknown,
  ): MatcherMethods<LeafMismatch> | undefined {
    // A hole is left where an element of a large body has been compared already.
    if (expected === undefined && actual === undefined) return NOT_COUNTED;
    const recorded = expected as Json;
    if (isLeaf(recorded) || isLeaf(actual) || Array.isArray(recorded) !== Array.isArray(actual))
      return recorded === actual && holdsNoId(this.#context, recorded)
        ? undefined
        : this.#leaf(recorded, NO_MASKS);
    // No header at all is not a field, while an empty object in a body is.
    return path.at(-1) === "headers" && isEmptyObject(recorded) && isEmptyObject(actual)
      ? NOT_COUNTED
      : undefined;
  }

  keyFor({ path }: AnswerWalk, key: unknown): Key {
    return this.#carriedKey(key as Key, path as Location);
  }

  ignoresExtra(walk: AnswerWalk, parent: object, key: unknown): boolean {
    const mask = this.#ignoredExtra(parent as Json, key as Key);
    if (mask) walk.used.add(mask);
    return mask !== undefined;
  }

  #carriedKey(key: Key, parent: Location): Key {
    if (typeof key === "number" || parent.length === 0 || isDocumentKey(key)) return key;
    const { secrets, carrier } = this.#context;
    return key.includes(OPENING) ? secrets.fill(key) : carrier.key(key, parent);
  }

  #bindIds({ ids, lists }: Expectation, actual: Json, start: Location): void {
    for (const { keys, bind } of [...ids, ...lists]) {
      const location = [...start];
      let found: Json | undefined = actual;
      for (const key of keys) {
        found = childOf(found, this.#carriedKey(key, location));
        location.push(key);
      }
      if (found !== undefined) bind(found, location);
    }
  }

  /** Copies only the containers on the way to a mask. */
  #withMatchers(recorded: Json, tree: MaskTree, keys: Key[], expectation: Expectation): unknown {
    if (tree.varies !== undefined) return anyThatFits(tree.varies);
    const mask = tree.mask && canCheck(tree.mask.data, recorded) ? tree.mask : undefined;
    if (mask?.data.as === "ignored") return this.#ignored(recorded, mask);
    if (isObject(recorded) && BYTES in recorded) return recorded;
    if (isLeaf(recorded)) {
      const bind: IdPlace["bind"] = (actual, location) =>
        leafMismatch(this.#context, tree, recorded, actual, location, new Set());
      if (tree.hasIds) expectation.ids.push({ keys, bind });
      return matcherOf(mask, this.#leaf(recorded, tree, mask));
    }
    if (mask) return this.#unordered(recorded as Json[], tree, keys, expectation);
    const expected = Array.isArray(recorded) ? [...recorded] : { ...(recorded as JsonObject) };
    for (const [key, child] of tree.children ?? []) {
      const part = childOf(recorded, key);
      if (part !== undefined)
        setField(expected, key, this.#withMatchers(part, child, [...keys, key], expectation));
    }
    return expected;
  }

  #leaf(recorded: Json, tree: MaskTree, mask?: Mask): MatcherMethods<LeafMismatch> {
    const context = this.#context;
    return {
      match(walk, { actual }) {
        const location = walk.path as Location;
        const other = leafMismatch(context, tree, recorded, actual as Json, location, walk.used);
        // Any value fits a placeholder, so it takes more than that.
        const status = other ? undefined : context.secrets.statusIn(recorded);
        const mismatch = other ?? (status && secretMismatch(context, status, location));
        if (mismatch) walk.differ(recorded, actual, mismatch, mismatch.unseen);
        else walk.fields[mask || tree.patterns || status?.as === "chosen" ? "masked" : "compared"]++;
      },
    };
  }

  #unordered(recorded: Json[], tree: MaskTree, keys: Key[], { lists }: Expectation): unknown {
    const { ids, carrier } = this.#context;
    const elements = recorded.map((element, at) => this.of(element, tree.children?.get(at)));
    // Pairing a list anew at each visit would take exponential time on a tree.
    const pairings = new Map<Json[], Partners>();
    const pair = (actual: Json[], location: Location): Partners => {
      const isMatch = (at: number, other: number, keep: boolean): boolean => {
        let isFit = false;
        ids.table.trial(() => {
          isFit = this.check(elements[at] as Expectation, actual[other] as Json, [...location, at]).fits;
          return isFit && keep;
        });
        return isFit;
      };
      const carried = (text: string, inner: Key[]): string => carrier.value(text, [...location, ...inner]);
      const partners =
        pairings.get(actual) ?? pairElements({ expected: recorded, actual, tree, carried, fits: isMatch });
      pairings.set(actual, partners);
      return partners;
    };
    const bind: IdPlace["bind"] = (actual, location) => {
      if (!Array.isArray(actual)) return;
      for (const [at, other] of pair(actual, location).entries())
        if (other !== undefined)
          this.#bindIds(elements[at] as Expectation, actual[other] as Json, [...location, at]);
    };
    if (tree.hasIds) lists.push({ keys, bind });
    const expected = elements.map((element) => element.expected);
    return matcherOf(tree.mask, {
      match: (walk, { actual }) =>
        Array.isArray(actual)
          ? walk.visitItems(expected, actual, pair(actual, walk.path as Location))
          : walk.visit(expected, actual),
    });
  }

  #ignored(recorded: Json, mask: Mask): unknown {
    const match = (walk: AnswerWalk, { actual }: { actual: unknown }): void =>
      this.#ignore(walk, recorded, actual === ABSENT ? undefined : (actual as Json));
    return matcherOf(mask, { match, matchAbsent: match });
  }

  /** A credential is still taken from here, or the requests that need it would all fail. */
  #ignore(walk: AnswerWalk, recorded: Json, actual: Json | undefined): void {
    const keys = Array.isArray(recorded)
      ? [...recorded.keys()]
      : isObject(recorded)
        ? Object.keys(recorded)
        : [];
    for (const key of keys) this.#ignore(walk, childOf(recorded, key) as Json, childOf(actual, key));
    if (keys.length === 0 && recorded !== undefined) walk.fields.ignored++;
    if (typeof recorded !== "string" || !recorded.includes(OPENING)) return;
    this.hasIgnoredSecret = true;
    this.#context.secrets.release(recorded);
    if (typeof actual !== "string") return;
    const isCookie = walk.path.includes("set-cookie") || walk.path.join() === "headers";
    const [old, now] = [recorded, actual].map((text) => (isCookie ? text.split(";", 1)[0] : text));
    this.#context.secrets.mismatch(old as string, now as string, (text) => text, true);
  }
}

function anyThatFits(marker: Json): unknown {
  return matcherOf(undefined, {
    match(walk, { actual }) {
      if (fits(marker, actual as Json)) walk.fields.masked++;
      else walk.differ(marker, actual);
    },
  });
}

/** A mask counts as used wherever the walk reaches it, even if the value is gone. */
function matcherOf(mask: Mask | undefined, { match, matchAbsent }: MatcherMethods<LeafMismatch>): unknown {
  const using =
    (method: MatcherMethods<LeafMismatch>["match"]): MatcherMethods<LeafMismatch>["match"] =>
    (walk, visit) => {
      if (mask) walk.used.add(mask);
      return method ? method(walk, visit) : walk.differ(visit.expected, visit.actual);
    };
  return matcher({
    kind: mask?.data.as ?? "text",
    args: [],
    match: using(match),
    matchAbsent: using(matchAbsent),
  });
}

/** What stands for a body of bytes is compared whole. */
function isLeaf(value: unknown): boolean {
  return !Array.isArray(value) && (!isObject(value) || BYTES in value);
}

function isEmptyObject(value: unknown): boolean {
  return isObject(value) && Object.keys(value).length === 0;
}
