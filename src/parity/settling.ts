// Which requests are worth a wait for late effects. Waiting after each would take far longer than the requests do.

import { isSafe } from "./wire.js";

/** So many requests of each route are waited after, to see whether any effect comes after its answer. */
const PROBES = 3;
/** Static files are many routes, and must leave room for the writes. */
const MAX_ROUTES = { reads: 30, writes: 100, late: 1000 };

export class Settling {
  readonly #probes = { reads: new Map<string, number>(), writes: new Map<string, number>() };
  readonly #late = new Set<string>();

  /** Once for each request. A route begins with its method. */
  isDue(route: string): boolean {
    if (this.#late.has(route)) return true;
    const kind = isSafe(route.slice(0, route.indexOf(" "))) ? "reads" : "writes";
    const made = this.#probes[kind];
    const probes = made.get(route) ?? (made.size < MAX_ROUTES[kind] ? 0 : PROBES);
    if (probes < PROBES) made.set(route, probes + 1);
    return probes < PROBES;
  }

  noteLate(route: string): void {
    if (this.#late.size < MAX_ROUTES.late) this.#late.add(route);
  }
}
