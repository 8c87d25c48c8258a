// A world is one state that the system may be in. After `choose` or an overlap, several can be possible at once.

import { type LackmusError, mistake } from "../../support/errors.js";
import type { IdTable } from "../compare/id-table.js";
import { fingerprint } from "../values/encode.js";

export interface World {
  model: unknown;
  ids: IdTable;
  /** In a live twin, the same ids with the old system's values. */
  oldIds?: IdTable;
  /** Nobody needs this state once a step has left it, so the step may change its model in place of a copy. */
  isMutable?: boolean;
}

/** Equal for two worlds that nothing can tell apart. */
export function identityOfWorld({ model, ids }: World): string {
  return fingerprint([model, ids.entries()]);
}

export function isBound({ ids, oldIds = ids }: World, id: string): boolean {
  return ids.bindingOf(id) !== undefined && oldIds.bindingOf(id) !== undefined;
}

export function unboundId(id: string, user: string): LackmusError {
  return mistake(
    `${user} uses ${id} before it is bound: no answer has shown its real value.`,
    "Put the id that fresh() gave into the model's answer, at the place where the system reports it.",
  );
}
