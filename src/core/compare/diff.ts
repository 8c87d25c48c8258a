// Walks an expected value and an actual one side by side. An id that is not bound yet fits any free value
// and is proposed for it; match.ts decides among the proposals.

import { types } from "node:util";
import { messageOf, mistake } from "../../support/errors.js";
import { asSeen, defineField, setField } from "../values/copy.js";
import { classOf, type Field, ownFieldsOf, readFields, UNSEEN } from "../values/fields.js";
import { isHttpAnswer, markAsHttpAnswer } from "../values/http-answer.js";
import { isError } from "../values/instances.js";
import {
  ABSENT,
  type ErrorPattern,
  type ErrorTest,
  type MatcherRule,
  type Path,
  ruleOf,
  Thrown,
} from "../values/markers.js";
import { splitAtIds } from "../values/model-ids.js";
import { headOf, samePrimitive, shapeOf } from "../values/shapes.js";
import { alignHeaders } from "./headers.js";
import type { IdTable } from "./id-table.js";
import { fitIds, type Proposal } from "./id-text.js";
import { pairUp } from "./pairing.js";

const MAX_DEPTH = 200;
const MATCH_FIELDS = ["index", "input", "groups", "indices"];

export interface Difference {
  path: Path;
  expected: unknown;
  actual: unknown;
  note?: string;
  /** Present where the two may be equal: it names the state that could not be seen. */
  unseen?: string;
}

/** A part of the actual value that was accepted unseen. */
export interface Unchecked {
  path: Path;
  actual: unknown;
}

type Entry = [key: unknown, value: unknown];

interface Leniency {
  /** The actual value may have fields that the expected one does not name. */
  extraFields?: boolean;
  /** Ids stand here as text, as in a header or an object's key. */
  textual?: boolean;
}

export class Diff {
  readonly differences: Difference[] = [];
  readonly proposals: Proposal[] = [];
  readonly unchecked: Unchecked[] = [];
  /** How many values were really held against each other. */
  compared = 0;
  /** A part that no expected value guided has something in it that equals a real id. */
  mayHoldRealIds = false;
  readonly #ids: IdTable;

  constructor(ids: IdTable) {
    this.#ids = ids;
  }

  /** Returns `actual` with the model's ids in place of the system's. */
  visit(expected: unknown, actual: unknown, path: Path, leniency: Leniency = {}): unknown {
    if (path.length > MAX_DEPTH) {
      throw mistake(
        `An expected value is circular, or nests deeper than ${MAX_DEPTH} levels.`,
        "Compare a flatter view of it.",
      );
    }
    const rule = ruleOf(expected);
    if (rule) return this.#visitMatcher(rule, expected, actual, path, leniency);
    if (actual instanceof Thrown) {
      // Only a getter of the model's own instance gives an expected Thrown.
      if (!(expected instanceof Thrown)) return this.#differ(expected, actual, path);
      return new Thrown(this.visit(expected.error, actual.error, path));
    }
    if (typeof expected === "string") return this.#visitText(expected, actual, path, leniency);
    return this.#visitValue(asSeen(expected), asSeen(actual), path, leniency);
  }

  #visitValue(expected: unknown, actual: unknown, path: Path, leniency: Leniency): unknown {
    const [shape, other] = [shapeOf(expected), shapeOf(actual)];
    if (shape === "primitive" || other === "primitive" || (shape === "opaque" && expected === actual))
      return this.#settle(samePrimitive(expected, actual), expected, actual, path);
    if (shape === "opaque" || other === "opaque") {
      this.#cannotSee(nameOfOpaque(other === "opaque" ? actual : expected), path);
      return actual;
    }
    if (shape !== other) return this.#differ(expected, actual, path);
    const [wanted, found] = [expected, actual] as [object, object];
    if (shape === "object")
      return this.#visitObject(wanted as Record<string, unknown>, found, path, leniency);
    return this.#withFields(this.#visitContent(wanted, found, path, leniency), wanted, found, path, leniency);
  }

  #visitContent(expected: object, actual: object, path: Path, leniency: Leniency): object {
    const itemsOf = <Item>(collection: object): Item[] => [...(collection as Iterable<Item>)];
    switch (shapeOf(expected)) {
      case "array":
        return this.#visitArray(expected as unknown[], actual as unknown[], path);
      case "set":
        return new Set(this.#visitBag(itemsOf(expected), itemsOf(actual), path));
      case "map":
        return new Map(this.#visitEntries(itemsOf(expected), itemsOf(actual), path, leniency, false));
      default:
        this.#settle(this.#ids.toReal(headOf(expected)) === headOf(actual), expected, actual, path);
        return actual;
    }
  }

  /** Compares what two collections or atoms have beside their content, and adds it to `seen`. */
  #withFields(seen: object, expected: object, actual: object, path: Path, leniency: Leniency): object {
    const [wanted, found] = [fieldsBeside(expected, actual), fieldsBeside(actual, expected)];
    if (wanted.length + found.length === 0) return seen;
    for (const [key, value] of this.#visitFields(wanted, found, path, leniency))
      if (seen !== actual) defineField(seen, key as string, value);
    return seen;
  }

  #visitFields(expected: Entry[], actual: Entry[], path: Path, leniency: Leniency, isHttp = false): Entry[] {
    const isMark = ([key]: Entry): boolean => key === UNSEEN;
    const mark = expected.find(isMark) ?? (leniency.extraFields ? undefined : actual.find(isMark));
    if (mark) this.#cannotSee(String(mark[1]), path);
    const unmarked = (fields: Entry[]): Entry[] => fields.filter((field) => !isMark(field));
    return this.#visitEntries(unmarked(expected), unmarked(actual), path, leniency, true, isHttp);
  }

  #cannotSee(unseen: string, path: Path): void {
    this.differences.push({ path, expected: undefined, actual: undefined, unseen });
  }

  #settle(same: boolean, expected: unknown, actual: unknown, path: Path): unknown {
    if (!same) return this.#differ(expected, actual, path);
    // Two calls that both return nothing have shown nothing.
    if (expected !== undefined || path.length > 0) this.compared++;
    return actual;
  }

  #accept(actual: unknown, path: Path, unchecked = actual): unknown {
    this.unchecked.push({ path, actual: unchecked });
    const seen = this.#ids.toModel(actual);
    // Dates and lengths in headers are full of small numbers.
    this.mayHoldRealIds ||= path[0] !== "headers" && this.#ids.occurIn(seen);
    return seen;
  }

  #differ(expected: unknown, actual: unknown, path: Path, note?: string): unknown {
    const seen = actual instanceof Thrown ? actual : this.#ids.toModel(actual);
    this.compared++;
    this.differences.push({ path, expected, actual: note ? actual : seen, note });
    return seen;
  }

  #visitMatcher(
    rule: MatcherRule,
    expected: unknown,
    actual: unknown,
    path: Path,
    leniency: Leniency,
  ): unknown {
    if (rule.kind === "oneOf") {
      const fitting = rule.alternatives
        .map((option) => this.#try((diff) => diff.visit(option, actual, path, leniency)))
        .filter(({ fits }) => fits);
      const certain = fitting.filter(({ diff }) => diff.differences.length === 0);
      const best = certain.find(({ diff }) => diff.proposals.length === 0) ?? certain[0] ?? fitting[0];
      return best ? this.#adopt(best) : this.#differ(expected, actual, path);
    }
    if (rule.kind === "throws") {
      return this.#settle(
        actual instanceof Thrown && this.#errorFits(rule.pattern, actual.error, path),
        expected,
        actual,
        path,
      );
    }
    if (actual instanceof Thrown) return this.#differ(expected, actual, path);
    if (rule.kind === "anything") return this.#accept(actual, path);
    if (rule.kind === "partial")
      return this.visit(rule.fields, actual, path, { ...leniency, extraFields: true });
    return Array.isArray(actual)
      ? this.#withFields(this.#visitBag(rule.items, [...actual], path), rule.list, actual, path, {})
      : this.#differ(expected, actual, path);
  }

  #errorFits(pattern: ErrorPattern | undefined, error: unknown, path: Path): boolean {
    if (pattern === undefined) return true;
    // An arrow function has no prototype, so it is a test and not a class.
    if (typeof pattern === "function")
      return pattern.prototype ? error instanceof pattern : (pattern as ErrorTest)(error) === true;
    if (typeof pattern === "string") return messageOf(error).includes(String(this.#ids.toReal(pattern)));
    if (types.isRegExp(pattern)) return messageOf(error).search(pattern) >= 0;
    const fields = isError(pattern) ? { ...pattern, name: pattern.name, message: pattern.message } : pattern;
    const found = Object.fromEntries(Object.keys(fields).map((key) => [key, Object(error)[key]]));
    const { diff, fits } = this.#try((trial) => trial.visit(fields, found, [...path, "error"]));
    if (fits) this.differences.push(...diff.differences);
    return fits;
  }

  #visitText(expected: string, actual: unknown, path: Path, { textual = false }: Leniency): unknown {
    const fit = fitIds(expected, actual, this.#ids, textual);
    if (fit === undefined) return this.#settle(expected === actual, expected, actual, path);
    if (typeof fit === "string") return this.#differ(expected, actual, path, fit);
    this.compared++;
    this.proposals.push(...fit);
    return expected;
  }

  #visitArray(expected: unknown[], actual: unknown[], path: Path): unknown[] {
    if (expected.length === 0) this.compared++;
    const seen = Array.from(actual, (item, index) =>
      index < expected.length
        ? this.visit(expected[index], item, [...path, index])
        : this.#differ(ABSENT, item, [...path, index]),
    );
    for (let index = actual.length; index < expected.length; index++)
      this.#differ(expected[index], ABSENT, [...path, index]);
    return seen;
  }

  #visitObject(expected: Record<string, unknown>, actual: object, path: Path, leniency: Leniency): object {
    const isHttp = isHttpAnswer(actual, path.length === 0);
    const [wanted, found] = isHttp ? alignHeaders(expected, actual.headers) : [expected, undefined];
    const entries = ownFieldsOf(found ? { ...actual, headers: found } : actual);
    const seen = {};
    const lenient = isHttp ? { extraFields: true } : leniency;
    for (const [key, value] of this.#visitFields(ownFieldsOf(wanted), entries, path, lenient, isHttp))
      setField(seen, typeof key === "symbol" ? key : String(key), value);
    return isHttp ? markAsHttpAnswer(seen) : seen;
  }

  #visitEntries(
    expected: Entry[],
    actual: Entry[],
    path: Path,
    leniency: Leniency,
    textKeys: boolean,
    isHttp = false,
  ): Entry[] {
    if (expected.length === 0 && !leniency.extraFields) this.compared++;
    const unclaimed = new Map(actual);
    const seen = new Map<unknown, Entry>();
    const searched: Entry[] = [];
    for (const [key, value] of expected) {
      const realKey = this.#knownKey(key, textKeys);
      if (realKey === ABSENT) {
        searched.push([key, value]);
      } else if (unclaimed.has(realKey)) {
        const textual = isHttp ? key === "headers" : leniency.textual;
        seen.set(realKey, [key, this.visit(value, unclaimed.get(realKey), [...path, key], { textual })]);
        unclaimed.delete(realKey);
      } else {
        this.#differ(value, ABSENT, [...path, key]);
      }
    }
    const { paired, missing } = this.#pair(
      searched,
      [...unclaimed],
      (diff, [key, value], [realKey, realValue]): Entry => [
        diff.visit(key, realKey, [...path, key], { textual: textKeys }),
        diff.visit(value, realValue, [...path, key]),
      ],
    );
    for (const [key, value] of missing) this.#differ(value, ABSENT, [...path, key]);
    for (const [index, [key, value]] of [...unclaimed].entries()) {
      const name = this.#ids.toModel(key);
      const extra = (): unknown =>
        leniency.extraFields
          ? (this.#accept([key, value], [...path, name], value) as Entry)[1]
          : this.#differ(ABSENT, value, [...path, name]);
      seen.set(key, paired.get(index) ?? [name, extra()]);
    }
    return actual.map(([key]) => seen.get(key) as Entry);
  }

  /** The key to look up in the actual value, or ABSENT if it has to be searched for. */
  #knownKey(key: unknown, textKeys: boolean): unknown {
    if (typeof key !== "string") return shapeOf(key) === "primitive" ? key : ABSENT;
    const ids = splitAtIds(key).filter((part) => this.#ids.has(part));
    if (ids.length === 0) return key;
    if (ids.some((id) => this.#ids.bindingOf(id)?.textual !== false)) return ABSENT;
    return textKeys ? String(this.#ids.toReal(key)) : this.#ids.toReal(key);
  }

  #visitBag(expected: unknown[], actual: unknown[], path: Path): unknown[] {
    if (expected.length === 0) this.compared++;
    const { paired, missing } = this.#pair(expected, actual, (diff, item, other) =>
      diff.visit(item, other, [...path, "*"]),
    );
    // With one item left on each side, the difference inside them says more than "missing" and "extra".
    const nearMiss = missing.length === 1 && actual.length === expected.length;
    if (!nearMiss) for (const item of missing) this.#differ(item, ABSENT, [...path, "*"]);
    // Unlike `map`, this visits the holes of a sparse array.
    return Array.from(actual, (item, index) => {
      if (paired.has(index)) return paired.get(index);
      return nearMiss
        ? this.visit(missing[0], item, [...path, index])
        : this.#differ(ABSENT, item, [...path, index]);
    });
  }

  /** `paired` holds what was seen, by actual index. */
  #pair<Item, Seen>(
    expected: Item[],
    actual: Item[],
    visit: (diff: Diff, expected: Item, actual: Item) => Seen,
  ): { paired: Map<number, Seen>; missing: Item[] } {
    const attempt = (left: number, right: number): Trial<Seen> =>
      this.#try((diff) => visit(diff, expected[left] as Item, actual[right] as Item));
    const partners = pairUp(expected.length, actual.length, (left, right) => attempt(left, right).fits);
    const paired = new Map<number, Seen>();
    for (const [right, left] of partners.entries()) {
      if (left === undefined) continue;
      const trial = attempt(left, right);
      paired.set(right, this.#adopt(trial));
      if (trial.diff.proposals.length === 0) continue;
      // Another pairing may be the one that agrees with the rest of the answer.
      const others = Array.from(actual, (_, other) => attempt(left, other)).filter(({ fits }) => fits);
      for (const { diff } of others) this.proposals.push(...diff.proposals);
    }
    const placed = new Set(partners);
    return { paired, missing: expected.filter((_, index) => !placed.has(index)) };
  }

  /** Compares on the side, so that nothing counts until it is adopted. */
  #try<Seen>(visit: (diff: Diff) => Seen): Trial<Seen> {
    const diff = new Diff(this.#ids);
    const seen = visit(diff);
    return { diff, seen, fits: diff.differences.every(({ unseen }) => unseen) };
  }

  #adopt<Seen>({ diff, seen }: Trial<Seen>): Seen {
    this.compared += diff.compared;
    this.differences.push(...diff.differences);
    this.unchecked.push(...diff.unchecked);
    this.mayHoldRealIds ||= diff.mayHoldRealIds;
    this.proposals.push(...diff.proposals);
    return seen;
  }
}

interface Trial<Seen> {
  diff: Diff;
  seen: Seen;
  /** As far as can be seen. */
  fits: boolean;
}

/** A RegExp's match has fields that nobody means to compare, unless the other side has them too. */
function fieldsBeside(value: object, other: object): Field[] {
  const fields = readFields(value, false).map(([key, part]): Field => [key, part]);
  const isMatch = Array.isArray(value) && MATCH_FIELDS.slice(0, -1).every((name) => name in value);
  return isMatch ? fields.filter(([key]) => !MATCH_FIELDS.includes(key as string) || key in other) : fields;
}

function nameOfOpaque(value: unknown): string {
  return typeof value === "function" ? "the state of a function" : `the state of ${classOf(value)}`;
}
