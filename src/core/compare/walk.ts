// The one comparison: it walks an expected value and an actual one side by side. All is exact, but where the
// expected value is a matcher. Each visit returns what it has seen: the actual value in the expected one's terms.

import { asSeen, defineField, setField } from "../values/copy.js";
import { classOf, fieldsBeside, ownFieldsOf, UNSEEN } from "../values/fields.js";
import { ABSENT, type Matcher, type MatcherRule, RULE, ruleOf, Thrown } from "../values/markers.js";
import { headOf, samePrimitive, shapeOf } from "../values/shapes.js";
import type { Difference, Unchecked } from "./difference.js";
import type { IdTable, Proposal } from "./id-table.js";
import { type Partners, pairUp } from "./pairing.js";

export interface Leniency {
  /** The actual value may have fields that the expected one does not name. */
  extraFields?: boolean;
  /** Ids stand here as text, as in a header or an object's key. */
  textual?: boolean;
}

export interface Visit {
  expected: unknown;
  actual: unknown;
  leniency: Leniency;
}

/** Each reports to the walk, and returns what it has seen. Where the method for a case is missing, that case differs. */
export interface MatcherMethods<Cause> {
  match?(walk: Walk<Cause>, visit: Visit): unknown;
  matchThrow?(walk: Walk<Cause>, visit: Visit): unknown;
  matchAbsent?(walk: Walk<Cause>, visit: Visit): unknown;
}

/** How to read plain expected values, which may have ids in them: a model marks its ids, and a recording does not. */
export interface Hooks<Cause> {
  /** Nothing if the two are to be compared exactly. */
  matcherFor(walk: Walk<Cause>, expected: unknown, actual: unknown): MatcherMethods<Cause> | undefined;
  /** The key to look up in the actual value, or ABSENT if it has to be searched for. `isText` holds in an object. */
  keyFor(walk: Walk<Cause>, key: unknown, isText: boolean): unknown;
  /** Whether a rule lets go this field or item, which only the actual value has. */
  ignoresExtra?(walk: Walk<Cause>, parent: object, key: unknown): boolean;
  /** For a part that no expected value guides. Without it, nobody needs what was seen. */
  toSeen?(walk: Walk<Cause>, actual: unknown): unknown;
  /** Whether this expected value is one that `matcherFor` leaves alone, wherever it stands. */
  isLiteral?(expected: unknown): boolean;
  /** Both values are parsed JSON, so the walk need not look for symbols, or for fields of arrays. */
  isJson?: boolean;
}

export function matcher<Cause>(rule: MatcherRule & MatcherMethods<Cause>): Matcher {
  return { [RULE]: rule };
}

type Entry = [key: unknown, value: unknown];

const EXACT: Leniency = {};
const TEXTUAL: Leniency = { textual: true };
/** Stands in a path for an item whose place does not count. */
const ANY_PLACE = "*";

export class Walk<Cause> {
  readonly differences: Difference<Cause>[] = [];
  readonly proposals: Proposal[] = [];
  readonly unchecked: Unchecked[] = [];
  /** The rules that covered something. */
  readonly used = new Set<unknown>();
  /** Counts the expected leaves: held to their value, only to their form or their use, or to nothing. */
  readonly fields = { compared: 0, masked: 0, ignored: 0 };
  readonly ids: IdTable;
  /** Where the walk stands. It changes, so copy it to keep it. */
  readonly path: unknown[];
  readonly #hooks: Hooks<Cause>;

  constructor(ids: IdTable, hooks: Hooks<Cause>, path: unknown[] = []) {
    this.ids = ids;
    this.#hooks = hooks;
    this.path = path;
  }

  /** As far as can be seen. */
  get fits(): boolean {
    return this.differences.every(({ unseen }) => unseen);
  }

  /** A walk on the side, from here. Nothing that it finds counts until it is adopted. */
  fork(): Walk<Cause> {
    return new Walk(this.ids, this.#hooks, this.path);
  }

  adopt({ differences, proposals, unchecked, used, fields }: Walk<Cause>): void {
    this.differences.push(...differences);
    this.proposals.push(...proposals);
    this.unchecked.push(...unchecked);
    for (const rule of used) this.used.add(rule);
    for (const name of ["compared", "masked", "ignored"] as const) this.fields[name] += fields[name];
  }

  settle(isSame: boolean, expected: unknown, actual: unknown): unknown {
    if (!isSame) return this.differ(expected, actual);
    // Two calls that both return nothing have shown nothing.
    if (expected !== undefined || this.path.length > 0) this.fields.compared++;
    return actual;
  }

  differ(expected: unknown, actual: unknown, cause?: Cause, unseen?: string): unknown {
    const seen = actual instanceof Thrown ? actual : this.#toSeen(actual);
    if (expected !== ABSENT) this.fields[unseen ? "ignored" : "compared"]++;
    // A cause speaks of real ids.
    this.differences.push({ path: [...this.path], expected, actual: cause ? actual : seen, cause, unseen });
    return seen;
  }

  accept(actual: unknown, ...seenKey: unknown[]): unknown {
    const seen = this.#toSeen(actual);
    this.unchecked.push({ path: [...this.path], actual, seen: [...seenKey, seen] });
    return seen;
  }

  /** It has passed a test, which says nothing of where ids stand in it. */
  acceptTested(actual: unknown): unknown {
    const seen = this.#toSeen(actual);
    this.fields.compared++;
    this.unchecked.push({ path: [...this.path], actual, seen: [seen], isTested: true });
    return seen;
  }

  visit(expected: unknown, actual: unknown, leniency = EXACT): unknown {
    const methods =
      (ruleOf(expected) as MatcherMethods<Cause> | undefined) ??
      this.#hooks.matcherFor(this, expected, actual);
    if (methods) {
      const method =
        methods[actual === ABSENT ? "matchAbsent" : actual instanceof Thrown ? "matchThrow" : "match"];
      return method ? method(this, { expected, actual, leniency }) : this.differ(expected, actual);
    }
    if (typeof expected !== "object" && expected === actual) return this.settle(true, expected, actual);
    if (!(actual instanceof Thrown)) return this.#visitValue(asSeen(expected), asSeen(actual), leniency);
    // Only a getter of the model's own instance gives an expected Thrown.
    if (!(expected instanceof Thrown)) return this.differ(expected, actual);
    return new Thrown(this.visit(expected.error, actual.error));
  }

  visitAt(key: unknown, expected: unknown, actual: unknown, leniency = EXACT): unknown {
    this.path.push(key);
    const seen = this.visit(expected, actual, leniency);
    this.path.pop();
    return seen;
  }

  visitObject(expected: object, actual: object, leniency: Leniency): object {
    const keys = leniency.textual ? undefined : this.#sameKeys(expected, actual);
    if (!keys)
      return objectOf(this.#visitFields(ownFieldsOf(expected), ownFieldsOf(actual), actual, leniency));
    const values = this.visitItems(Object.values(expected), Object.values(actual), undefined, keys);
    return this.#hooks.toSeen ? objectOf(keys.map((key, at) => [key, values[at]])) : actual;
  }

  /** Whoever proposes `partners` cannot make two lists fit: each pair is compared, and each item serves once. */
  visitItems(expected: unknown[], actual: unknown[], partners?: Partners, keys?: unknown[]): unknown[] {
    if (expected.length + actual.length === 0) this.fields.compared++;
    const start = this.differences.length;
    const seen: unknown[] = new Array(actual.length).fill(ABSENT);
    for (let at = 0; at < expected.length; at++) {
      const other = partners ? partners[at] : at;
      const isFree = other !== undefined && seen[other] === ABSENT;
      // Long lists of equal numbers are most of what is compared.
      if (isFree && expected[at] === actual[other] && this.#hooks.isLiteral?.(expected[at])) {
        this.fields.compared++;
        seen[other] = actual[other];
        continue;
      }
      const item = this.visitAt(keys?.[at] ?? at, expected[at], isFree ? actual[other] : ABSENT);
      if (isFree) seen[other] = item;
    }
    for (let at = 0; at < actual.length; at++)
      if (seen[at] === ABSENT) [, seen[at]] = this.#visitExtra([at, actual[at]], actual, EXACT);
    if (expected.length === actual.length) return seen;
    for (const difference of this.differences.slice(start))
      if (difference.path.length === this.path.length + 1)
        difference.lengths = [expected.length, actual.length];
    return seen;
  }

  visitInAnyOrder(expected: unknown[], actual: unknown[]): unknown[] {
    const { partners, alternatives } = this.#pair(expected, actual, (walk, item, other) =>
      walk.visitAt(ANY_PLACE, item, other),
    );
    const keys: unknown[] = expected.map(() => ANY_PLACE);
    const missing = [...partners.keys()].filter((at) => partners[at] === undefined);
    // With one item left on each side, the difference inside them says more than "missing" and "extra".
    for (const at of missing.length === 1 && actual.length === expected.length ? missing : []) {
      partners[at] = actual.findIndex((_, other) => !partners.includes(other));
      keys[at] = partners[at];
    }
    const seen = this.visitItems(expected, actual, partners, keys);
    this.proposals.push(...alternatives);
    return seen;
  }

  /** Compares the fields that two collections or atoms have beside their content, and adds them to `seen`. */
  visitFieldsBeside(seen: object, expected: object, actual: object, leniency = EXACT): object {
    if (this.#hooks.isJson) return seen;
    const [wanted, found] = [fieldsBeside(expected, actual), fieldsBeside(actual, expected)];
    if (wanted.length + found.length === 0) return seen;
    for (const [key, value] of this.#visitFields(wanted, found, actual, leniency))
      if (seen !== actual) defineField(seen, key as string, value);
    return seen;
  }

  #visitValue(expected: unknown, actual: unknown, leniency: Leniency): unknown {
    const shape = shapeOf(expected);
    const other = shapeOf(actual);
    if (shape === "primitive" || other === "primitive" || (shape === "opaque" && expected === actual))
      return this.settle(samePrimitive(expected, actual), expected, actual);
    if (shape === "opaque" || other === "opaque") {
      const hidden = other === "opaque" ? actual : expected;
      this.#cannotSee(`the state of ${typeof hidden === "function" ? "a function" : classOf(hidden)}`);
      return actual;
    }
    if (shape !== other) return this.differ(expected, actual);
    const [wanted, found] = [expected, actual] as [object, object];
    if (shape === "object") return this.visitObject(wanted, found, leniency);
    return this.visitFieldsBeside(this.#visitContent(wanted, found, leniency), wanted, found, leniency);
  }

  #visitContent(expected: object, actual: object, leniency: Leniency): object {
    const itemsOf = <Item>(collection: object): Item[] => [...(collection as Iterable<Item>)];
    switch (shapeOf(expected)) {
      case "array":
        return this.visitItems(expected as unknown[], actual as unknown[]);
      case "set":
        return new Set(this.visitInAnyOrder(itemsOf(expected), itemsOf(actual)));
      case "map":
        return new Map(this.#visitEntries(itemsOf(expected), itemsOf(actual), actual, leniency, false));
      default:
        this.settle(this.ids.toReal(headOf(expected)) === headOf(actual), expected, actual);
        return actual;
    }
  }

  /** Most objects have the expected keys in their order, and can be compared as two lists, which is much quicker. */
  #sameKeys(expected: object, actual: object): string[] | undefined {
    if (!this.#hooks.isJson && (hasSymbols(expected) || hasSymbols(actual))) return undefined;
    const [keys, others] = [Object.keys(expected), Object.keys(actual)];
    const isSame = (key: string, at: number): boolean =>
      key === others[at] && this.#hooks.keyFor(this, key, true) === key;
    return keys.length > 0 && keys.length === others.length && keys.every(isSame) ? keys : undefined;
  }

  #visitFields(expected: Entry[], actual: Entry[], parent: object, leniency: Leniency): Entry[] {
    const [own, other] = [expected.find(isUnseen), actual.find(isUnseen)];
    const mark = own ?? (leniency.extraFields ? undefined : other);
    if (mark) this.#cannotSee(String(mark[1]));
    return this.#visitEntries(without(own, expected), without(other, actual), parent, leniency, true);
  }

  #visitEntries(
    expected: Entry[],
    actual: Entry[],
    parent: object,
    leniency: Leniency,
    isText: boolean,
  ): Entry[] {
    if (expected.length + actual.length === 0 && !leniency.extraFields) this.fields.compared++;
    const seen: (Entry | undefined)[] = new Array(actual.length);
    const searched: Entry[] = [];
    const places = new Map(actual.map(([key], at) => [key, at]));
    const inner = leniency.textual ? TEXTUAL : EXACT;
    for (const [key, value] of expected) {
      const realKey = this.#hooks.keyFor(this, key, isText);
      const at = places.get(realKey);
      if (realKey === ABSENT) searched.push([key, value]);
      else if (at === undefined || seen[at]) this.visitAt(key, value, ABSENT);
      else seen[at] = [key, this.visitAt(key, value, actual[at]?.[1], inner)];
    }
    if (searched.length > 0) this.#searchEntries(searched, actual, seen, isText);
    return actual.map((entry, at) => seen[at] ?? this.#visitExtra(entry, parent, leniency));
  }

  /** For keys that cannot be looked up, such as an id that is not bound yet. Adds the entries that it finds to `seen`. */
  #searchEntries(expected: Entry[], actual: Entry[], seen: (Entry | undefined)[], isText: boolean): void {
    const visit = (walk: Walk<Cause>, [key, value]: Entry, at: number): Entry => [
      walk.visitAt(key, key, actual[at]?.[0], { textual: isText }),
      walk.visitAt(key, value, actual[at]?.[1]),
    ];
    const free = [...actual.keys()].filter((at) => !seen[at]);
    const { partners, alternatives } = this.#pair(expected, free, visit);
    for (const [at, entry] of expected.entries()) {
      const other = free[partners[at] ?? -1];
      if (other === undefined) this.visitAt(entry[0], entry[1], ABSENT);
      else seen[other] = visit(this, entry, other);
    }
    this.proposals.push(...alternatives);
  }

  #visitExtra([key, value]: Entry, parent: object, { extraFields }: Leniency): Entry {
    if (this.#hooks.ignoresExtra?.(this, parent, key)) return [key, value];
    const seenKey = this.#toSeen(key);
    this.path.push(seenKey);
    const seen = extraFields ? this.accept(value, seenKey) : this.differ(ABSENT, value);
    this.path.pop();
    return [seenKey, seen];
  }

  /** `alternatives` binds the new ids as the other pairings would. One of them may be what the rest of the answer needs. */
  #pair<Item, Other>(
    expected: Item[],
    actual: Other[],
    visit: (walk: Walk<Cause>, item: Item, other: Other) => unknown,
  ): { partners: Partners; alternatives: Proposal[] } {
    const proposing = new Set<string>();
    const proposalsOf = (at: number, other: number): Proposal[] | undefined => {
      const fork = this.fork();
      visit(fork, expected[at] as Item, actual[other] as Other);
      if (fork.proposals.length > 0) proposing.add(`${at} ${other}`);
      return fork.fits ? fork.proposals : undefined;
    };
    const partners = pairUp(
      expected.length,
      actual.length,
      (at, other) => proposalsOf(at, other) !== undefined,
    );
    const alternatives = partners.flatMap((partner, at) =>
      proposing.has(`${at} ${partner}`) ? actual.flatMap((_, other) => proposalsOf(at, other) ?? []) : [],
    );
    return { partners, alternatives };
  }

  #cannotSee(unseen: string): void {
    this.differ(undefined, undefined, undefined, unseen);
  }

  #toSeen(actual: unknown): unknown {
    return this.#hooks.toSeen ? this.#hooks.toSeen(this, actual) : actual;
  }
}

function objectOf(fields: Entry[]): object {
  const object = {};
  for (const [key, value] of fields) setField(object, typeof key === "symbol" ? key : String(key), value);
  return object;
}

function hasSymbols(value: object): boolean {
  return Object.getOwnPropertySymbols(value).length > 0;
}

function isUnseen([key]: Entry): boolean {
  return key === UNSEEN;
}

function without(entry: Entry | undefined, entries: Entry[]): Entry[] {
  return entry ? entries.filter((each) => each !== entry) : entries;
}
