// Binds the ids that a model makes up to the values that the system chose, one to one.

import { copy, leavesOf, mapLeaves } from "../values/copy.js";
import { canBeId, kindOfId, type RealId, replaceIds } from "../values/model-ids.js";

const WORD = /[\w-]+/g;
/** Shorter words turn up in ordinary text by chance. */
const MIN_ID_IN_TEXT = 4;

export interface Binding {
  real: RealId;
  /** Seen only inside text so far, so whether it is a number or a string is still open. */
  textual: boolean;
}

interface Entry {
  kind: string;
  scope: string | undefined;
  retired: boolean;
  binding?: Binding;
}

export class IdTable {
  #entries = new Map<string, Entry>();
  /** Every step that is tried clones the table, and few change it, so clones share the entries until one does. */
  #isShared = false;
  /** By real value, the id that it stands for. Kept until an entry changes. */
  #owners: Map<unknown, string> | undefined;

  clone(): IdTable {
    const clone = new IdTable();
    [clone.#entries, clone.#owners] = [this.#entries, this.#owners];
    [clone.#isShared, this.#isShared] = [true, true];
    return clone;
  }

  has(id: string): boolean {
    return this.#entries.has(id);
  }

  add(id: string, kind: string, scope?: string): void {
    this.#set(id, { kind, scope, retired: false });
  }

  /** Frees the real value for another id. The retired id keeps standing for it, as history may mention it. */
  retire(id: string): void {
    this.#update(id, { retired: true });
  }

  isRetired(id: string): boolean {
    return this.#entries.get(id)?.retired ?? false;
  }

  bind(id: string, binding: Binding): void {
    this.#update(id, { binding });
  }

  bindingOf(id: string): Binding | undefined {
    return this.#entries.get(id)?.binding;
  }

  areAllBound(): boolean {
    for (const { binding, retired } of this.#entries.values()) if (!binding && !retired) return false;
    return true;
  }

  /** The ids of a kind that are not retired, oldest first. */
  live(kind: string): string[] {
    const ids: string[] = [];
    for (const [id, entry] of this.#entries) if (entry.kind === kind && !entry.retired) ids.push(id);
    return ids;
  }

  /** The other live id of the same kind and scope that already stands for `real`. */
  rivalOf(id: string, real: RealId): string | undefined {
    const own = this.#entries.get(id);
    for (const [other, { kind, scope, retired, binding }] of this.#entries) {
      if (other === id || retired || kind !== own?.kind || scope !== own.scope) continue;
      if (binding && String(binding.real) === String(real)) return other;
    }
    return undefined;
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
    this.#owners ??= this.#findOwners();
    const owners = this.#owners;
    if (owners.size === 0) return copy(value);
    const inText = (word: string): string =>
      word.length < MIN_ID_IN_TEXT ? word : (owners.get(word) ?? word);
    return mapLeaves(
      value,
      (leaf) => owners.get(leaf) ?? (typeof leaf === "string" ? leaf.replace(WORD, inText) : leaf),
    );
  }

  /** Whether any real id stands in `value`, alone or as a word of a string. */
  occurIn(value: unknown): boolean {
    const real = new Set(
      [...this.#entries.values()].flatMap(({ binding }) => (binding ? [String(binding.real)] : [])),
    );
    return leavesOf(value)
      .filter(canBeId)
      .some((leaf) =>
        String(leaf)
          .match(WORD)
          ?.some((word) => real.has(word)),
      );
  }

  /** False if two of these ids, of one kind, stand for the same value, as they may across scopes or after a retire. */
  areDistinct(ids: string[]): boolean {
    return new Set(ids.map((id) => `${kindOfId(id)} ${this.toReal(id)}`)).size === new Set(ids).size;
  }

  entries(): [string, Entry][] {
    return [...this.#entries];
  }

  #findOwners(): Map<unknown, string> {
    const owners = new Map<unknown, string>();
    for (const [id, { binding, retired }] of this.#entries) {
      if (!binding || !Number.isNaN(Number(binding.real)) || (retired && this.rivalOf(id, binding.real)))
        continue;
      owners.set(binding.real, owners.has(binding.real) ? String(binding.real) : id);
    }
    return owners;
  }

  #update(id: string, change: Partial<Entry>): void {
    const entry = this.#entries.get(id);
    if (entry) this.#set(id, { ...entry, ...change });
  }

  #set(id: string, entry: Entry): void {
    if (this.#isShared) this.#entries = new Map(this.#entries);
    [this.#isShared, this.#owners] = [false, undefined];
    this.#entries.set(id, entry);
  }
}
