// Says which step a round trip belongs to. The proxy sees only connections, so this goes by who is under way.

import { DATABASE, type RoundTrip } from "../../systems/traffic.js";
import { BEGINS, COMMITS, footprintOf, ROLLS_BACK, statementOf } from "./statements.js";
import type { StepLog } from "./step-log.js";

type Connection = RoundTrip["connection"];

export class TripRecorder {
  /** The steps that are sent and not answered. */
  readonly underWay = new Set<StepLog>();
  /** The one among them that is held, and so sends nothing. */
  held: StepLog | undefined;
  /** It gets the writes that come after its answer. */
  latest: StepLog | undefined;
  #trips = 0;
  readonly #transactions = new Map<Connection, StepLog>();
  readonly #lastUsers = new Map<Connection, StepLog>();
  readonly #unusedSinceFailure = new Map<Connection, StepLog>();

  /** Adds it to the log of its step, which it gives. Those of observers and of background work have none. */
  record(trip: RoundTrip): StepLog | undefined {
    const { target, connection } = trip;
    this.#noteUseOf(connection);
    const statement = statementOf(trip);
    if (statement === undefined) return undefined;
    const footprint = footprintOf(target, statement);
    const log = this.#ownerOf(connection, footprint.writes.length > 0 || target !== DATABASE);
    const isInTransaction = this.#transactions.has(connection) || BEGINS.test(statement);
    if (COMMITS.test(statement) || ROLLS_BACK.test(statement)) this.#transactions.delete(connection);
    else if (log && isInTransaction) this.#transactions.set(connection, log);
    if (!log) return undefined;
    this.#lastUsers.set(connection, log);
    const nth = 1 + log.trips.filter((each) => each.statement === statement).length;
    const isLate = !this.underWay.has(log);
    log.trips.push({ target, statement, nth, ...footprint, order: this.#trips++, isInTransaction, isLate });
    return log;
  }

  /** A pool that got the connection back uses it again, or closes it. */
  watchForLeak(connection: Connection, log: StepLog): void {
    this.#transactions.delete(connection);
    this.#unusedSinceFailure.set(connection, log);
  }

  #ownerOf(connection: Connection, hasEffect: boolean): StepLog | undefined {
    const running = [...this.underWay].filter((log) => log !== this.held);
    const inTransaction = this.#transactions.get(connection);
    if (inTransaction && (running.length === 0 || this.underWay.has(inTransaction))) return inTransaction;
    const lastUser = this.#lastUsers.get(connection);
    if (lastUser && running.includes(lastUser)) return lastUser;
    return running[0] ?? this.held ?? (hasEffect ? this.latest : undefined);
  }

  #noteUseOf(used: Connection): void {
    for (const [connection, log] of this.#unusedSinceFailure) {
      log.tripsPastItsConnection++;
      if (connection !== used && !connection.isClosing) continue;
      log.tripsPastItsConnection = 0;
      this.#unusedSinceFailure.delete(connection);
    }
  }
}
