// What a service can depend on: any system whose handle has a `url`.

import type { Restore, RunContext, System } from "../system.js";
import type { Traffic } from "../traffic.js";

export interface Dependency<Handle extends { readonly url: string } = { readonly url: string }>
  extends System<Handle> {
  /**
   * Remembers the present state, once the service has booted. The function that it gives brings that back while the
   * service runs, and says whether it could. Without it, each reset restarts the service.
   */
  checkpoint?(handle: Handle): Restore | PromiseLike<Restore>;
}

/** By the variable that gets the URL. */
export type DependencySystems = Record<string, Dependency>;

/** A fake's handle holds its state here. */
export const FAKE_STATE = Symbol.for("lackmus.fakeState");

/** What `api.dependencies` holds: a fake's state, or else the handle. */
export type DependencyHandles<Systems> = {
  readonly [Name in keyof Systems]: Systems[Name] extends { start(...context: never): infer Started }
    ? Awaited<Started> extends { readonly [FAKE_STATE]: infer State }
      ? State
      : Awaited<Started>
    : never;
};

export interface DependencyContext extends RunContext {
  /** The service's traffic, and the dependency's name in it. */
  caller?: { traffic: Traffic; variable: string };
}
