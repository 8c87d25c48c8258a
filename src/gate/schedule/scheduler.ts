// Runs checks side by side: each after what it needs, the cheap ones first. A check without "needs" keeps the
// result that it would have in the order of the file: it waits where that can be foreseen, and else runs again.

import { setMaxListeners } from "node:events";
import { availableParallelism } from "node:os";
import type { CheckContext } from "../../checks/context.js";
import { type NamedCheck, withNeeds } from "../../config/needs.js";
import type { CheckConfig } from "../../config/schema.js";
import { nextTickIn } from "../../support/file-clock.js";
import { createTempFolder } from "../../systems/temp-folder.js";
import type { CheckResult } from "../../verdict/evidence.js";
import { failingSeedsIn, withSeed } from "../seeds.js";
import { afterDoubt, type Doubt, doubtAbout, type Listed, type Span } from "./doubts.js";
import { afterAlarm, leftOut, stopped, unmet, voided } from "./not-run.js";
import { costOf, hasEffects, mustNotOverlap } from "./order.js";
import { type Write, watchWrites } from "./writes.js";

/** Checks wait a lot, for services and for the disk. */
const MIN_DEFAULT_JOBS = 4;

export type Turn = Pick<CheckContext, "signal" | "needsBeganMs">;

export interface Pace {
  /** Names of checks: only these run, and what they need. Unless that is all, the verdict is never green. */
  only?: string[];
  /** How many checks may run at once. */
  jobs?: number;
  /** The first red check stops the others. */
  failFast?: boolean;
  /** A need only orders: a check runs even if its need is not green. */
  runsDespiteNeeds?: boolean;
  onCheck?(name: string): void;
}

/** What the guard sees when a check has ended. */
export interface Sighting extends Pick<Span, "touched"> {
  isAlarmed: boolean;
}

export interface Schedule extends Pace {
  root: string;
  /** A need that is not among them counts as met. */
  checks: NamedCheck[];
  run(name: string, check: CheckConfig, turn: Turn): Promise<CheckResult>;
  look?(isStill: boolean): Sighting;
}

interface Run {
  firstSpan: number;
  beganMs?: number;
  /** A need of it runs again, so its result will be dropped. */
  isOutdated?: boolean;
}

interface Task extends Listed {
  hasEffects: boolean;
  /** Its current run, under way or over. */
  run?: Run;
  result?: CheckResult;
  doubt?: Doubt;
}

type Ending = { task: Task; result: CheckResult } | { task: Task; error: unknown };

/** One result for each check, in the order given. */
export async function runScheduled(schedule: Schedule): Promise<CheckResult[]> {
  const results = await new Scheduler(schedule).run();
  return schedule.checks.map(([name, { kind }]) => results.get(name) ?? leftOut({ name, kind }));
}

class Scheduler {
  readonly #schedule: Schedule;
  readonly #tasks: Task[];
  readonly #jobs: number;
  /** Without it, nothing would show that a check began too early, so each without "needs" waits for its turn. */
  readonly #writes: (() => Write[]) | undefined;
  readonly #running = new Map<Task, Promise<Ending>>();
  readonly #spans: Span[] = [];
  readonly #stop = new AbortController();
  /** The spans before this one are free of alarms. */
  #clearSpans = 0;
  /** The check whose failure has stopped the run. */
  #firstRed: string | undefined;

  constructor(schedule: Schedule) {
    this.#schedule = schedule;
    this.#tasks = withNeeds(schedule.checks, schedule.only).map((entry, position) => {
      const [name, check] = entry;
      return { name, check, position, hasEffects: hasEffects(entry) };
    });
    this.#jobs = schedule.jobs ?? Math.max(MIN_DEFAULT_JOBS, availableParallelism());
    const mayOverlap = this.#jobs > 1 && this.#tasks.length > 1;
    const isWatched = mayOverlap && this.#tasks.some(({ check }) => !check.needs);
    this.#writes = isWatched ? watchWrites(schedule.root) : undefined;
    setMaxListeners(0, this.#stop.signal);
  }

  async run(): Promise<Map<string, CheckResult>> {
    try {
      for (this.#startAll(); this.#running.size > 0; this.#startAll())
        this.#take(await Promise.race(this.#running.values()));
    } finally {
      this.#stop.abort();
      await Promise.all(this.#running.values());
    }
    return new Map(this.#tasks.map((task) => [task.name, this.#resultOf(task)]));
  }

  get #isAlarmed(): boolean {
    return this.#clearSpans < this.#spans.length;
  }

  #startAll(): void {
    const byCost = this.#tasks.toSorted((a, b) => costOf(a.check) - costOf(b.check));
    while (!this.#isAlarmed && this.#firstRed === undefined && this.#running.size < this.#jobs) {
      const task = byCost.find((each) => !each.run && !each.result && this.#mayStart(each));
      if (!task) return;
      const amiss = this.#needsOf(task).flatMap(({ result }) =>
        result?.verdict === "green" ? [] : (result ?? []),
      );
      if (amiss.length > 0 && !this.#schedule.runsDespiteNeeds)
        task.result = unmet({ name: task.name, kind: task.check.kind }, amiss);
      else this.#running.set(task, this.#start(task));
    }
  }

  #mayStart(task: Task): boolean {
    const running = [...this.#running.keys()];
    if (running.some((other) => task.doubt || other.doubt || mustNotOverlap(task.check, other.check)))
      return false;
    const waitsFor = (earlier: Task): boolean =>
      task.doubt !== undefined ||
      (task.check.needs?.includes(earlier.name) ?? (!this.#writes || task.hasEffects || earlier.hasEffects));
    return this.#tasks.slice(0, task.position).every((earlier) => earlier.result || !waitsFor(earlier));
  }

  async #start(task: Task): Promise<Ending> {
    const { name, check } = task;
    try {
      const isNeeded = this.#tasks.some((other) => other.check.needs?.includes(name));
      const own: Run = { firstSpan: this.#spans.length };
      task.run = own;
      if (isNeeded) own.beganMs = await fileClockMs();
      const began = this.#needsOf(task).flatMap(({ run }) => run?.beganMs ?? []);
      const turn = {
        signal: this.#stop.signal,
        ...(began.length > 0 && { needsBeganMs: Math.min(...began) }),
      };
      this.#schedule.onCheck?.(name);
      return { task, result: await this.#schedule.run(name, check, turn) };
    } catch (error) {
      return { task, error };
    }
  }

  #take(ending: Ending): void {
    if ("error" in ending) throw ending.error;
    const { task, result } = ending;
    const running = [...this.#running.keys()];
    this.#running.delete(task);
    const { isAlarmed, touched } = this.#schedule.look?.(this.#running.size === 0) ?? {};
    this.#spans.push({ running, writes: this.#writes?.() ?? [], touched });
    // Beside a running check, an alarm may be a file in mid-write. Nothing starts until a later look is clear.
    if (!isAlarmed) this.#clearSpans = this.#spans.length;
    if (this.#firstRed !== undefined) return;
    if (task.run?.isOutdated) task.run = undefined;
    else task.result = task.doubt ? afterDoubt(result, task.doubt) : result;
    for (const each of this.#tasks) this.#repeatIfDoubted(each);
    if (this.#schedule.failFast && task.result?.verdict === "red") {
      this.#firstRed = task.name;
      this.#stop.abort();
    }
  }

  #repeatIfDoubted(task: Task): void {
    if (!task.run || !task.result) return;
    const spans = this.#spans.slice(task.run.firstSpan);
    const doubt = doubtAbout(task, task.result, spans, this.#schedule.failFast === true);
    if (doubt === undefined) return;
    task.doubt = { failure: task.doubt?.failure, ...doubt };
    this.#forget(task);
  }

  /** With all that rests on it. */
  #forget(task: Task): void {
    // A rare failure must not pass by the luck of another seed.
    const [seed] = failingSeedsIn(task.result ? [task.result] : []);
    if (task.check.kind === "twin" && seed !== undefined) task.check = withSeed(task.check, seed);
    task.result = undefined;
    task.run = task.run && this.#running.has(task) ? { ...task.run, isOutdated: true } : undefined;
    for (const other of this.#tasks)
      if (other.check.needs?.includes(task.name) && (other.run || other.result)) this.#forget(other);
  }

  #needsOf({ check }: Task): Task[] {
    return this.#tasks.filter(({ name }) => check.needs?.includes(name));
  }

  #resultOf(task: Task): CheckResult {
    const { name, check, result } = task;
    const named = { name, kind: check.kind };
    if (this.#spans.slice(this.#clearSpans).some(({ running }) => running.includes(task)))
      return voided(named);
    if (result) return result;
    return this.#firstRed === undefined ? afterAlarm(named) : stopped(named, this.#firstRed);
  }
}

async function fileClockMs(): Promise<number> {
  const folder = createTempFolder();
  try {
    return await nextTickIn(folder.path);
  } finally {
    await folder.remove();
  }
}
