// Confirms that a database is on the run's clock, and puts PGlite there.

import { type Clock, cannotSetClock } from "../clock/clock.js";
import { withConnection } from "./connection.js";
import type { OwnDatabase } from "./own-database.js";

/** PGlite runs inside this process, so a statement that waits for its clock, as pg_sleep() does, must come to an end. */
const STANDS_FOR_MS = 1000;
const USE_LOCAL = 'Give postgres() the server "local" or "pglite".';

export function namedServerHasNoClock(): Error {
  return cannotSetClock("Postgres", "Lackmus did not start that server", USE_LOCAL);
}

export async function confirmDatabaseOnClock({ url }: OwnDatabase, clock: Clock): Promise<void> {
  const { rows } = await withConnection(url, (client) => client.query("select now()"));
  if (!clock.shows(Number(rows[0].now))) throw await clock.notFollowedBy("Postgres");
}

/** PGlite asks `Date.now` for the time, and `work` must not wait. */
export function onClock<Result>(clock: Clock | undefined, work: () => Result): Result {
  if (!clock) return work();
  const [{ now }, began] = [Date, performance.now()];
  Date.now = () => clock.now + Math.max(0, Math.floor(performance.now() - began - STANDS_FOR_MS));
  try {
    return work();
  } finally {
    Date.now = now;
  }
}
