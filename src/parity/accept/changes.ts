// Turns the differences of one answer into changes of the recorded one: what a delta can say.

import { isObject, type Json, stringifyExact, typeOf } from "../../support/exact-json.js";
import { addTo, groupBy } from "../../support/lists.js";
import type { AnswerDifference } from "../comparison/difference.js";
import type { Played } from "../replay/played.js";
import { END, isEffectList } from "../rules/additions.js";
import { type Applied, isRemoval, Shifts } from "../rules/deltas.js";
import { type MaskTree, subtreeAt } from "../rules/mask-tree.js";
import { childOf, isWithin, type Location, valueAt } from "../rules/paths.js";
import { inOneOrder, isLeaf, type Seen, type ValueReader, written } from "./new-values.js";
import { type TextEdit, textEditsOf } from "./text-edits.js";

/** From this length on, a delta names only the parts of a text that have changed. */
const LONG_TEXT = 100;

export interface Change {
  /** In the recorded answer, as an `Edit` has it. */
  from: Location;
  /** Each is `undefined` if it is absent. */
  old: Json | undefined;
  now: Seen | undefined;
  /** It is the same value, or the same id, in this type. */
  convertsTo?: string;
  /** The same change in parts. With `needsParts`, the whole text is no good for a delta. */
  parts?: TextEdit[];
  needsParts?: boolean;
}

/** A difference that no delta may be written for. */
export interface Refusal {
  location: Location;
  why: string;
}

export class ChangeReader {
  readonly changes: Change[] = [];
  readonly refusals: Refusal[] = [];
  readonly #played: Played;
  readonly #values: ValueReader;
  readonly #recorded: Json;
  readonly #applied: Applied[];
  readonly #tree: MaskTree | undefined;
  readonly #shifts: Shifts;

  constructor(played: Played, chosen: AnswerDifference[], values: ValueReader) {
    const { opened, ruled } = played.comparison;
    [this.#played, this.#values, this.#recorded] = [played, values, opened?.recorded ?? played.recorded];
    [this.#applied, this.#tree] = [ruled?.applied ?? [], ruled?.tree];
    this.#shifts = new Shifts(this.#applied, this.#recorded);
    const open = new Set<AnswerDifference>();
    for (const difference of chosen) {
      const why = this.#whyNot(difference);
      if (why === undefined) open.add(difference);
      else this.refusals.push({ location: difference.location, why });
    }
    this.#addLists(open);
    for (const difference of open) this.#add(difference);
  }

  /** For the arrays whose length has changed, the outer ones first. It takes what it has explained out of `open`. */
  #addLists(open: Set<AnswerDifference>): void {
    const elements = [...open].filter(
      ({ location, expected, whole }) =>
        typeof location.at(-1) === "number" && (expected === undefined || whole === undefined),
    );
    elements.sort((a, b) => a.location.length - b.location.length);
    const lists = groupBy(elements, ({ location }) => JSON.stringify(location.slice(0, -1)));
    const inside = new Map<string, AnswerDifference[]>();
    for (const difference of lists.size > 0 ? this.#played.comparison.differences : [])
      for (const length of difference.location.keys()) {
        const key = JSON.stringify(difference.location.slice(0, length));
        if (lists.has(key)) addTo(inside, key, difference);
      }
    for (const [key, own] of lists) {
      const [first, all] = [own[0] as AnswerDifference, inside.get(key) ?? []];
      if (!open.has(first)) continue;
      const list = first.location.slice(0, -1);
      const added = own.filter(({ expected }) => expected === undefined);
      const hasGaps = all.every((each) => open.has(each)) && this.#addGapsIn(list);
      if (!hasGaps) this.#addNewElements(list, added);
      for (const difference of hasGaps ? all : added) open.delete(difference);
    }
  }

  #whyNot({ location, kind, secret, whole, expected }: AnswerDifference): string | undefined {
    const { actual, isLate, context } = this.#played;
    if (!actual) return "There was no answer.";
    if (isLate) return "It came after the last request, so its cause is not known. Raise --settle.";
    if (secret !== undefined || /^(credential|signature|unverifiable)/.test(kind ?? ""))
      return "A delta cannot hold a credential. It takes a mask.";
    const edit = this.#applied.find(
      (each) =>
        isWithin(location, each.location) &&
        !isRemoval(each) &&
        typeOf(whole ?? null) !== each.delta.convertsTo,
    );
    if (edit) {
      const { file, line } = edit.delta.place();
      return `The delta at ${file}:${line} expects something else. Correct it, or remove it and accept again.`;
    }
    const there = valueAt(context.recorded ?? null, location);
    const isInMatch = typeof there === "string" && there.includes("‹") && there !== expected;
    return isInMatch && whole !== valueAt(context.actual ?? null, location)
      ? "A mask's pattern covers it. Change that mask."
      : undefined;
  }

  #add({ location, whole, kind }: AnswerDifference): void {
    const from = this.#shifts.recordedPlaceOf(location);
    const [old, now] = [
      valueAt(this.#recorded, from),
      whole === undefined ? undefined : this.#values.read(whole, location),
    ];
    const change: Change = { from, old, now };
    this.changes.push(change);
    if (old === undefined || !isLeaf(now)) return;
    const { mask, patterns = [] } = subtreeAt(this.#tree, location) ?? {};
    const isConverted = [typeOf(old), typeOf(now.value)].sort().join() === "number,string";
    const isSame = String(old) === String(this.#values.inRecordedTerms(String(whole), location));
    if (isConverted && kind === "type" && (isSame || mask?.data.as === "id"))
      change.convertsTo = typeOf(now.value);
    if (typeof old !== "string" || typeof now.value !== "string" || mask) return;
    const parts = textEditsOf(old, now.value, patterns);
    const isSteady = (text: string): boolean =>
      ![...now.loose].some((token) => text.includes(token) && !old.includes(token));
    if (!parts?.every((part) => isSteady(part.now))) return;
    Object.assign(change, { parts, needsParts: patterns.length > 0 || old.length >= LONG_TEXT });
  }

  /** Where elements have only come, or only gone, the comparison has paired all behind them with their neighbours. */
  #addGapsIn(list: Location): boolean {
    const { recorded, actual } = this.#played.context;
    const [old, now] = [valueAt(recorded ?? null, list), valueAt(actual ?? null, list)];
    const isPaired = [0, ...list].some((_, length) => this.#isUnordered(list.slice(0, length)));
    if (isPaired || !Array.isArray(old) || !Array.isArray(now)) return false;
    const [oldTree, newTree] = [this.#tree, this.#values.tree].map((tree) => subtreeAt(tree, list));
    const seen = now.map((item, at) => this.#values.read(item, [...list, at]));
    const before = old.map((item, at) => outlineOf(item, oldTree?.children?.get(at)));
    const after = seen.map((item, at) => outlineOf(written(item), newTree?.children?.get(at)));
    const gaps = before.length > after.length ? gapsIn(before, after) : gapsIn(after, before);
    for (const at of gaps ?? []) {
      const from = this.#shifts.recordedPlaceOf([...list, at]);
      if (before.length > after.length)
        this.changes.push({ from, old: valueAt(this.#recorded, from), now: undefined });
      else {
        const isLast = gaps?.length === 1 && at === old.length;
        this.changes.push({ from: [...from.slice(0, -1), isLast ? END : at], old: undefined, now: seen[at] });
      }
    }
    return gaps !== undefined;
  }

  #addNewElements(list: Location, elements: AnswerDifference[]): void {
    const added = elements.map(({ location, whole = null }) => ({
      at: Number(location.at(-1)),
      now: this.#values.read(whole, location),
    }));
    const isAppended = added.length === 1 || this.#isUnordered(list) || isEffectList(list);
    const from = this.#shifts.recordedPlaceOf(list);
    for (const { at, now } of isAppended ? inOneOrder(added, (each) => each.now) : added)
      this.changes.push({ from: [...from, isAppended ? END : at], old: undefined, now });
  }

  #isUnordered(location: Location): boolean {
    return subtreeAt(this.#tree, location)?.mask?.data.as === "unordered";
  }
}

/** Equal for two elements that are most likely one. */
function outlineOf(value: Json, tree: MaskTree | undefined): string {
  if (tree?.mask && tree.mask.data.as !== "unordered") return "";
  if (!Array.isArray(value) && !isObject(value)) return stringifyExact(value);
  const keys = Array.isArray(value) ? [...value.keys()] : Object.keys(value).sort();
  return `{${keys.map((key) => `${key}:${outlineOf(childOf(value, key) as Json, tree?.children?.get(key))}`).join()}}`;
}

/** The indexes of the items that `short` lacks, if it is `long` but for those. */
function gapsIn(long: string[], short: string[]): number[] | undefined {
  const gaps: number[] = [];
  for (const [at, item] of long.entries()) if (item !== short[at - gaps.length]) gaps.push(at);
  return gaps.length === long.length - short.length ? gaps : undefined;
}
