// The engine's share of wall time on the real wallet: the time in which no call into the system is under way.

import { type RunOptions, runTwin } from "lackmus";
import type { Definition } from "../../dist/twin/definition.js";
import { SequenceGenerator } from "../../dist/twin/search/generate.js";
import type { Settings } from "../settings.ts";
import { alert, percent, printTable } from "../support/figures.ts";
import { type Wallet, withPostgres, withWallet } from "../support/real-wallet.ts";
import { twinOf, whenUp, withSystem } from "../support/twins.ts";

const DEFAULT_RUNS = 100;
const STEPS = 10_000;

type Call = (handle: unknown, ...rest: unknown[]) => unknown;

/** Adds up the time in which at least one call is under way. */
class CallClock {
  busyMs = 0;
  /** The part of that in which the engine planned its next step. */
  planningMs = 0;
  #underWay = 0;
  #sinceMs = 0;

  timed(call: Call): Call {
    return (...args) => this.#during(() => call(...args));
  }

  /** Gives the function that ends it. */
  watchPlanning(): () => void {
    const [{ prototype }, clock] = [SequenceGenerator, this];
    const { next } = prototype;
    prototype.next = function (this: SequenceGenerator, worlds) {
      const startMs = performance.now();
      const unit = next.call(this, worlds);
      if (clock.#underWay > 0) clock.planningMs += performance.now() - startMs;
      return unit;
    };
    return () => {
      prototype.next = next;
    };
  }

  async #during(call: () => unknown): Promise<unknown> {
    if (this.#underWay++ === 0) this.#sinceMs = performance.now();
    try {
      return await call();
    } finally {
      if (--this.#underWay === 0) this.busyMs += performance.now() - this.#sinceMs;
    }
  }
}

export async function measureOverhead({ steps = STEPS, firstSeed: seed }: Settings): Promise<void> {
  const both = async (wallet: Wallet): Promise<(string | number)[][]> => [
    await measure(wallet, { seed, runs: DEFAULT_RUNS }),
    await measure(wallet, { seed, steps }),
  ];
  printTable(
    [
      "Sequences",
      "Steps",
      "Wall, s",
      "Engine's share",
      "With planning while it waits",
      "Wall a step, ms",
      "Engine, ms",
      "Process's CPU, ms",
    ],
    await withPostgres(() => withWallet(undefined, both)),
  );
  console.log(
    "The process's CPU time includes its HTTP and Postgres clients, but not the service or the server.",
  );
}

async function measure({ definition, root }: Wallet, options: RunOptions): Promise<(string | number)[]> {
  const clock = new CallClock();
  const marks: { wallMs: number; cpuMs: number }[] = [];
  const mark = (): void => {
    const { user, system } = process.cpuUsage();
    marks.push({ wallMs: performance.now(), cpuMs: (user + system) / 1000 });
  };
  const marked = withSystem(whenUp(onClock(definition, clock), mark), {
    stop(handle) {
      mark();
      return definition.system.stop?.(handle);
    },
  });
  const unwatch = clock.watchPlanning();
  const { verdict, report, runs, steps } = await runTwin(twinOf(marked), {
    ...options,
    root,
    concurrency: 1,
    failures: false,
  }).finally(unwatch);
  if (verdict !== "green") alert(`The correct wallet is ${verdict}.\n${report}`);
  const elapsed = (kind: "wallMs" | "cpuMs"): number =>
    (marks.at(-1)?.[kind] ?? Number.NaN) - (marks[0]?.[kind] ?? Number.NaN);
  const [wallMs, cpuMs] = [elapsed("wallMs"), elapsed("cpuMs")];
  const engineMs = wallMs - clock.busyMs;
  const perStep = [wallMs, engineMs, cpuMs].map((ms) => (ms / steps).toFixed(2));
  return [
    runs,
    steps,
    (wallMs / 1000).toFixed(1),
    percent(engineMs, wallMs),
    percent(engineMs + clock.planningMs, wallMs),
    ...perStep,
  ];
}

function onClock(definition: Definition, clock: CallClock): Definition {
  const { system, operations, observers } = definition;
  return {
    ...withSystem(definition, {
      reset: clock.timed(system.reset),
      check: system.check && clock.timed(system.check),
    }),
    operations: operations.map((operation) => ({ ...operation, real: clock.timed(operation.real) })),
    observers: observers.map((observer) => ({ ...observer, real: clock.timed(observer.real) })),
  };
}
