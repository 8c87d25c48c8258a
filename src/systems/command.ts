// What the systems that run in a process of their own have in common.

import { resolve } from "node:path";
import { mistake } from "../support/errors.js";
import { isFolder } from "../support/files.js";
import { CONTROL, type Control, OWN_RESET } from "./control.js";
import { noteDatabase } from "./database-of.js";
import { TAKE_EFFECTS, type WithEffects } from "./effects.js";
import type { Instance } from "./instances.js";
import type { Service } from "./service.js";
import {
  type FullSystem,
  LAUNCH,
  type Launched,
  RENEW,
  type SystemContext,
  TAKE_PROBLEM,
  withDefaults,
} from "./system.js";

type Served = Pick<
  Service<Instance>,
  | "start"
  | "reset"
  | "restart"
  | "setTime"
  | "renew"
  | "check"
  | "output"
  | "stop"
  | "takeEffects"
  | "ownDatabase"
> &
  Partial<Pick<Service<Instance>, "takeProblem">>;

/** `prepare` runs at each start, and gives a service that is yet to be started, with the handle that leads to it. */
export function servedBy<Handle extends object>(
  options: { command: string; cwd?: string; dependencies?: object; reset?(handle: Handle): unknown },
  prepare: (root: string) => { service: Served; handle: Handle; control?: Control },
): FullSystem<Handle> & WithEffects<Handle> {
  const services = new WeakMap<Handle, Served>();
  const controls = new WeakMap<Handle, Control | undefined>();
  const serviceOf = (handle: Handle): Served => services.get(handle) as Served;
  const ofDependencies = Object.values(options.dependencies ?? {}).flatMap(
    (each: Launched) => each[LAUNCH] ?? [],
  );
  const reset = async (handle: Handle): Promise<void> => {
    await serviceOf(handle).reset();
    const control = controls.get(handle);
    const clear = (): unknown => options.reset?.(handle);
    if (!control) await clear();
    else for (let instance = 0; instance < control.instances; instance++) await control.on(instance, clear);
  };
  return {
    async start(given?: Partial<SystemContext>) {
      const context = withDefaults(given);
      const { service, handle, control } = prepare(context.root);
      // Without a control, nobody would use a proxy or a checkpoint.
      await service.start(control ? context : { ...context, needsControl: false });
      services.set(handle, service);
      controls.set(handle, control);
      if (service.ownDatabase) noteDatabase(handle, service.ownDatabase);
      return handle;
    },
    reset: Object.assign(reset, { [OWN_RESET]: true }),
    restart: (handle) => serviceOf(handle).restart(),
    setTime: (handle, now) => serviceOf(handle).setTime(now),
    [RENEW]: (handle) => serviceOf(handle).renew(),
    [CONTROL]: (handle) => controls.get(handle),
    [TAKE_PROBLEM]: (handle) => serviceOf(handle).takeProblem?.(),
    [TAKE_EFFECTS]: (handle) => serviceOf(handle).takeEffects(),
    [LAUNCH]: [{ command: options.command, cwd: options.cwd ?? "." }, ...ofDependencies],
    stop: (handle) => serviceOf(handle).stop(),
    check: (handle) => serviceOf(handle).check(),
    output: (handle) => serviceOf(handle).output(),
  };
}

/** `owner` is the call that was given `cwd`. */
export function folderFor(owner: string, root: string, cwd = "."): string {
  const folder = resolve(root, cwd);
  if (isFolder(folder)) return folder;
  throw mistake(`The folder ${folder} does not exist.`, `Correct "cwd" of ${owner}.`);
}

/** A simple command replaces its shell, so that we see its own exit, and it is gone when we have waited for it. */
export function asOwnChild(command: string): string {
  const isSimple = !/[;&|()\n]/.test(command) && !/^\s*(\w+=|exec\s|[.!]\s)/.test(command);
  return isSimple ? `exec ${command}` : command;
}
