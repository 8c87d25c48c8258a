// Tells a client how far a call is: not too often, and often enough that its timeout need not end a quiet check.

const INTERVAL_MS = 1000;

export class ProgressReporter {
  readonly #send: (update: { progress: number; message: string }) => void;
  #message = "";
  #sent = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(send: (update: { progress: number; message: string }) => void) {
    this.#send = send;
  }

  report(message: string): void {
    this.#message = message;
    if (this.#timer) return;
    this.#timer = setInterval(() => this.#beat(), INTERVAL_MS);
    this.#beat();
  }

  end(): void {
    clearInterval(this.#timer);
  }

  /** The protocol wants a number that rises each time. No total is known. */
  #beat(): void {
    this.#send({ progress: ++this.#sent, message: this.#message });
  }
}
