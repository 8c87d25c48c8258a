// A system that `record` or `replay` starts, with its database.

import type { Clock } from "../systems/clock/clock.js";
import { CONTROL } from "../systems/control.js";
import { type RowChange, takeEffects } from "../systems/effects.js";
import { httpService } from "../systems/http-service.js";
import type { RunContext } from "../systems/system.js";

export interface StartOptions {
  /** Where the command runs. */
  root: string;
  /** A shell command that serves on PORT. */
  command: string;
  ready?: string;
  env?: Record<string, string>;
  /** SQL that sets up its Postgres database. */
  migrations?: string;
  /** A reset restores the database, and leaves the process running. */
  keepsProcess?: boolean;
  watchesRows?: boolean;
  clock?: Clock;
  note(text: string): void;
}

export interface StartedSystem {
  /** It moves with each restart. */
  url(): URL;
  /** Since the last call. Absent unless they are watched. */
  takeChanges: (() => Promise<RowChange[]>) | undefined;
  reset(): Promise<void>;
  isUp(): boolean;
  output(): string;
  stop(): Promise<void>;
}

export async function startSystem(options: StartOptions): Promise<StartedSystem> {
  const { root, command, ready, env, migrations, keepsProcess, clock, note } = options;
  const database =
    migrations === undefined
      ? undefined
      : (await import("../systems/postgres/postgres.js")).postgres({ migrations });
  const system = httpService({ command, ready, database, env, reset: keepsProcess ? () => {} : undefined });
  const watchesEffects = database !== undefined && options.watchesRows;
  const context: RunContext = { root, note, clock, watchesEffects };
  const api = await system.start(context);
  return {
    url: () => new URL(api.url),
    takeChanges: watchesEffects ? async () => (await takeEffects(system, api))?.changes ?? [] : undefined,
    reset: () => system.reset(api),
    isUp: () => system[CONTROL]?.(api)?.isUp() ?? true,
    output: () => system.output(api),
    stop: () => system.stop(api),
  };
}
