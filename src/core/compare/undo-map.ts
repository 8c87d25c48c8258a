// A map whose changes can be taken back, and whose clones share their entries until one of them changes.

/** Holds more than memory could. It is given from outside, since it writes to disk. */
export interface Store<Value> {
  get(key: string): Value | undefined;
  set(key: string, value: Value): void;
}

export class UndoMap<Value> {
  /** With a store, only what the open trials have set. */
  #own = new Map<string, Value>();
  #isShared = false;
  /** What the open trials have replaced. Absent outside a trial. */
  #undo: [key: string, before: Value | undefined][] | undefined;
  readonly #store: Store<Value> | undefined;

  constructor(store?: Store<Value>) {
    this.#store = store;
  }

  /** Only for a map without a store. */
  clone(): UndoMap<Value> {
    const clone = new UndoMap<Value>();
    clone.#own = this.#own;
    [clone.#isShared, this.#isShared] = [true, true];
    return clone;
  }

  /** Only for a map without a store. */
  entries(): Iterable<[string, Value]> {
    return this.#own;
  }

  get(key: string): Value | undefined {
    return this.#own.get(key) ?? this.#store?.get(key);
  }

  set(key: string, value: Value): void {
    this.#undo?.push([key, this.#own.get(key)]);
    (this.#store && !this.#undo ? this.#store : this.#unshared()).set(key, value);
  }

  /** What `work` sets stays only if it returns true. Trials may nest. */
  trial(work: () => boolean): boolean {
    const outer = this.#undo;
    const undo = outer ?? [];
    const start = undo.length;
    this.#undo = undo;
    const isKept = work();
    this.#undo = outer;
    for (const [key, before] of isKept ? [] : undo.splice(start).reverse()) {
      if (before === undefined) this.#unshared().delete(key);
      else this.#unshared().set(key, before);
    }
    if (this.#store && !outer) {
      for (const [key, value] of this.#own) this.#store.set(key, value);
      this.#own.clear();
    }
    return isKept;
  }

  #unshared(): Map<string, Value> {
    if (this.#isShared) [this.#own, this.#isShared] = [new Map(this.#own), false];
    return this.#own;
  }
}
