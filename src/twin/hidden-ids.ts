// A numeric id in a reading that no expected value guides stays the system's number, so an invariant that
// looks for a model id there never finds it, and may hold for that reason alone. This notices such readings.

import type { IdTable } from "../compare/ids.js";
import { shapeOf } from "../compare/values.js";
import type { Problem } from "../support/errors.js";
import { quote } from "../support/text.js";
import type { Observer } from "./definition.js";

const MAX_DEPTH = 8;

export class HiddenIds {
  /** By observer and field name: whether every value listed there so far was an id. */
  readonly #alwaysIds = new Map<Observer, Map<string, boolean>>();

  note(observer: Observer, reading: unknown, ids: IdTable): void {
    const fields = this.#alwaysIds.get(observer) ?? new Map<string, boolean>();
    this.#alwaysIds.set(observer, fields);
    const real = new Set(ids.entries().map(([, { binding }]) => binding?.real as unknown));
    const visit = (value: unknown, field: string, isListed: boolean, depth: number): void => {
      const shape = depth < MAX_DEPTH ? shapeOf(value) : "opaque";
      if (shape === "primitive" && isListed && value != null)
        fields.set(field, (fields.get(field) ?? true) && real.has(value));
      if (shape === "array" || shape === "set")
        for (const item of value as Iterable<unknown>) visit(item, field, true, depth + 1);
      if (shape === "map")
        for (const item of (value as Map<unknown, unknown>).values()) visit(item, field, isListed, depth + 1);
      if (shape === "object")
        for (const [name, item] of Object.entries(value as object)) visit(item, name, isListed, depth + 1);
    };
    visit(reading, "", false, 0);
  }

  problems(): Problem[] {
    const suspects = [...this.#alwaysIds].filter(([, fields]) => [...fields.values()].includes(true));
    return suspects.map(([{ name }]) => ({
      message: `The observer ${quote(name)} lists numeric ids, which invariants cannot compare with the model's ids.`,
      fix: 'Give it a "model" that has the ids in their places, or leave them out of the reading.',
    }));
  }
}
