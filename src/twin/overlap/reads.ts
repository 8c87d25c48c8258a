// Notes what a `real` reads of its copy of the model. That copy is from before the group, so a request that
// was built from it, as with a version number, is the model's step only in orders that leave those parts alone.

import { idsIn } from "../../core/compare/ids.js";
import { fingerprint } from "../../core/values/encode.js";
import { shapeOf } from "../../core/values/shapes.js";
import type { Step } from "../draws.js";
import type { World } from "../model.js";

/** Finds one part of a model. */
type Reach = (model: unknown) => unknown;

const WHOLE_MAP_READERS = ["keys", "values", "entries", "forEach", Symbol.iterator] as const;

export class ModelReads {
  readonly #origin: World;
  readonly #step: Step;
  readonly #reads = new Set<Reach>();
  readonly #watched = new Set<unknown>();

  constructor(origin: World, step: Step) {
    this.#origin = origin;
    this.#step = step;
  }

  /** Changes `model` in place. Getters survive `structuredClone`, which a Proxy would not. */
  watch(model: unknown): void {
    const whole: Reach = (root) => root;
    this.#reads.add(whole);
    this.#watch(model, whole);
  }

  areTheSameIn(world: World): boolean {
    if (this.#reads.size === 0) return true;
    const used = idsIn(this.#step.args);
    const [given, other] = [this.#origin, world].map(({ model, ids }) => ids.toReal(model, used));
    return [...this.#reads].every((reach) => surfaceOf(reach(given)) === surfaceOf(reach(other)));
  }

  #watch(value: unknown, reach: Reach): void {
    const shape = shapeOf(value);
    if (!["map", "array", "object"].includes(shape) || this.#watched.has(value)) return;
    this.#watched.add(value);
    if (shape === "map") this.#watchMap(value as Map<unknown, unknown>, reach);
    else for (const field of Object.keys(value as object)) this.#watchField(value as object, field, reach);
  }

  #watchField(owner: object, field: string, reachOwner: Reach): void {
    const reach: Reach = (root) => Object(reachOwner(root))[field];
    const property = Object.getOwnPropertyDescriptor(owner, field);
    if (!property || !("value" in property)) return;
    let { value } = property;
    this.#watch(value, reach);
    Object.defineProperty(owner, field, {
      get: () => {
        this.#reads.add(reach);
        return value;
      },
      set: (next) => {
        value = next;
      },
    });
  }

  #watchMap(map: Map<unknown, unknown>, reachMap: Reach): void {
    const entriesIn = (root: unknown): [unknown, unknown][] => [
      ...(Object(reachMap(root)).entries?.() ?? []),
    ];
    const reachAll: Reach = (root) =>
      entriesIn(root)
        .map(([key, item]) => [key, surfaceOf(item)])
        .join();
    const reachEntry =
      (key: unknown): Reach =>
      (root) =>
        Object(reachMap(root)).get?.(key);
    const spy = (name: PropertyKey, reachOf: (key: unknown) => Reach): void => {
      const method = Reflect.get(map, name).bind(map);
      const value = (...args: unknown[]): unknown => {
        this.#reads.add(reachOf(args[0]));
        return method(...args);
      };
      Object.defineProperty(map, name, { value, configurable: true, writable: true });
    };
    for (const [key, item] of map) this.#watch(item, reachEntry(key));
    for (const name of ["get", "has"]) spy(name, reachEntry);
    for (const name of WHOLE_MAP_READERS) spy(name, () => reachAll);
    const size = (): number => {
      this.#reads.add(reachAll);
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
