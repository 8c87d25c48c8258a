// The framing of Postgres's wire protocol, version 3.

export const PROTOCOL_3 = 3;
/** In place of a protocol version, a client's first message may ask for TLS or for GSSAPI. */
export const ENCRYPTION_REQUESTS = [80877103, 80877104];

/** Cuts the bytes of one direction of a connection into messages. */
export class MessageReader {
  #chunks: Buffer[] = [];
  #length = 0;

  add(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#length += chunk.length;
  }

  /** The next whole message. Those that open a connection have no type byte before their length. */
  take({ isStartup = false } = {}): Buffer | undefined {
    const lengthAt = isStartup ? 0 : 1;
    if (this.#length < lengthAt + 4) return undefined;
    const end = lengthAt + Math.max(4, this.#front(lengthAt + 4).readUInt32BE(lengthAt));
    if (this.#length < end) return undefined;
    const front = this.#front(end);
    if (front.length === end) this.#chunks.shift();
    else this.#chunks[0] = front.subarray(end);
    this.#length -= end;
    return front.subarray(0, end);
  }

  /** Joins chunks only when it must, so that a long message is copied once. */
  #front(length: number): Buffer {
    if ((this.#chunks[0] as Buffer).length < length) this.#chunks = [Buffer.concat(this.#chunks)];
    return this.#chunks[0] as Buffer;
  }
}

export function typeOf(message: Buffer): string {
  return message.toString("latin1", 0, 1);
}

export function startupCodeOf(message: Buffer): number {
  return message.length >= 8 ? message.readInt32BE(4) : 0;
}

export function frame(type: string, content: string | Buffer = ""): Buffer {
  const message = Buffer.concat([Buffer.from(`${type}\0\0\0\0`), Buffer.from(content)]);
  message.writeInt32BE(message.length - 1, 1);
  return message;
}
