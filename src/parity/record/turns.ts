// Lets requests through one at a time, so that the calls and the changed rows of each are known to be its own.

import { setTimeout as sleep } from "node:timers/promises";
import { TIMED_OUT, within } from "../../support/deadline.js";
import { duration } from "../../support/text.js";
import type { RowChange } from "../../systems/effects.js";
import { routeOfCall } from "../comparison/effects.js";
import { netRows, rowsEvent } from "../events/rows.js";
import { Settling } from "../settling.js";
import type { Correlator } from "./correlator.js";
import type { Warnings } from "./warnings.js";

/** A request may itself be waiting for the next, as a long poll does. */
const MAX_HOLD_MS = 5000;

interface TurnOptions {
  correlator: Correlator;
  warnings: Warnings;
  settleMs: number;
  /** Each write gets that time, whatever its route has shown. */
  settlesWrites: boolean;
  takeChanges: (() => Promise<RowChange[]>) | undefined;
  /** Resolves once no call to a dependency waits for its answer. */
  quiet(): Promise<unknown>;
  onFailure(error: unknown): void;
}

export class Turns {
  readonly #options: TurnOptions;
  readonly #settling = new Settling();
  #queue: Promise<void> = Promise.resolve();
  #waiting = 0;
  #changes: RowChange[] = [];
  #changedMs = 0;
  /** The request that has its turn, once it is answered. */
  #answered: { route: string; atMs: number } | undefined;

  constructor(options: TurnOptions) {
    this.#options = options;
  }

  /** Calls `begin` when it is this request's turn. */
  admit(request: { method: string; url: string }, begin: () => void): void {
    this.#waiting++;
    this.#queue = this.#queue
      .then(() => this.#run(routeOfCall(request), begin))
      .catch(this.#options.onFailure);
  }

  /** A call has been heard, or rows have changed. */
  noteEffect(): void {
    if (this.#answered) this.#settling.noteLate(this.#answered.route);
  }

  /** Once no request is under way, nor can begin. */
  async end(): Promise<void> {
    await this.#queue;
    await this.#endTurn();
  }

  async #run(route: string, begin: () => void): Promise<void> {
    const { correlator, settleMs, settlesWrites, warnings } = this.#options;
    await this.#endTurn();
    this.#waiting--;
    const before = correlator.latest;
    begin();
    if (correlator.latest === before) return;
    while ((await within(MAX_HOLD_MS, correlator.latest?.answered)) === TIMED_OUT) {
      if (this.#waiting === 0) continue;
      const warning = `A request took over ${duration(MAX_HOLD_MS)}, so its calls and rows may be mixed with the next one's`;
      return warnings.add(warning, route);
    }
    await this.#read();
    const { operation = "", isExcluded } = correlator.latest ?? {};
    if (isExcluded) return;
    this.#answered = { route: `${route} ${operation}`, atMs: Date.now() };
    const waitMs = this.#settling.isDue(this.#answered.route)
      ? settleMs
      : settlesWrites
        ? correlator.settlingMs()
        : 0;
    if (waitMs <= 0) return;
    await sleep(waitMs);
    await this.#read();
  }

  async #endTurn(): Promise<void> {
    const { correlator, quiet } = this.#options;
    await within(MAX_HOLD_MS, quiet());
    await this.#read();
    const lateMs = this.#changedMs - (this.#answered?.atMs ?? Infinity);
    const event = rowsEvent(netRows(this.#changes), lateMs > 0 ? lateMs : undefined);
    [this.#changes, this.#answered] = [[], undefined];
    // What came before the first request is the state in which the recording begins.
    if (event && correlator.latest) correlator.hear(event, this.#changedMs);
  }

  async #read(): Promise<void> {
    const changes = (await this.#options.takeChanges?.()) ?? [];
    if (changes.length === 0) return;
    [this.#changes, this.#changedMs] = [this.#changes.concat(changes), Date.now()];
    this.noteEffect();
  }
}
