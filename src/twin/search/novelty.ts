// Counts how often each feature of a step has been sent. Features are hashes into a table of fixed size, so
// memory stays flat; a collision only makes one feature look less new.

import { T } from "./tune.js";

const TABLE_BITS = 20;
const MAX_COUNT = 255;
const MAX_HASHED_TEXTS = 4096;
const DECAY = Float64Array.from({ length: MAX_COUNT + 1 }, (_, count) => (1 + count) ** T.decay);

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

/** What is remarkable about a step, each feature with its weight. */
export class Features {
  readonly hashes: number[] = [];
  readonly weights: number[] = [];

  add(weight: number, a: number, b = 0, c = 0): void {
    const hash = mix(mix(a, b), c);
    if (this.hashes.includes(hash)) return;
    this.hashes.push(hash);
    this.weights.push(weight);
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
      sum += (weights[index] as number) / (DECAY[this.timesSeen(hashes[index] as number)] as number);
    return sum;
  }
}
