// Notes what a `real` reads of its copy of the model. That copy is from before the group, so a request that
// was built from it, as with a version number, is the model's step only in orders that leave those parts alone.

import type { Step } from "../../core/results/twin.js";
import type { World } from "../../core/step/world.js";
import { fingerprint } from "../../core/values/encode.js";
import { idsIn } from "../../core/values/model-ids.js";
import { shapeOf } from "../../core/values/shapes.js";

/** Finds one part of a model. */
type Selector = (model: unknown) => unknown;

const WHOLE_MAP_READERS = ["keys", "values", "entries", "forEach", Symbol.iterator] as const;

export class ModelReads {
  readonly #origin: World;
  readonly #step: Step;
  readonly #reads = new Set<Selector>();
  readonly #watched = new Set<unknown>();

  /** Changes `given`, which `real` is about to get, in place. Getters survive `structuredClone`; a Proxy would not. */
  constructor(given: unknown, origin: World, step: Step) {
    this.#origin = origin;
    this.#step = step;
    const whole: Selector = (root) => root;
    this.#reads.add(whole);
    this.#watch(given, whole);
  }

  differIn(world: World): boolean {
    const used = idsIn(this.#step.args);
    const [given, other] = [this.#origin, world].map(({ model, ids }) => ids.toReal(model, used));
    return [...this.#reads].some((select) => surfaceOf(select(given)) !== surfaceOf(select(other)));
  }

  #watch(value: unknown, select: Selector): void {
    const shape = shapeOf(value);
    if (!["map", "array", "object"].includes(shape) || this.#watched.has(value)) return;
    this.#watched.add(value);
    if (shape === "map") this.#watchMap(value as Map<unknown, unknown>, select);
    else for (const field of Object.keys(value as object)) this.#watchField(value as object, field, select);
  }

  #watchField(owner: object, field: string, selectOwner: Selector): void {
    const select: Selector = (root) => Object(selectOwner(root))[field];
    const property = Object.getOwnPropertyDescriptor(owner, field);
    if (!property || !("value" in property)) return;
    let { value } = property;
    this.#watch(value, select);
    Object.defineProperty(owner, field, {
      get: () => {
        this.#reads.add(select);
        return value;
      },
      set: (next) => {
        value = next;
      },
    });
  }

  #watchMap(map: Map<unknown, unknown>, selectMap: Selector): void {
    const entriesIn = (root: unknown): [unknown, unknown][] => [
      ...(Object(selectMap(root)).entries?.() ?? []),
    ];
    const selectAll: Selector = (root) =>
      entriesIn(root)
        .map(([key, item]) => [key, surfaceOf(item)])
        .join();
    const selectEntry =
      (key: unknown): Selector =>
      (root) =>
        Object(selectMap(root)).get?.(key);
    const spy = (name: PropertyKey, selectorOf: (key: unknown) => Selector): void => {
      const method = Reflect.get(map, name).bind(map);
      const value = (...args: unknown[]): unknown => {
        this.#reads.add(selectorOf(args[0]));
        return method(...args);
      };
      Object.defineProperty(map, name, { value, configurable: true, writable: true });
    };
    for (const [key, item] of map) this.#watch(item, selectEntry(key));
    for (const name of ["get", "has"]) spy(name, selectEntry);
    for (const name of WHOLE_MAP_READERS) spy(name, () => selectAll);
    const size = (): number => {
      this.#reads.add(selectAll);
      return Reflect.get(Map.prototype, "size", map);
    };
    Object.defineProperty(map, "size", { get: size });
  }
}

/** All that can be learnt of a value without a read that is noted on its own. */
function surfaceOf(value: unknown): string {
  const shape = shapeOf(value);
  if (shape === "array") return `array of ${(value as unknown[]).length}`;
  // No getter tells when the fields are listed, or when one is looked for that is not there.
  if (shape === "object") return `object of ${Object.keys(value as object).sort()}`;
  return shape === "map" ? shape : fingerprint(value);
}
