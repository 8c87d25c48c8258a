// A register with read, write and compare-and-set, as the search for an order sees it.

import { linearizations } from "../../../src/core/step/linearize.js";

/** The values that a register can hold after the call. A call without an end has no answer to explain. */
export function afterCall(held, { kind, value, to, succeeded, ended }) {
  if (kind === "write") return [value];
  if (kind === "read") return ended === undefined || held === value ? [held] : [];
  if (ended !== undefined && succeeded !== (held === value)) return [];
  return [held === value ? to : held];
}

export function endingsOf(calls, budget = { steps: Infinity }) {
  const register = { step: (held, index) => afterCall(held, calls[index]), identity: String };
  return linearizations(calls, ["nil"], register, budget);
}
