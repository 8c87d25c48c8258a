// What the search has learnt of each operation's requests and round trips.

import type { PlannedStep } from "../draws.js";
import type { Trace } from "../trace.js";
import { readingOf } from "./readings.js";
import type { Footprint } from "./statements.js";
import type { LoggedTrip } from "./step-log.js";

/** A statement in a loop is tried at its first few rounds. */
const MAX_ROUNDS = 3;
const MAX_TRIPS = 40;

export class Profiles {
  readonly #requests = new Map<string, number>();
  /** By outcome, the latest; and by operation, the longest. */
  readonly #trips = new Map<number | string, LoggedTrip[]>();

  /** Only between sequences, so that what is planned never depends on when. */
  learn({ steps, logs, requestsOfReadings }: Trace): void {
    for (const [observer, requests] of requestsOfReadings) this.#noteRequests(readingOf(observer), requests);
    for (const [index, step] of steps.entries()) {
      const log = logs[index];
      if (!log) continue;
      this.#noteRequests(step.operation, log.requests);
      const isReading = step.overlap?.hold && typeof step.outcome === "string";
      if (log.metFailure || (step.overlap && !isReading)) continue;
      const trips = log.trips.filter(({ nth }) => nth <= MAX_ROUNDS).slice(0, MAX_TRIPS);
      if (step.outcome !== undefined) this.#trips.set(step.outcome, trips);
      if (trips.length >= (this.#trips.get(step.operation)?.length ?? 0))
        this.#trips.set(step.operation, trips);
    }
  }

  /** Two requests are not one atomic step, however right the service is. Nothing until it has been sent. */
  requestsOf(operation: string): number | undefined {
    return this.#requests.get(operation);
  }

  /** Nothing for a reading that has not been held yet. */
  tripsOf({ operation, outcome }: PlannedStep): LoggedTrip[] | undefined {
    return (
      this.#trips.get(outcome ?? operation) ??
      (typeof outcome === "string" ? undefined : this.#trips.get(operation))
    );
  }

  footprintOf(step: PlannedStep): Footprint {
    const trips = this.tripsOf(step) ?? this.#trips.get(step.operation) ?? [];
    return {
      reads: trips.flatMap(({ reads }) => reads),
      writes: trips.flatMap(({ writes }) => writes),
      locks: trips.flatMap(({ locks }) => locks),
    };
  }

  #noteRequests(operation: string, requests: number): void {
    this.#requests.set(operation, Math.max(requests, this.#requests.get(operation) ?? 0));
  }
}
