// Gives a system another handle, so that a twin which was written for one kind of system can drive another.

import { mistake } from "../support/errors.js";
import { CONTROL, type Controlled } from "./control.js";
import { TAKE_EFFECTS, type WithEffects } from "./effects.js";
import {
  type Fallible,
  LAUNCH,
  type Launched,
  RENEW,
  type Renewable,
  type System,
  TAKE_PROBLEM,
} from "./system.js";

type Whole<Handle> = System<Handle> &
  Renewable<Handle> &
  Controlled<Handle> &
  Fallible<Handle> &
  WithEffects<Handle> &
  Launched;

const TAKE_THE_HANDLE = [
  "reset",
  "restart",
  "setTime",
  "stop",
  "check",
  "output",
  RENEW,
  CONTROL,
  TAKE_PROBLEM,
  TAKE_EFFECTS,
] as const;

export function adapted<Own>(system: Whole<Own>, adapt: (handle: Own) => unknown): Whole<object> {
  const originals = new WeakMap<object, Own>();
  const forwarded = TAKE_THE_HANDLE.filter((name) => system[name]).map((name) => [
    name,
    (handle: object, now: number): unknown => system[name]?.(originals.get(handle) as Own, now),
  ]);
  return {
    ...Object.fromEntries(forwarded),
    [LAUNCH]: system[LAUNCH],
    async start(context) {
      const own = await system.start(context);
      try {
        const handle = await adapt(own);
        if (Object(handle) !== handle)
          throw mistake('"adapt" of .onStandIn() returned no object.', 'Return the handle that "real" gets.');
        originals.set(handle as object, own);
        return handle as object;
      } catch (error) {
        await system.stop?.(own);
        throw error;
      }
    },
  };
}
