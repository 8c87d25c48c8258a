// Counts how often each feature of a step has been sent. Features are hashes into a table of fixed size, so
// memory stays flat; a collision only makes one feature look less new.

const TABLE_BITS = 20;
const MAX_COUNT = 255;
const MAX_HASHED_TEXTS = 4096;

export function mix(a: number, b: number): number {
  const hash = Math.imul(Math.imul(a, 0x9e3779b1) ^ (a >>> 15) ^ b, 0x85ebca6b);
  return hash ^ (hash >>> 13);
}

const hashes = new Map<string, number>();

export function hashOf(text: string): number {
  let hash = hashes.get(text);
  if (hash === undefined) {
    hash = text.length;
    for (let index = 0; index < text.length; index++) hash = mix(hash, text.charCodeAt(index));
    if (hashes.size < MAX_HASHED_TEXTS) hashes.set(text, hash);
  }
  return hash;
}

export interface Sort {
  salt: number;
  weight: number;
}

export function sortsOf<Name extends string>(weights: Record<Name, number>): Record<Name, Sort> {
  const sorts = Object.entries<number>(weights).map(([name, weight]) => [
    name,
    { salt: hashOf(name), weight },
  ]);
  return Object.fromEntries(sorts);
}

export function featureOf({ salt }: Sort, a: number, b = 0): number {
  return mix(mix(salt, a), b);
}

/** What is remarkable about a step. */
export class Features {
  readonly hashes: number[] = [];
  readonly weights: number[] = [];

  /** It counts for this `share` of its sort's weight. */
  add(sort: Sort, share: number, a: number, b = 0): void {
    const hash = featureOf(sort, a, b);
    if (this.hashes.includes(hash)) return;
    this.hashes.push(hash);
    this.weights.push(share * sort.weight);
  }
}

export class Novelty {
  readonly #counts = new Uint8Array(2 ** TABLE_BITS);

  timesSeen(hash: number): number {
    return this.#counts[hash >>> (32 - TABLE_BITS)] as number;
  }

  see(hash: number): void {
    this.#counts[hash >>> (32 - TABLE_BITS)] = Math.min(MAX_COUNT, this.timesSeen(hash) + 1);
  }

  /** A feature is worth its weight at first, a quarter of it the second time, and soon nothing. */
  of({ hashes, weights }: Features): number {
    let sum = 0;
    for (let index = 0; index < hashes.length; index++)
      sum += (weights[index] as number) / (1 + this.timesSeen(hashes[index] as number)) ** 2;
    return sum;
  }
}
