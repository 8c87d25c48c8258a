// A reading binds each new id to the first value that fits. After one step that is the only value; after a
// group whose answers show no ids, it may be that of another step.

import type { Binding, IdTable } from "../../core/compare/id-table.js";
import { kindOfId } from "../../core/values/model-ids.js";

/** `before`, with the values that `after` adds dealt out to their ids in every other way. */
export function* otherPairings(before: IdTable, after: IdTable): Generator<IdTable> {
  const added = after
    .entries()
    .map(([id]) => id)
    .filter((id) => after.bindingOf(id) && !before.bindingOf(id));

  function* deal(table: IdTable, donors: string[], isOther: boolean): Generator<IdTable> {
    const id = added[added.length - donors.length];
    if (id === undefined) {
      if (isOther) yield table;
      return;
    }
    for (const donor of donors) {
      const binding = after.bindingOf(donor) as Binding;
      if (kindOfId(donor) !== kindOfId(id) || table.rivalOf(id, binding.real)) continue;
      const next = table.clone();
      next.bind(id, binding);
      const rest = donors.filter((other) => other !== donor);
      yield* deal(next, rest, isOther || donor !== id);
    }
  }

  yield* deal(before, added, false);
}
