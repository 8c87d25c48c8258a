// A key-value store with versions, compare-and-set, and expiry by a logical clock.

import { fc, pool, twin } from "lackmus";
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

const set = (key: string, ttl: number | null, value = ""): KnownStep => step("set", { key, value, ttl });
const tickOnce = step("tick", { by: 1 });
const create = step("compareAndSet", { key: "a", version: 0, value: "" });

const faults = {
  // A key outlives its deadline by one tick.
  lateExpiry: { class: "boundary", shortest: [set("a", 1), tickOnce] },
  // Setting the value that a key already has is skipped, and with it the new version and deadline.
  sameValueSkipped: { class: "repeated value", shortest: [set("a", null), set("a", null)] },
  // Deleting leaves the timer running, and it later takes a new entry with that key.
  staleTimer: {
    class: "deep state",
    shortest: [set("a", 1), step("delete", { key: "a" }), set("a", null), tickOnce],
  },
  // The entry that makes the table grow goes into a bucket of the old table.
  lostOnGrowth: { class: "size threshold", shortest: times(25, (n) => set(`${n}`, null)) },
  // A deadline has 32 bits, which is enough for the clock or for a TTL, but not for their sum.
  narrowDeadline: { class: "overflow", shortest: [tickOnce, set("a", 2 ** 31 - 1)] },
  // Compare-and-set waits between the compare and the set.
  bothWin: { class: "race", concurrency: 2, shortest: together(create, create) },
  // A key with a TTL logs no tombstone, so the lasting value that it replaced comes back.
  resurrection: { class: "restart", shortest: [set("a", null), set("a", 1, "b"), step("restart")] },
} satisfies Record<string, Fault>;

type Planted = keyof typeof faults;

const INITIAL_BUCKETS = 32;
const MAX_LOAD = 0.75;

interface Timer {
  key: string;
  at: number;
}

interface Entry {
  key: string;
  value: string;
  version: number;
  timer?: Timer;
}

interface Disk {
  now: number;
  /** Keys with a TTL are a cache, and are not logged. A record without an entry is a tombstone. */
  log: { key: string; entry?: Entry }[];
}

interface Reading {
  value: string;
  version: number;
  ttl: number | null;
}

class HashTable {
  readonly #fault: Planted | undefined;
  #buckets = times(INITIAL_BUCKETS, (): Entry[] => []);
  #size = 0;

  constructor(fault?: Planted) {
    this.#fault = fault;
  }

  find(key: string): Entry | undefined {
    return this.#bucketOf(key).find((entry) => entry.key === key);
  }

  /** The key must be absent. */
  insert(entry: Entry): void {
    const bucket = this.#bucketOf(entry.key);
    if (++this.#size > this.#buckets.length * MAX_LOAD) this.#grow();
    (this.#fault === "lostOnGrowth" ? bucket : this.#bucketOf(entry.key)).push(entry);
  }

  remove(key: string): Entry | undefined {
    const bucket = this.#bucketOf(key);
    const index = bucket.findIndex((entry) => entry.key === key);
    if (index < 0) return undefined;
    this.#size--;
    return bucket.splice(index, 1)[0];
  }

  entries(): Entry[] {
    return this.#buckets.flat();
  }

  #grow(): void {
    const entries = this.entries();
    this.#buckets = times(this.#buckets.length * 2, (): Entry[] => []);
    for (const entry of entries) this.#bucketOf(entry.key).push(entry);
  }

  #bucketOf(key: string): Entry[] {
    let hash = 0;
    for (const character of key) hash = (hash * 31 + character.charCodeAt(0)) >>> 0;
    return this.#buckets[hash % this.#buckets.length] as Entry[];
  }
}

class Store {
  readonly #disk: Disk;
  readonly #fault: Planted | undefined;
  readonly #table: HashTable;
  readonly #timers = new Set<Timer>();

  constructor(disk: Disk, fault?: Planted) {
    this.#disk = disk;
    this.#fault = fault;
    this.#table = new HashTable(fault);
    for (const { key, entry } of disk.log) {
      this.#table.remove(key);
      if (entry) this.#table.insert(entry);
    }
  }

  get(key: string): Reading | null {
    const entry = this.#table.find(key);
    return entry ? this.#read(entry) : null;
  }

  scan(): Map<string, Reading> {
    return new Map(this.#table.entries().map((entry) => [entry.key, this.#read(entry)]));
  }

  set(key: string, value: string, ttl: number | null): { version: number } {
    const current = this.#table.find(key);
    if (this.#fault === "sameValueSkipped" && current?.value === value) return { version: current.version };
    const deadline = ttl === null ? undefined : this.#deadlineIn(ttl);
    return this.#write({ key, value, version: (current?.version ?? 0) + 1 }, deadline);
  }

  /** Version 0 stands for an absent key. The deadline stays. */
  async compareAndSet(key: string, version: number, value: string): Promise<Reply<{ version: number }>> {
    const current = this.#table.find(key);
    if ((current?.version ?? 0) !== version) return { refused: "version" };
    if (this.#fault === "bothWin") await pause();
    return this.#write({ key, value, version: version + 1 }, current?.timer?.at);
  }

  delete(key: string): { deleted: boolean } {
    const entry = this.#table.remove(key);
    if (entry?.timer && this.#fault !== "staleTimer") this.#timers.delete(entry.timer);
    if (entry) this.#disk.log.push({ key });
    return { deleted: entry !== undefined };
  }

  tick(by: number): { now: number } {
    this.#disk.now += by;
    const { now } = this.#disk;
    for (const timer of this.#timers) {
      if (this.#fault === "lateExpiry" ? timer.at >= now : timer.at > now) continue;
      this.#timers.delete(timer);
      this.#table.remove(timer.key);
    }
    return { now };
  }

  #deadlineIn(ttl: number): number {
    return this.#fault === "narrowDeadline" ? (this.#disk.now + ttl) | 0 : this.#disk.now + ttl;
  }

  #write(entry: Entry, deadline: number | undefined): { version: number } {
    const { key, version } = entry;
    const replaced = this.#table.remove(key);
    if (replaced?.timer) this.#timers.delete(replaced.timer);
    if (deadline === undefined) {
      this.#disk.log.push({ key, entry });
    } else {
      entry.timer = { key, at: deadline };
      this.#timers.add(entry.timer);
      if (this.#fault !== "resurrection") this.#disk.log.push({ key });
    }
    this.#table.insert(entry);
    return { version };
  }

  #read({ value, version, timer }: Entry): Reading {
    return { value, version, ttl: timer ? timer.at - this.#disk.now : null };
  }
}

const key = pool(fc.string({ minLength: 1 }));
const value = fc.string();
const duration = fc.integer({ min: 1, max: 2 ** 31 - 1 });
const ttl = fc.option(duration);

function storeTwin(fault?: Planted): AnyTwin {
  return twin("store", {
    model: () => ({
      now: 0,
      items: new Map<string, { value: string; version: number; ttl: number | null }>(),
    }),
    system: onDisk(
      (): Disk => ({ now: 0, log: [] }),
      (disk) => new Store(disk, fault),
    ),
  })
    .operation("set", {
      args: { key, value, ttl },
      model: ({ items }, { key, value, ttl }) => {
        const version = (items.get(key)?.version ?? 0) + 1;
        items.set(key, { value, version, ttl });
        return { version };
      },
      real: ({ service }, { key, value, ttl }) => request(() => service.set(key, value, ttl)),
    })
    .operation("get", {
      args: { key },
      model: ({ items }, { key }) => items.get(key) ?? null,
      real: ({ service }, { key }) => request(() => service.get(key)),
    })
    .operation("compareAndSet", {
      args: { key, version: fc.nat(), value },
      model: ({ items }, { key, version, value }) => {
        const item = items.get(key) ?? { version: 0, ttl: null };
        if (item.version !== version) return { refused: "version" };
        items.set(key, { value, version: version + 1, ttl: item.ttl });
        return { version: version + 1 };
      },
      real: ({ service }, { key, version, value }) =>
        request(() => service.compareAndSet(key, version, value)),
    })
    .operation("delete", {
      args: { key },
      model: ({ items }, { key }) => ({ deleted: items.delete(key) }),
      real: ({ service }, { key }) => request(() => service.delete(key)),
    })
    .operation("tick", {
      args: { by: duration },
      model: (model, { by }) => {
        model.now += by;
        for (const [key, item] of model.items) {
          if (item.ttl === null) continue;
          item.ttl -= by;
          if (item.ttl <= 0) model.items.delete(key);
        }
        return { now: model.now };
      },
      real: ({ service }, { by }) => request(() => service.tick(by)),
    })
    .observe("items", { model: ({ items }) => items, real: ({ service }) => service.scan() })
    .onRestart(({ items }) => {
      for (const [key, { ttl }] of items) if (ttl !== null) items.delete(key);
    });
}

export default domain("store", faults, storeTwin);
