// An address server: devices lease the lowest free host number of a subnet for a while.

import { fc, pool, ref, twin } from "lackmus";
import { domain, type Fault, onDisk, pause, type Reply, request, step, times, together } from "../domain.ts";

const WEEK = 604_800;

const add = (size = 1) => step("addSubnet", { size });
const acquire = (device: number, seconds = 1, subnet = 1) =>
  step("acquire", { subnet: `<subnet#${subnet}>`, device, seconds });

const faults = {
  // A lease still counts at the instant that it ends.
  liveAtExpiry: { class: "boundary", shortest: [add(), acquire(0), step("wait", { seconds: 1 })] },
  // The deadline, in milliseconds since the first boot, is cut to 32 bits.
  narrowDeadline: {
    class: "overflow",
    shortest: [add(), ...times(3, () => step("wait", { seconds: WEEK })), acquire(0, WEEK)],
  },
  // A release deletes by device, in every subnet.
  releaseEverywhere: {
    class: "cross-entity",
    shortest: [
      add(),
      add(),
      acquire(0),
      acquire(0, 1, 2),
      step("release", { subnet: "<subnet#1>", device: 0 }),
    ],
  },
  // Taken hosts are sorted as text before the search for a gap, so 10 comes before 2.
  hostsSortedAsText: {
    class: "size threshold",
    shortest: [add(10), ...times(11, (device) => acquire(device))],
  },
  // The free host is probed between picking it and taking it.
  probeBeforeTaking: {
    class: "race",
    concurrency: 2,
    shortest: [add(), ...together(acquire(0), acquire(1))],
  },
  // A renewal changes the lease in memory only.
  renewalNotSaved: { class: "restart", shortest: [add(), acquire(0), acquire(0, 2), step("restart")] },
} satisfies Record<string, Fault>;

type Name = keyof typeof faults;

interface Row {
  subnet: string;
  device: number;
  host: number;
  deadlineMs: number;
}

interface Disk {
  clockMs: number;
  sizes: Map<string, number>;
  rows: Map<string, Row>;
}

class AddressServer {
  readonly #disk: Disk;
  readonly #fault?: Name;
  readonly #rows: Map<string, Row>;

  constructor(disk: Disk, fault?: Name) {
    this.#disk = disk;
    this.#fault = fault;
    this.#rows = structuredClone(disk.rows);
  }

  addSubnet(size: number): { id: string } {
    const id = `net-${this.#disk.sizes.size + 1}`;
    this.#disk.sizes.set(id, size);
    return { id };
  }

  async acquire(subnet: string, device: number, seconds: number): Promise<Reply<{ host: number }>> {
    const size = this.#disk.sizes.get(subnet);
    if (size === undefined) return { refused: "no such subnet" };
    const exact = this.#disk.clockMs + seconds * 1000;
    const deadlineMs = this.#fault === "narrowDeadline" ? exact | 0 : exact;
    const live = this.#live(subnet);
    const held = live.find((row) => row.device === device);
    if (held) {
      held.deadlineMs = deadlineMs;
      if (this.#fault !== "renewalNotSaved") this.#save(held);
      return { host: held.host };
    }
    const taken = live.map((row) => row.host);
    taken.sort(this.#fault === "hostsSortedAsText" ? undefined : (a, b) => a - b);
    let host = 1;
    for (const each of taken) if (each === host) host++;
    if (host > size) return { refused: "exhausted" };
    if (this.#fault === "probeBeforeTaking") await pause();
    this.#save({ subnet, device, host, deadlineMs });
    return { host };
  }

  release(subnet: string, device: number): Reply<{ host: number }> {
    if (!this.#disk.sizes.has(subnet)) return { refused: "no such subnet" };
    const held = this.#live(subnet).find((row) => row.device === device);
    if (!held) return { refused: "no lease" };
    for (const [key, row] of this.#rows) {
      if (row.device !== device) continue;
      if (row.subnet !== subnet && this.#fault !== "releaseEverywhere") continue;
      this.#rows.delete(key);
      this.#disk.rows.delete(key);
    }
    return { host: held.host };
  }

  advance(seconds: number): void {
    this.#disk.clockMs += seconds * 1000;
  }

  list(subnet: string): { device: number; host: number; left: number }[] {
    const now = this.#disk.clockMs;
    return this.#live(subnet)
      .map(({ device, host, deadlineMs }) => ({ device, host, left: (deadlineMs - now) / 1000 }))
      .sort((a, b) => a.host - b.host);
  }

  #live(subnet: string): Row[] {
    const now = this.#disk.clockMs;
    const isLive = ({ deadlineMs }: Row): boolean =>
      this.#fault === "liveAtExpiry" ? deadlineMs >= now : deadlineMs > now;
    return [...this.#rows.values()].filter((row) => row.subnet === subnet && isLive(row));
  }

  #save(row: Row): void {
    const key = `${row.subnet}/${row.device}`;
    this.#rows.set(key, row);
    this.#disk.rows.set(key, { ...row });
  }
}

interface Subnet {
  size: number;
  leases: { device: number; host: number; left: number }[];
}

const subnet = ref("subnet", { unknown: "net-0" });
const device = pool(fc.integer({ min: 0, max: 2 ** 48 - 1 }));
const seconds = fc.integer({ min: 1, max: WEEK });

export default domain("leases", faults, (fault) =>
  twin("leases", {
    model: () => new Map<string, Subnet>(),
    system: onDisk(
      (): Disk => ({ clockMs: 0, sizes: new Map(), rows: new Map() }),
      (disk) => new AddressServer(disk, fault),
    ),
  })
    .operation("addSubnet", {
      args: { size: fc.integer({ min: 1, max: 254 }) },
      model: (subnets, { size }, { fresh }) => {
        const id = fresh("subnet");
        subnets.set(id, { size, leases: [] });
        return { id };
      },
      real: ({ service }, { size }) => request(() => service.addSubnet(size)),
    })
    .operation("acquire", {
      args: { subnet, device, seconds },
      model: (subnets, { subnet, device, seconds }) => {
        const net = subnets.get(subnet);
        if (!net) return { refused: "no such subnet" };
        const lease = net.leases.find((each) => each.device === device);
        if (lease) {
          lease.left = seconds;
          return { host: lease.host };
        }
        for (let host = 1; host <= net.size; host++) {
          if (net.leases.some((each) => each.host === host)) continue;
          net.leases.push({ device, host, left: seconds });
          return { host };
        }
        return { refused: "exhausted" };
      },
      real: ({ service }, { subnet, device, seconds }) =>
        request(() => service.acquire(subnet, device, seconds)),
    })
    .operation("release", {
      args: { subnet, device },
      model: (subnets, { subnet, device }) => {
        const net = subnets.get(subnet);
        if (!net) return { refused: "no such subnet" };
        const lease = net.leases.find((each) => each.device === device);
        if (!lease) return { refused: "no lease" };
        net.leases = net.leases.filter((each) => each !== lease);
        return { host: lease.host };
      },
      real: ({ service }, { subnet, device }) => request(() => service.release(subnet, device)),
    })
    .operation("wait", {
      args: { seconds },
      model: (subnets, { seconds }) => {
        for (const net of subnets.values()) {
          for (const lease of net.leases) lease.left -= seconds;
          net.leases = net.leases.filter(({ left }) => left > 0);
        }
      },
      real: ({ service }, { seconds }) => request(() => service.advance(seconds)),
    })
    .onRestart(() => {})
    .observe("leases", {
      each: "subnet",
      model: (subnets, id) => subnets.get(id)?.leases.toSorted((a, b) => a.host - b.host),
      real: ({ service }, id) => service.list(id),
    }),
);
