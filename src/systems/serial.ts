// Lets a part deep inside a system say that it takes one request at a time, and so cannot show a race.

import { channel } from "node:diagnostics_channel";
import type { Problem } from "../support/errors.js";

// By name, so that it also reaches a run from a second copy of this package, and needs no context handed down.
const SERIAL = channel("lackmus:serial");

export function declareSerial(problem: Problem): void {
  SERIAL.publish(problem);
}

/** What was declared while `start` ran. */
export async function serialPartsOf(start: () => Promise<void>): Promise<Problem[]> {
  const declared: Problem[] = [];
  const listen = (problem: unknown): void => void declared.push(problem as Problem);
  SERIAL.subscribe(listen);
  try {
    await start();
  } finally {
    SERIAL.unsubscribe(listen);
  }
  return declared;
}
