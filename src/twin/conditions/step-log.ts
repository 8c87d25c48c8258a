// What was seen of one step between the service and its database or fakes.

import type { Point } from "../../core/results/twin.js";
import type { Delivery } from "../../core/step/oracle.js";
import type { Footprint } from "./statements.js";

/** A pool goes through its connections in fewer round trips than this. */
export const LEAK_SUSPECTED_AFTER_TRIPS = 20;

export interface LoggedTrip extends Footprint {
  target: string;
  statement: string;
  /** Among the step's round trips with this statement, from 1. */
  nth: number;
  /** Among all round trips of the sequence. */
  order: number;
  isInTransaction: boolean;
  /** It came after the step's answer. */
  isLate: boolean;
  event?: "held before" | "held after" | "waits for a lock";
}

export interface StepLog extends Delivery {
  /** How many HTTP requests one call of its `real` made. */
  requests: number;
  trips: LoggedTrip[];
  /** The round trip at which it was held, or met its failure. */
  reached?: LoggedTrip;
  /** The round trips that other connections have made since its failure, while its own stayed open and unused. */
  tripsPastItsConnection: number;
}

export function pointAt({ statement, nth }: LoggedTrip, side: Point["side"]): Point {
  return { side, statement, nth };
}

/** Whether the latest round trip of a step is the one that `point` names. */
export function isAt({ statement, nth }: Point, trips: LoggedTrip[]): boolean {
  const last = trips.at(-1);
  return statement === undefined ? trips.length === nth : last?.statement === statement && last.nth === nth;
}
