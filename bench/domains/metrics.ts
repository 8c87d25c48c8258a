// A time-series database that flushes a buffer into segments. Its twin has no ids and no observers: it asks.

import { fc, pool, twin } from "lackmus";
import {
  type AnyTwin,
  type Domain,
  type KnownStep,
  onDisk,
  pause,
  request,
  step,
  times,
  together,
} from "../domain.ts";

const SEGMENTS_TO_COMPACT = 4;

type Sample = [time: number, value: number];
type Table = Map<string, Map<number, number>>;

/** One series within a segment. Times are stored as offsets from the first. */
interface Chunk {
  first: number;
  last: number;
  offsets: Float64Array | Uint32Array;
  values: number[];
}

interface Disk {
  segments: Map<number, Map<string, Chunk>>;
  /** A dropped series is dead in the segments below this number. */
  tombstones: Map<string, number>;
}

class Database {
  readonly #fault: string | undefined;
  readonly #segments: Disk["segments"];
  readonly #tombstones: Disk["tombstones"];
  #buffer: Table = new Map();
  #nextSegment: number;

  constructor(disk: Disk, fault: string | undefined) {
    this.#fault = fault;
    this.#segments = disk.segments;
    // Tombstones are only kept in memory.
    this.#tombstones = fault === "forgetsDrops" ? new Map() : disk.tombstones;
    // Numbering begins anew at each start, so a flush overwrites a segment and a drop misses it.
    this.#nextSegment = fault === "reusesSegmentNumber" ? 1 : Math.max(0, ...disk.segments.keys()) + 1;
  }

  record(series: string, time: number, value: number): Promise<void> {
    return request(() => {
      this.#buffer.set(series, (this.#buffer.get(series) ?? new Map()).set(time, value));
    });
  }

  flush(): Promise<void> {
    return request(async () => {
      if (this.#buffer.size === 0) return;
      this.#write(this.#buffer);
      if (this.#segments.size >= SEGMENTS_TO_COMPACT) this.#compact();
      // Samples that arrive while the disk syncs are cleared along with the written ones.
      if (this.#fault === "clearsAfterSync") await pause();
      this.#buffer = new Map();
    });
  }

  drop(series: string): Promise<void> {
    return request(() => {
      this.#buffer.delete(series);
      this.#tombstones.set(series, this.#nextSegment);
    });
  }

  range(series: string, from: number, to: number): Promise<Sample[]> {
    return request(() => {
      // Skips a chunk that ends exactly where the range begins.
      const earliest = this.#fault === "skipsTouchingChunk" ? from + 1 : from;
      const chunks = this.#chunksOf(series).filter(({ first, last }) => last >= earliest && first <= to);
      return this.#read(series, chunks).filter(([time]) => time >= from && time <= to);
    });
  }

  latest(series: string): Promise<Sample | undefined> {
    return request(() => this.#read(series, this.#chunksOf(series)).at(-1));
  }

  list(): Promise<string[]> {
    return request(() => [...new Set([...this.#storedSeries(), ...this.#buffer.keys()])].sort());
  }

  #read(series: string, chunks: Chunk[]): Sample[] {
    const merged = new Map([...chunks.flatMap(decode), ...(this.#buffer.get(series) ?? [])]);
    return [...merged].sort(([a], [b]) => a - b);
  }

  /** Oldest first. */
  #chunksOf(series: string): Chunk[] {
    const oldest = this.#tombstones.get(series) ?? 0;
    return [...this.#segments].flatMap(([number, chunks]) =>
      number < oldest ? [] : (chunks.get(series) ?? []),
    );
  }

  #storedSeries(): string[] {
    const names = new Set([...this.#segments.values()].flatMap((chunks) => [...chunks.keys()]));
    return [...names].filter((series) => this.#chunksOf(series).length > 0);
  }

  #write(table: Table): void {
    const chunks = new Map<string, Chunk>();
    for (const [series, samples] of table) {
      const first = Math.min(...samples.keys());
      const offsets = [...samples.keys()].map((time) => time - first);
      chunks.set(series, {
        first,
        last: Math.max(...samples.keys()),
        // Offsets of 32 bits wrap after some fifty days.
        offsets: this.#fault === "narrowOffsets" ? new Uint32Array(offsets) : new Float64Array(offsets),
        values: [...samples.values()],
      });
    }
    this.#segments.set(this.#nextSegment++, chunks);
  }

  #compact(): void {
    const merged: Table = new Map();
    for (const series of this.#storedSeries()) {
      const chunks = this.#chunksOf(series);
      // Merges the newest first, so a corrected sample gets its old value back.
      if (this.#fault === "compactionPrefersOld") chunks.reverse();
      merged.set(series, new Map(chunks.flatMap(decode)));
    }
    this.#segments.clear();
    this.#write(merged);
  }
}

function decode({ first, offsets, values }: Chunk): Sample[] {
  return values.map((value, index) => [first + (offsets[index] ?? 0), value]);
}

/** Every write in order; of two for the same time, the later counts. */
interface Model {
  writes: { series: string; time: number; value: number; isFlushed: boolean }[];
}

function samplesOf({ writes }: Model, series: string): Sample[] {
  const own = writes.filter((write) => write.series === series);
  return own
    .filter((write) => write === own.findLast(({ time }) => time === write.time))
    .sort((a, b) => a.time - b.time)
    .map(({ time, value }) => [time, value]);
}

const series = pool(fc.string({ minLength: 1, maxLength: 12 }));
const time = pool(fc.integer({ min: 0, max: Date.UTC(2100, 0) }));

function metricsTwin(fault?: string): AnyTwin {
  return twin("metrics", {
    model: (): Model => ({ writes: [] }),
    system: onDisk(
      (): Disk => ({ segments: new Map(), tombstones: new Map() }),
      (disk) => new Database(disk, fault),
    ),
  })
    .operation("record", {
      args: { series, time, value: fc.integer() },
      model: ({ writes }, sample) => {
        writes.push({ ...sample, isFlushed: false });
      },
      real: ({ service }, { series, time, value }) => service.record(series, time, value),
    })
    .operation("flush", {
      model: ({ writes }) => {
        for (const write of writes) write.isFlushed = true;
      },
      real: ({ service }) => service.flush(),
    })
    .operation("drop", {
      args: { series },
      model: (model, { series }) => {
        model.writes = model.writes.filter((write) => write.series !== series);
      },
      real: ({ service }, { series }) => service.drop(series),
    })
    .operation("range", {
      args: { series, from: time, to: time },
      when: (_model, { from, to }) => from <= to,
      model: (model, { series, from, to }) =>
        samplesOf(model, series).filter(([time]) => from <= time && time <= to),
      real: ({ service }, { series, from, to }) => service.range(series, from, to),
    })
    .operation("latest", {
      args: { series },
      model: (model, { series }) => samplesOf(model, series).at(-1),
      real: ({ service }, { series }) => service.latest(series),
    })
    .operation("list", {
      model: ({ writes }) => [...new Set(writes.map((write) => write.series))].sort(),
      real: ({ service }) => service.list(),
    })
    .onRestart((model) => {
      model.writes = model.writes.filter((write) => write.isFlushed);
    });
}

const record = (series: string, time = 0, value = 0): KnownStep => step("record", { series, time, value });
const flush = step("flush");
const latest = step("latest", { series: "a" });

export default {
  name: "metrics",
  twin: metricsTwin,
  faults: {
    skipsTouchingChunk: {
      class: "boundary",
      shortest: [record("a"), flush, step("range", { series: "a", from: 0, to: 0 })],
    },
    narrowOffsets: {
      class: "overflow",
      shortest: [record("a"), record("a", 2 ** 32), flush, latest],
    },
    clearsAfterSync: {
      class: "race",
      concurrency: 2,
      shortest: [record("a"), ...together(flush, record("b")), step("list")],
    },
    forgetsDrops: {
      class: "restart",
      shortest: [record("a"), flush, step("drop", { series: "a" }), step("restart"), step("list")],
    },
    reusesSegmentNumber: {
      class: "restart",
      shortest: [record("a"), flush, step("restart"), step("drop", { series: "a" }), step("list")],
    },
    compactionPrefersOld: {
      class: "deep state",
      shortest: [...times(3, () => [record("a"), flush]).flat(), record("a", 0, 1), flush, latest],
    },
  },
} satisfies Domain;
