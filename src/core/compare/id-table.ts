// Binds ids to the values that the system chose, one to one within a kind and a scope. An id is one that a model
// made up, or stands for a value that the old system chose.

import { copy, leavesOf, mapLeaves } from "../values/copy.js";
import { canBeId, kindOfId, type RealId, replaceIds } from "../values/model-ids.js";
import { type Store, UndoMap } from "./undo-map.js";

const WORD = /[\w-]+/g;
/** Shorter words turn up in ordinary text by chance. */
const MIN_ID_IN_TEXT = 4;

export interface Binding {
  real: RealId;
  /** Seen only inside text so far, so whether it is a number or a string is still open. */
  textual: boolean;
}

/** A binding that a comparison would need in order to fit. */
export interface Proposal extends Binding {
  id: string;
}

/** Why an id cannot be bound: it stands for another value, or another id has the value. */
export type IdConflict = { kind: "bound"; id: string; real: RealId } | { kind: "taken"; owner: string };

interface Entry {
  kind: string;
  scope: string | undefined;
  retired: boolean;
  /** It may get the value of a live id with the same group, which is then retired. */
  repeatGroup?: string;
  binding?: Binding;
}

/** The entry of an id, the id that has a value, or a memo. Their keys differ in the first character. */
export type Slot = Entry | string;

export class IdTable {
  #slots: UndoMap<Slot>;
  /** By real value, the id to show in its place. Kept until an entry changes. */
  #shownAs: Map<unknown, string> | undefined;

  /** With a store, the table cannot be cloned or listed. An id must not start with "[" or "=". */
  constructor(store?: Store<Slot>) {
    this.#slots = new UndoMap(store);
  }

  /** Cheap, since every step that is tried clones the table. */
  clone(): IdTable {
    const clone = new IdTable();
    [clone.#slots, clone.#shownAs] = [this.#slots.clone(), this.#shownAs];
    return clone;
  }

  /** What `work` binds or remembers stays only if it returns true. */
  trial(work: () => boolean): boolean {
    const isKept = this.#slots.trial(work);
    this.#shownAs = undefined;
    return isKept;
  }

  has(id: string): boolean {
    return this.#entryOf(id) !== undefined;
  }

  /** An id that is known already starts anew. */
  add(id: string, kind: string, scope?: string, repeatGroup?: string): void {
    this.#set(id, { kind, scope, retired: false, repeatGroup });
  }

  /** Frees the real value for another id. The retired id keeps standing for it, as history may mention it. */
  retire(id: string): void {
    const entry = this.#entryOf(id);
    if (entry) this.#set(id, { ...entry, retired: true });
  }

  isRetired(id: string): boolean {
    return this.#entryOf(id)?.retired ?? false;
  }

  bindingOf(id: string): Binding | undefined {
    return this.#entryOf(id)?.binding;
  }

  /** Changes nothing if there is a conflict. */
  bind(id: string, binding: Binding): IdConflict | undefined {
    const conflict = this.conflictOf(id, binding);
    if (conflict || this.bindingOf(id)?.textual === false) return conflict;
    // What a step does to one of the two happens to both, which a model cannot know. So only the newer lives on.
    const replaced = !this.bindingOf(id) && this.rivalOf(id, binding.real);
    if (replaced) this.retire(replaced);
    this.assign(id, binding);
    return undefined;
  }

  conflictOf(id: string, { real, textual }: Binding): IdConflict | undefined {
    const bound = this.bindingOf(id);
    if (!bound) {
      const owner = this.rivalOf(id, real);
      return owner === undefined || this.#mayReplace(id, owner) ? undefined : { kind: "taken", owner };
    }
    const isSame = bound.textual || textual ? String(bound.real) === String(real) : bound.real === real;
    return isSame ? undefined : { kind: "bound", id, real: bound.real };
  }

  /** Binds without the check, for a value that is not being judged, such as a password from the environment. */
  assign(id: string, binding: Binding): void {
    const entry = this.#entryOf(id);
    if (!entry) return;
    this.#set(id, { ...entry, binding });
    if (!entry.retired) this.#slots.set(ownerKey(entry.kind, binding.real, entry.scope), id);
  }

  /** The last id that was bound to `real` while it was live. */
  ownerOf(kind: string, real: RealId, scope?: string): string | undefined {
    return this.#slots.get(ownerKey(kind, real, scope)) as string | undefined;
  }

  /** The other live id of the same kind and scope that stands for `real`. */
  rivalOf(id: string, real: RealId): string | undefined {
    const own = this.#entryOf(id);
    const owner = own && this.ownerOf(own.kind, real, own.scope);
    if (owner === undefined || owner === id || this.isRetired(owner)) return undefined;
    return String(this.bindingOf(owner)?.real) === String(real) ? owner : undefined;
  }

  /** For what else a matcher has to know in later answers. A failed trial takes it back with the ids. */
  remember(name: string, memo: string): void {
    this.#slots.set(`=${name}`, memo);
  }

  recall(name: string): string | undefined {
    return this.#slots.get(`=${name}`) as string | undefined;
  }

  /** Oldest first. */
  entries(): [string, Entry][] {
    const entries: [string, Entry][] = [];
    for (const [id, slot] of this.#slots.entries()) if (typeof slot !== "string") entries.push([id, slot]);
    return entries;
  }

  /** The ids of a kind that are not retired, oldest first. */
  live(kind: string): string[] {
    const ids: string[] = [];
    for (const [id, slot] of this.#slots.entries())
      if (typeof slot !== "string" && slot.kind === kind && !slot.retired) ids.push(id);
    return ids;
  }

  areAllBound(): boolean {
    for (const [, slot] of this.#slots.entries())
      if (typeof slot !== "string" && !slot.binding && !slot.retired) return false;
    return true;
  }

  /** False if two of these ids, of one kind, stand for the same value, as they may across scopes or after a retire. */
  areDistinct(ids: string[]): boolean {
    return new Set(ids.map((id) => `${kindOfId(id)} ${this.toReal(id)}`)).size === new Set(ids).size;
  }

  /**
   * A copy with real ids. Unbound ones stay as they are. Where two keys become one, as ids of two kinds or
   * scopes can, the entry of the id in `focus` is kept, else that of the live one.
   */
  toReal<T>(value: T, focus: string[] = []): T {
    const keep = (keys: unknown[]): unknown[] => {
      const focused = keys.filter((key) => focus.includes(key as string));
      return focused.length > 0 ? focused : keys.filter((key) => !this.isRetired(key as string));
    };
    return replaceIds(value, (id) => this.bindingOf(id)?.real ?? id, keep);
  }

  /**
   * A copy with model ids, for parts of an answer that no expected value guides. A number could as well be
   * an amount, so only strings that are not numbers, and that just one id stands for, are replaced.
   */
  toModel<T>(value: T): T {
    this.#shownAs ??= this.#findShown();
    const shownAs = this.#shownAs;
    if (shownAs.size === 0) return copy(value);
    const inText = (word: string): string =>
      word.length < MIN_ID_IN_TEXT ? word : (shownAs.get(word) ?? word);
    return mapLeaves(
      value,
      (leaf) => shownAs.get(leaf) ?? (typeof leaf === "string" ? leaf.replace(WORD, inText) : leaf),
    );
  }

  /** Whether any real id stands in `value`, alone or as a word of a string. */
  occurIn(value: unknown): boolean {
    const real = new Set(this.entries().flatMap(([, { binding }]) => (binding ? String(binding.real) : [])));
    const wordsIn = (leaf: RealId): string[] => String(leaf).match(WORD) ?? [];
    return leavesOf(value).some((leaf) => canBeId(leaf) && wordsIn(leaf).some((word) => real.has(word)));
  }

  #mayReplace(id: string, owner: string): boolean {
    const [own, other] = [id, owner].map((each) => (this.#entryOf(each) as Entry).repeatGroup);
    return own !== undefined && own === other;
  }

  #findShown(): Map<unknown, string> {
    const shownAs = new Map<unknown, string>();
    for (const [id, { binding, retired }] of this.entries()) {
      if (!binding || !Number.isNaN(Number(binding.real)) || (retired && this.rivalOf(id, binding.real)))
        continue;
      shownAs.set(binding.real, shownAs.has(binding.real) ? String(binding.real) : id);
    }
    return shownAs;
  }

  #entryOf(id: string): Entry | undefined {
    const slot = this.#slots.get(id);
    return typeof slot === "string" ? undefined : slot;
  }

  #set(id: string, entry: Entry): void {
    this.#shownAs = undefined;
    this.#slots.set(id, entry);
  }
}

function ownerKey(kind: string, real: RealId, scope: string | undefined): string {
  return JSON.stringify([kind, scope, String(real)]);
}
