// A call that was never sent is no evidence, even if `real` catches its error and makes an answer of it.

import type { FullSystem } from "../system.js";

export class UnsentCalls<Handle extends object> {
  /** `wasCaught`: the run went on, so nobody has reported the error. */
  readonly #first = new WeakMap<Handle, { error: unknown; wasCaught: boolean }>();

  remember(handle: Handle, error: unknown): void {
    if (!this.#first.has(handle)) this.#first.set(handle, { error, wasCaught: false });
  }

  /** The stop raises the error, since a throw from `check` counts as a crash. */
  raisedBy(system: FullSystem<Handle>): FullSystem<Handle> {
    const goingOn = (next: (handle: Handle) => unknown) => async (handle: Handle) => {
      const unsent = this.#first.get(handle);
      if (unsent) unsent.wasCaught = true;
      await next(handle);
    };
    return {
      ...system,
      check: goingOn(system.check),
      reset: goingOn(system.reset),
      stop: async (handle) => {
        await system.stop(handle);
        const unsent = this.#first.get(handle);
        if (unsent?.wasCaught) throw unsent.error;
      },
    };
  }
}
