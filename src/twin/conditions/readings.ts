// Lets an observer's reading be a step, so that it can overlap a write. A twin often has no other way to read.

import type { Observer } from "../../core/step/parts.js";
import { ref } from "../arbitraries.js";
import type { Definition, Operation } from "../definition.js";

const readings = new WeakMap<Observer[], Operation[]>();

/** Only of observers that must be right at once, and whose request does not depend on the model. */
export function readingOperationsOf({ observers }: Definition): Operation[] {
  if (!readings.has(observers)) {
    const lagging = observers.findIndex(({ eventually }) => eventually);
    const exact = observers
      .slice(0, lagging < 0 ? undefined : lagging)
      .filter(({ model, takesModel }) => model && !takesModel);
    readings.set(observers, exact.map(asOperation));
  }
  return readings.get(observers) as Operation[];
}

export function readingOf(observer: string): string {
  return `observe ${observer}`;
}

function asOperation(observer: Observer): Operation {
  const { name, covers, each } = observer;
  const idIn = (args: unknown): [] | [string] => (each === undefined ? [] : [(args as { id: string }).id]);
  return {
    name: readingOf(name),
    covers,
    observer,
    args: each === undefined ? undefined : { id: ref(each) },
    model: (model, args) => observer.model?.(model, ...idIn(args)),
    real: (handle, args) => observer.real(handle, ...idIn(args)),
    takesModel: false,
  };
}
