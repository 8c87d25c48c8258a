// Reads chosen exchanges of a recording, and keeps as many in memory as a fixed budget allows.

import { stringifyExact } from "../../support/exact-json.js";
import type { Recording, Turn } from "../recording/reader.js";
import type { Indexes } from "./indexes.js";

const MAX_HELD_LENGTH = 4_000_000;

export class Excerpts {
  readonly #recording: Recording;
  readonly #held = new Map<number, Turn>();
  #length = 0;

  constructor(recording: Recording) {
    this.#recording = recording;
  }

  /** `onRead` hears of each exchange that is read from the file, and may throw. */
  *at(indexes: Indexes, onRead: () => void = () => {}): Generator<Turn> {
    if (indexes.every((index) => this.#held.has(index))) {
      for (const index of indexes) yield this.#held.get(index) as Turn;
      return;
    }
    if (this.#length > MAX_HELD_LENGTH) {
      this.#held.clear();
      this.#length = 0;
    }
    let next = 0;
    for (const turn of this.#recording.turns()) {
      onRead();
      if (turn.index !== indexes[next]) continue;
      if (this.#length <= MAX_HELD_LENGTH && !this.#held.has(turn.index)) {
        this.#held.set(turn.index, turn);
        this.#length += stringifyExact(turn).length + (turn.largeBody?.bytes.length ?? 0);
      }
      yield turn;
      if (++next === indexes.length) return;
    }
  }
}
