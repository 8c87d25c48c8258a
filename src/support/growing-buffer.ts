// Gathers bytes without holding a large whole twice, as joining its parts would.

const JOINED_BYTES = 2 ** 20;

export class GrowingBuffer {
  length = 0;
  #parts: Buffer[] = [];
  #whole: Buffer | undefined;
  readonly #limit: number;

  /** It drops what goes past `limit`. */
  constructor(limit: number) {
    this.#limit = limit;
  }

  /** `part` is copied. */
  add(part: Buffer): void {
    if (!this.#whole && this.length + part.length <= Math.min(JOINED_BYTES, this.#limit)) {
      this.#parts.push(Buffer.from(part));
      this.length += part.length;
      return;
    }
    // The system gives a page of it only once that is written to.
    this.#whole ??= Buffer.allocUnsafeSlow(this.#limit);
    Buffer.concat(this.#parts.splice(0)).copy(this.#whole);
    this.length += part.copy(this.#whole, this.length);
  }

  bytes(): Buffer {
    if (this.#whole) return this.#whole.subarray(0, this.length);
    return this.#parts.length === 1 ? (this.#parts[0] as Buffer) : Buffer.concat(this.#parts);
  }
}
