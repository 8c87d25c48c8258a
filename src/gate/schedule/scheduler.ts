// Runs each check once: after those above it in the file, or with "needs" after just those.

import { setMaxListeners } from "node:events";
import { availableParallelism } from "node:os";
import type { CheckContext, Handover } from "../../checks/context.js";
import { ReportsLock } from "../../checks/reports-lock.js";
import type { NamedCheck } from "../../config/needs.js";
import type { CheckConfig } from "../../config/schema.js";
import { isGreen, verdictOf } from "../../core/policy/check.js";
import type { CheckResult } from "../../core/results/check.js";
import { afterAlarm, leftOut, stopped, unmet, voided } from "./not-run.js";
import { inRunOrder, ratchetsFedBy, runsAlone, shareAnAddress, withNeeds } from "./order.js";

/** Checks wait a lot, for services and for the disk. */
const MIN_DEFAULT_JOBS = 4;

export type ScheduledContext = Pick<CheckContext, "signal" | "hands" | "takes" | "reportsLock">;

export interface ScheduleOptions {
  /** Names of checks: only these run, and what they need. Unless that is all, the verdict is never green. */
  only?: string[];
  /** How many checks may run at once. */
  jobs?: number;
  /** The first red check stops the others. */
  failFast?: boolean;
  /** Whether the checks that need this one may run. By default it has to be green. */
  meetsNeeds?(result: CheckResult): boolean;
  onCheck?(name: string): void;
  onCheckEnd?(name: string): void;
}

export interface Schedule extends ScheduleOptions {
  /** A need that is not among them counts as met. */
  checks: NamedCheck[];
  run(name: string, check: CheckConfig, turn: ScheduledContext): Promise<CheckResult>;
  /** Such a check is left out when its turn comes, so the others keep their order. */
  skips?(name: string, check: CheckConfig): boolean;
  /** Is asked whenever a check has ended. With `isIdle`, no other is running. */
  isAlarmed?(isIdle: boolean): boolean;
}

interface ScheduledCheck {
  name: string;
  check: CheckConfig;
  /** In the file. */
  place: number;
  runsAlone: boolean;
  result?: CheckResult;
}

type TaskEnd = { task: ScheduledCheck; result: CheckResult } | { task: ScheduledCheck; error: unknown };

/** One result for each check, in the order given. */
export async function runScheduled(schedule: Schedule): Promise<CheckResult[]> {
  const results = await new Scheduler(schedule).run();
  return schedule.checks.map(([name, { kind }]) => results.get(name) ?? leftOut({ name, kind }));
}

class Scheduler {
  readonly #schedule: Schedule;
  /** In run order. */
  readonly #tasks: ScheduledCheck[];
  readonly #jobs: number;
  readonly #running = new Map<ScheduledCheck, Promise<TaskEnd>>();
  /** By the name of the ratchet that reads it. */
  readonly #handovers = new Map<string, Handover>();
  readonly #reportsLock: ReportsLock | undefined;
  /** Those that have run since the last comparison that found no alarm. */
  readonly #unverified = new Set<ScheduledCheck>();
  readonly #stop = new AbortController();
  /** The check whose failure has stopped the run. */
  #firstRed: string | undefined;

  constructor(schedule: Schedule) {
    const { checks, only, jobs } = schedule;
    const chosen = new Map(only ? withNeeds(checks, only) : checks);
    this.#schedule = schedule;
    this.#tasks = inRunOrder(checks)
      .filter(([name]) => chosen.has(name))
      .map(([name, check]) => ({
        name,
        check,
        place: checks.findIndex(([other]) => other === name),
        runsAlone: runsAlone([name, check], checks),
      }));
    // Also for a check that --only leaves out, since another gate may be running it.
    this.#reportsLock = checks.some((each) => runsAlone(each, checks)) ? new ReportsLock() : undefined;
    this.#jobs = jobs ?? Math.max(MIN_DEFAULT_JOBS, availableParallelism());
    setMaxListeners(0, this.#stop.signal);
  }

  async run(): Promise<Map<string, CheckResult>> {
    try {
      for (this.#startAll(); this.#running.size > 0; this.#startAll())
        this.#take(await Promise.race(this.#running.values()));
    } finally {
      this.#stop.abort();
      await Promise.all(this.#running.values());
      await this.#reportsLock?.release();
    }
    return new Map(this.#tasks.map((task) => [task.name, this.#resultOf(task)]));
  }

  #startAll(): void {
    while (this.#unverified.size === 0 && this.#firstRed === undefined && this.#running.size < this.#jobs) {
      const task = this.#tasks.find((each) => this.#mayStart(each));
      if (!task) return;
      const { meetsNeeds = isGreen } = this.#schedule;
      const failedNeeds = this.#tasks.flatMap(({ name, result }) =>
        task.check.needs?.includes(name) && result && !meetsNeeds(result) ? result : [],
      );
      if (this.#schedule.skips?.(task.name, task.check))
        task.result = leftOut({ name: task.name, kind: task.check.kind });
      else if (failedNeeds.length > 0)
        task.result = unmet({ name: task.name, kind: task.check.kind }, failedNeeds);
      else this.#running.set(task, this.#start(task));
    }
  }

  #mayStart(task: ScheduledCheck): boolean {
    const clashes = (other: ScheduledCheck): boolean =>
      other === task || other.runsAlone || task.runsAlone || shareAnAddress(task.check, other.check);
    if (task.result || [...this.#running.keys()].some(clashes)) return false;
    const waitsFor = ({ name, place }: ScheduledCheck): boolean =>
      task.check.needs?.includes(name) ?? place < task.place;
    return this.#tasks.slice(0, this.#tasks.indexOf(task)).every((other) => other.result || !waitsFor(other));
  }

  async #start(task: ScheduledCheck): Promise<TaskEnd> {
    const { name, check } = task;
    const hands = ratchetsFedBy(name, this.#schedule.checks).map(([reader, ratchet]) => {
      const handover = this.#handovers.get(reader) ?? { ratchet };
      this.#handovers.set(reader, handover);
      return handover;
    });
    try {
      this.#schedule.onCheck?.(name);
      const turn = {
        signal: this.#stop.signal,
        hands,
        takes: this.#handovers.get(name),
        reportsLock: this.#reportsLock,
      };
      return { task, result: await this.#schedule.run(name, check, turn) };
    } catch (error) {
      return { task, error };
    } finally {
      this.#schedule.onCheckEnd?.(name);
    }
  }

  #take(ending: TaskEnd): void {
    if ("error" in ending) throw ending.error;
    const { task, result } = ending;
    for (const each of this.#running.keys()) this.#unverified.add(each);
    this.#running.delete(task);
    // Beside a running check, an alarm may be a file in mid-write. Nothing starts until a later comparison finds none.
    if (!this.#schedule.isAlarmed?.(this.#running.size === 0)) this.#unverified.clear();
    if (this.#firstRed !== undefined) return;
    task.result = result;
    if (this.#schedule.failFast && verdictOf(result) === "red") {
      this.#firstRed = task.name;
      this.#stop.abort();
    }
  }

  #resultOf(task: ScheduledCheck): CheckResult {
    const named = { name: task.name, kind: task.check.kind };
    if (this.#unverified.has(task)) return voided(named);
    if (task.result) return task.result;
    return this.#firstRed === undefined ? afterAlarm(named) : stopped(named, this.#firstRed);
  }
}
