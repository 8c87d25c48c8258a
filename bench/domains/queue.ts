// Job queues with priorities, leases on a logical clock, retries and a dead-letter list.

import { fc, ref, twin } from "lackmus";
import {
  type AnyTwin,
  domain,
  type Fault,
  type KnownStep,
  onDisk,
  pause,
  type Reply,
  request,
  step,
  times,
  together,
} from "../domain.ts";

const JOB = "<job#1>";
const enqueue = (priority = 1): KnownStep => step("enqueue", { queue: "mail", priority });
const lease = step("lease", { queue: "mail", duration: 1 });
const tickOnce = step("tick", { by: 1 });

const faults = {
  // Priority 0 is taken for a missing one, and gets the default.
  zeroPriority: { class: "boundary", shortest: [enqueue(0), enqueue(1), lease] },
  // A job named twice in one acknowledgement counts as two.
  ackedTwice: { class: "same entity twice", shortest: [enqueue(), lease, step("ack", { jobs: [JOB, JOB] })] },
  // A job that is brought back from the dead gets one more attempt, not a fresh count.
  redriveKeepsCount: {
    class: "deep state",
    shortest: [
      enqueue(),
      ...times(3, () => [lease, step("fail", { job: JOB })]).flat(),
      step("redrive", { job: JOB }),
      lease,
    ],
  },
  // Only the oldest jobs are fetched before the most urgent is picked.
  prefetchWindow: { class: "size threshold", shortest: [...times(16, () => enqueue()), enqueue(2), lease] },
  // Purging one queue cancels the lease timers of all.
  purgeCancelsTimers: {
    class: "cross-entity",
    shortest: [enqueue(), lease, step("purge", { queue: "video" }), tickOnce],
  },
  // Leasing waits between picking a job and marking it.
  leasedTwice: { class: "race", concurrency: 2, shortest: [enqueue(), ...together(lease, lease)] },
  // The failure that an expired lease counts as is not stored.
  expiryNotStored: { class: "restart", shortest: [enqueue(), lease, tickOnce, step("restart"), lease] },
} satisfies Record<string, Fault>;

type Planted = keyof typeof faults;

const DEFAULT_PRIORITY = 5;
const MAX_FAILURES = 3;
const PREFETCH = 16;

type State = "ready" | "leased" | "dead";

interface Row {
  id: number;
  queue: string;
  priority: number;
  failures: number;
}

interface Disk {
  lastId: number;
  completed: number;
  /** Oldest first. */
  rows: Map<number, Row>;
}

class Broker {
  readonly #disk: Disk;
  readonly #fault: Planted | undefined;
  readonly #jobs = new Map<number, Row>();
  readonly #leased = new Set<number>();
  readonly #deadlines = new Map<number, number>();
  #now = 0;

  constructor(disk: Disk, fault?: Planted) {
    this.#disk = disk;
    this.#fault = fault;
    for (const row of disk.rows.values()) this.#jobs.set(row.id, { ...row });
  }

  enqueue(queue: string, given: number | null): { id: number } {
    const priority = this.#fault === "zeroPriority" ? given || DEFAULT_PRIORITY : (given ?? DEFAULT_PRIORITY);
    const job = { id: ++this.#disk.lastId, queue, priority, failures: 0 };
    this.#jobs.set(job.id, job);
    this.#save(job);
    return { id: job.id };
  }

  async lease(queue: string, duration: number): Promise<{ id: number; attempt: number } | null> {
    const ready = this.#jobsIn("ready").filter((job) => job.queue === queue);
    const fetched = this.#fault === "prefetchWindow" ? ready.slice(0, PREFETCH) : ready;
    const [job] = fetched.sort((a, b) => b.priority - a.priority || a.id - b.id);
    if (!job) return null;
    if (this.#fault === "leasedTwice") await pause();
    this.#leased.add(job.id);
    this.#deadlines.set(job.id, this.#now + duration);
    return { id: job.id, attempt: job.failures + 1 };
  }

  /** Jobs that are not leased are passed over. */
  ack(ids: number[]): { acked: number } {
    const held = (this.#fault === "ackedTwice" ? ids : [...new Set(ids)]).filter((id) =>
      this.#leased.has(id),
    );
    for (const id of held) this.#drop(id);
    this.#disk.completed += held.length;
    return { acked: held.length };
  }

  fail(id: number): Reply<{ state: State | undefined }> {
    const job = this.#jobs.get(id);
    if (!job || !this.#leased.has(id)) return { refused: "not leased" };
    this.#release(id);
    job.failures++;
    this.#save(job);
    return { state: this.state(id) };
  }

  redrive(id: number): Reply<{ state: State | undefined }> {
    const job = this.#jobs.get(id);
    if (!job || this.state(id) !== "dead") return { refused: "not dead" };
    job.failures = this.#fault === "redriveKeepsCount" ? MAX_FAILURES - 1 : 0;
    this.#save(job);
    return { state: this.state(id) };
  }

  /** Dead letters stay. */
  purge(queue: string): { purged: number } {
    const doomed = [...this.#jobsIn("ready"), ...this.#jobsIn("leased")].filter((job) => job.queue === queue);
    for (const { id } of doomed) this.#drop(id);
    if (this.#fault === "purgeCancelsTimers") this.#deadlines.clear();
    return { purged: doomed.length };
  }

  tick(by: number): { expired: number } {
    this.#now += by;
    const due = this.#jobsIn("leased").filter(({ id }) => (this.#deadlines.get(id) ?? Infinity) <= this.#now);
    for (const job of due) {
      this.#release(job.id);
      job.failures++;
      if (this.#fault !== "expiryNotStored") this.#save(job);
    }
    return { expired: due.length };
  }

  state(id: number): State | undefined {
    const job = this.#jobs.get(id);
    if (!job) return undefined;
    if (this.#leased.has(id)) return "leased";
    return job.failures >= MAX_FAILURES ? "dead" : "ready";
  }

  overview(): { completed: number; deadLetters: number[] } {
    return { completed: this.#disk.completed, deadLetters: this.#jobsIn("dead").map(({ id }) => id) };
  }

  #jobsIn(state: State): Row[] {
    return [...this.#jobs.values()].filter(({ id }) => this.state(id) === state);
  }

  #save(job: Row): void {
    this.#disk.rows.set(job.id, { ...job });
  }

  #release(id: number): void {
    this.#leased.delete(id);
    this.#deadlines.delete(id);
  }

  #drop(id: number): void {
    this.#release(id);
    this.#jobs.delete(id);
    this.#disk.rows.delete(id);
  }
}

interface Job {
  id: string;
  queue: string;
  priority: number;
  state: string;
  failures: number;
  leaseLeft: number;
}

const job = ref("job", { unknown: -1 });
const queue = fc.constantFrom("mail", "video");
const priority = fc.option(fc.integer({ min: -1000, max: 1000 }));
const duration = fc.integer({ min: 1, max: 86_400_000 });

function countFailure(job: Job): void {
  job.failures++;
  job.state = job.failures < 3 ? "ready" : "dead";
}

function queueTwin(fault?: Planted): AnyTwin {
  return twin("queue", {
    model: () => ({ jobs: [] as Job[], completed: 0 }),
    system: onDisk(
      (): Disk => ({ lastId: 0, completed: 0, rows: new Map() }),
      (disk) => new Broker(disk, fault),
    ),
  })
    .operation("enqueue", {
      args: { queue, priority },
      model: ({ jobs }, { queue, priority }, { fresh }) => {
        const id = fresh("job");
        jobs.push({ id, queue, priority: priority ?? 5, state: "ready", failures: 0, leaseLeft: 0 });
        return { id };
      },
      real: ({ service }, { queue, priority }) => request(() => service.enqueue(queue, priority)),
    })
    .operation("lease", {
      args: { queue, duration },
      model: ({ jobs }, { queue, duration }) => {
        const ready = jobs.filter((job) => job.queue === queue && job.state === "ready");
        const highest = Math.max(...ready.map((job) => job.priority));
        const next = ready.find((job) => job.priority === highest);
        if (!next) return null;
        next.state = "leased";
        next.leaseLeft = duration;
        return { id: next.id, attempt: next.failures + 1 };
      },
      real: ({ service }, { queue, duration }) => request(() => service.lease(queue, duration)),
    })
    .operation("ack", {
      args: { jobs: fc.array(job, { minLength: 1 }) },
      model: (model, { jobs }, { retire }) => {
        const done = model.jobs.filter((job) => job.state === "leased" && jobs.includes(job.id));
        for (const { id } of done) retire(id);
        model.jobs = model.jobs.filter((job) => !done.includes(job));
        model.completed += done.length;
        return { acked: done.length };
      },
      real: ({ service }, { jobs }) => request(() => service.ack(jobs.map(Number))),
    })
    .operation("fail", {
      args: { job },
      model: ({ jobs }, { job }) => {
        const found = jobs.find(({ id }) => id === job);
        if (found?.state !== "leased") return { refused: "not leased" };
        countFailure(found);
        return { state: found.state };
      },
      real: ({ service }, { job }) => request(() => service.fail(Number(job))),
    })
    .operation("redrive", {
      args: { job },
      model: ({ jobs }, { job }) => {
        const found = jobs.find(({ id }) => id === job);
        if (found?.state !== "dead") return { refused: "not dead" };
        found.state = "ready";
        found.failures = 0;
        return { state: "ready" };
      },
      real: ({ service }, { job }) => request(() => service.redrive(Number(job))),
    })
    .operation("purge", {
      args: { queue },
      model: (model, { queue }, { retire }) => {
        const purged = model.jobs.filter((job) => job.queue === queue && job.state !== "dead");
        for (const { id } of purged) retire(id);
        model.jobs = model.jobs.filter((job) => !purged.includes(job));
        return { purged: purged.length };
      },
      real: ({ service }, { queue }) => request(() => service.purge(queue)),
    })
    .operation("tick", {
      args: { by: duration },
      model: ({ jobs }, { by }) => {
        const leased = jobs.filter((job) => job.state === "leased");
        for (const job of leased) job.leaseLeft -= by;
        const expired = leased.filter((job) => job.leaseLeft <= 0);
        for (const job of expired) countFailure(job);
        return { expired: expired.length };
      },
      real: ({ service }, { by }) => request(() => service.tick(by)),
    })
    .observe("state", {
      each: "job",
      model: ({ jobs }, id) => jobs.find((job) => job.id === id)?.state,
      real: ({ service }, id) => service.state(Number(id)),
    })
    .observe("overview", {
      model: ({ jobs, completed }) => ({
        completed,
        deadLetters: jobs.filter((job) => job.state === "dead").map((job) => job.id),
      }),
      real: ({ service }) => service.overview(),
    })
    .onRestart(({ jobs }) => {
      for (const job of jobs) if (job.state === "leased") job.state = "ready";
    });
}

export default domain("queue", faults, queueTwin);
