// What the benchmark's domains share: their shape, and the few helpers that systems in memory need.

import type { System, Twin } from "lackmus";

export const FAULT_CLASSES = [
  "boundary",
  "repeated value",
  "same entity twice",
  "deep state",
  "size threshold",
  "overflow",
  "cross-entity",
  "race",
  "restart",
] as const;

type FaultClass = (typeof FAULT_CLASSES)[number];

export interface KnownStep {
  operation: string;
  /** Ids are the model's, such as "<account#1>", numbered per kind in the order that they are made. */
  args: Record<string, unknown>;
  /** Steps of one group run at the same time, each client's in order. */
  overlap?: { group: number; client: number };
}

export interface Fault {
  class: FaultClass;
  /** A counterexample with as few steps as any. */
  shortest: KnownStep[];
  /** The clients that a race needs. Without it, the fault shows when steps run one at a time. */
  concurrency?: number;
}

// biome-ignore lint/suspicious/noExplicitAny: each domain has its own model, handle, observers and steps
export type AnyTwin = Twin<any, any, any, any>;

export interface Domain {
  name: string;
  /** The twin over a system with this fault planted in it, or over a correct one. */
  twin(fault?: string): AnyTwin;
  faults: Record<string, Fault>;
}

/** Refuses a misspelt fault, which would otherwise give a correct system. */
export function domain<Name extends string>(
  name: string,
  faults: Record<Name, Fault>,
  build: (fault?: Name) => AnyTwin,
): Domain {
  return {
    name,
    faults,
    twin(fault) {
      if (fault !== undefined && !Object.hasOwn(faults, fault)) {
        throw new Error(`"${name}" has no fault "${fault}". Take one of ${Object.keys(faults).join(", ")}.`);
      }
      return build(fault as Name | undefined);
    },
  };
}

export function step(operation: string, args: Record<string, unknown> = {}): KnownStep {
  return { operation, args };
}

/** The steps as one group, each sent by a client of its own. */
export function together(...steps: KnownStep[]): KnownStep[] {
  return steps.map((each, index) => ({ ...each, overlap: { group: 1, client: index + 1 } }));
}

/** `make` gets 1, 2 and so on, as ids are numbered. */
export function times<Item>(count: number, make: (number: number) => Item): Item[] {
  return Array.from({ length: count }, (_, index) => make(index + 1));
}

export interface Running<Service> {
  service: Service;
}

/** A service that stores nothing, made anew by each reset. */
export function inMemory<Service>(boot: () => Service): System<Running<Service>> {
  return {
    start: () => ({ service: boot() }),
    reset(handle) {
      handle.service = boot();
    },
  };
}

/** A service over a disk. A restart boots it again from the same disk; a reset, from an empty one. */
export function onDisk<Disk, Service>(
  format: () => Disk,
  boot: (disk: Disk) => Service,
): System<Running<Service> & { disk: Disk }> {
  const install = (): Running<Service> & { disk: Disk } => {
    const disk = format();
    return { disk, service: boot(disk) };
  };
  return {
    start: install,
    reset(handle) {
      Object.assign(handle, install());
    },
    restart(handle) {
      handle.service = boot(handle.disk);
    },
  };
}

/** Stands for I/O: lets overlapping operations run, without the cost of a timer. */
export async function pause(): Promise<void> {
  for (let turn = 0; turn < 3; turn++) await Promise.resolve();
}

/** Takes a while, as a request does, but takes effect at one instant, unless `section` itself awaits. */
export async function request<Answer>(section: () => Answer | Promise<Answer>): Promise<Answer> {
  await pause();
  const answer = await section();
  await pause();
  return answer;
}

/** What a system answers: these fields, or why it would not. */
export type Reply<Fields> = Fields | { refused: string };
