// A reading binds each new id to the first value that fits. After one step that is the only value; after a
// group whose answers show no ids, it may be that of another step.

import type { Binding, IdTable } from "../compare/id-table.js";
import { kindOfId } from "../values/model-ids.js";

/** `before`, with the values that `after` adds given to their ids in every other way. */
export function* otherPairings(before: IdTable, after: IdTable): Generator<IdTable> {
  const added = after
    .entries()
    .map(([id]) => id)
    .filter((id) => after.bindingOf(id) && !before.bindingOf(id));

  function* assign(table: IdTable, sources: string[], isOther: boolean): Generator<IdTable> {
    const id = added[added.length - sources.length];
    if (id === undefined) {
      if (isOther) yield table;
      return;
    }
    for (const source of sources) {
      const binding = after.bindingOf(source) as Binding;
      if (kindOfId(source) !== kindOfId(id) || table.rivalOf(id, binding.real)) continue;
      const next = table.clone();
      next.bind(id, binding);
      const rest = sources.filter((other) => other !== source);
      yield* assign(next, rest, isOther || source !== id);
    }
  }

  yield* assign(before, added, false);
}
