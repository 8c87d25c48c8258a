// Lists of exchanges by their indexes. A recording may have millions, so they take four bytes each, outside the heap.

/** In ascending order. */
export type Indexes = Uint32Array;

/** Those below `end`. `isWanted` is asked once for each, in order. */
export function indexesWhere(end: number, isWanted: (index: number) => unknown): Indexes {
  const wanted = new IntList();
  for (let index = 0; index < end; index++) if (isWanted(index)) wanted.push(index);
  return wanted.slice(0, wanted.length);
}

export function flagsFor(length: number, ...lists: Iterable<number>[]): Uint8Array {
  const flags = new Uint8Array(length);
  for (const list of lists) for (const index of list) flags[index] = 1;
  return flags;
}

/** It grows as an array does. */
export class IntList {
  length = 0;
  #items = new Uint32Array(64);

  /** Gives the new length. */
  push(item: number): number {
    if (this.length === this.#items.length) {
      const larger = new Uint32Array(2 * this.length);
      larger.set(this.#items);
      this.#items = larger;
    }
    this.#items[this.length] = item;
    return ++this.length;
  }

  at(index: number): number {
    return this.#items[index] as number;
  }

  /** It shares their memory. */
  slice(start: number, end: number): Uint32Array {
    return this.#items.subarray(start, end);
  }
}
