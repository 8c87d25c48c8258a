// Which requests are worth a wait for late effects. Waiting after each would take far longer than the requests do.

/** So many requests of each route are waited after, to see whether any effect comes after its answer. */
const PROBES = 3;
const MAX_ROUTES = 100;

export class Settling {
  readonly #probes = new Map<string, number>();
  readonly #late = new Set<string>();

  /** Once for each request. */
  isDue(route: string): boolean {
    if (this.#late.has(route)) return true;
    const probes = this.#probes.get(route) ?? (this.#probes.size < MAX_ROUTES ? 0 : PROBES);
    if (probes < PROBES) this.#probes.set(route, probes + 1);
    return probes < PROBES;
  }

  noteLate(route: string): void {
    if (this.#late.size < MAX_ROUTES) this.#late.add(route);
  }
}
