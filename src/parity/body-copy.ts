// Keeps a body as it streams by, up to the limit.

import { GrowingBuffer } from "../support/growing-buffer.js";
import { MAX_BODY_BYTES } from "./recording/format.js";

export class BodyCopy {
  /** Of all that went by. */
  size = 0;
  #kept = new GrowingBuffer(MAX_BODY_BYTES + 1);
  readonly #keepsStart: boolean;

  /** Past the limit nothing is kept, or with `keepsStart` one byte more than the limit. */
  constructor(keepsStart = false) {
    this.#keepsStart = keepsStart;
  }

  get isTooLarge(): boolean {
    return this.size > MAX_BODY_BYTES;
  }

  add(part: Buffer): void {
    if (!this.isTooLarge) this.#kept.add(part);
    this.size += part.length;
    if (this.isTooLarge && !this.#keepsStart) this.#kept = new GrowingBuffer(0);
  }

  bytes(): Buffer {
    return this.#kept.bytes();
  }
}
