// The round trips between a service and its database or its fakes, and the one place that can hold them or make them fail.

import type { OutboundCall } from "./effects.js";

/** One request and its answer. Call `send` or `refuse`, then `deliver`; or `cut` at any point. */
export interface RoundTrip {
  /** "database", or the variable of a dependency. */
  readonly target: string;
  /** SQL, or a method and a path. */
  readonly text: string;
  /** The same for all round trips on one connection. */
  readonly connection: object & { readonly isClosing?: boolean };
  /** Lets the request through. Resolves when its answer is whole, and holds that back. */
  send(): Promise<void>;
  /** Makes the request fail at its target, with no effect there. The error is held back like an answer. */
  refuse(): Promise<void>;
  deliver(): void;
  /** Ends the connection. Resolves when the target has let go of it. */
  cut(): Promise<void>;
}

export type Interceptor = (trip: RoundTrip) => Promise<void>;

export const DATABASE = "database";

export async function pass(trip: RoundTrip): Promise<void> {
  await trip.send();
  trip.deliver();
}

/** All round trips of one service, whichever instance makes them. */
export class Traffic {
  interceptor: Interceptor = pass;
  /** The targets whose round trips come through here. */
  readonly targets: string[] = [];
  /** Present if effects are watched, and some dependency speaks HTTP. */
  calls: OutboundCall[] | undefined;

  carry(trip: RoundTrip): Promise<void> {
    return this.interceptor(trip);
  }
}
