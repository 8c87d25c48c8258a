// Times Lackmus's database reset against TRUNCATE, on the same tables and the same server.

import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { chownSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Client } from "pg";
import { type Database, postgres } from "../dist/index.js";
import { freePort, LOOPBACK } from "../dist/systems/ports.js";
import { connect, withConnection } from "../dist/systems/postgres/connection.js";
import { findLocalPostgres } from "../dist/systems/postgres/local-binaries.js";
import { startProcess } from "../dist/systems/process.js";
import { createTempFolder } from "../dist/systems/temp-folder.js";

const WARM_UP_ROUNDS = 10;
const ROUNDS = 300;
const START_TIMEOUT_MS = 30_000;

interface Schema {
  name: string;
  tables: string[];
  migration: string;
  /** About as many rows as one sequence writes. */
  writes: string;
}

interface Server {
  url: string;
  stop(): Promise<void>;
}

type Reset = () => Promise<unknown>;
type Method = (given: {
  database: Database;
  reset: Reset;
  client: Client;
  tables: string[];
}) => Promise<Reset>;

const WALLET: Schema = {
  name: "wallet",
  tables: ["accounts", "entries"],
  migration: readFileSync(new URL("../examples/wallet/migrations/001_ledger.sql", import.meta.url), "utf8"),
  writes: `
    insert into accounts (owner, idempotency_key) select 'ada', n from generate_series(1, 4) n;
    insert into entries (account, amount) select id, n from accounts, generate_series(1, 4) n`,
};

const TWENTY = Array.from({ length: 20 }, (_, n) => `t${n}`);
const parentOf = (n: number): string => `t${Math.floor(n / 2)}`;

const TWENTY_TABLES: Schema = {
  name: "20 tables",
  tables: TWENTY,
  migration: TWENTY.map(
    (table, n) => `
      create table ${table} (
        id bigint generated always as identity primary key, parent bigint references ${parentOf(n)},
        name text not null, amount integer not null, created timestamptz not null default now());
      create index on ${table} (parent);`,
  ).join(""),
  // Every table gets rows, so a reset gains nothing from untouched ones.
  writes: TWENTY.map(
    (table, n) => `
        insert into ${table} (parent, name, amount)
        select (select min(id) from ${parentOf(n)}), 'row', n from generate_series(1, 2) n;`,
  ).join(""),
};

/** The peers set replica role once, outside the timing: the wallet's trigger refuses them otherwise. */
async function asReplica(client: Client, sql: string): Promise<Reset> {
  await client.query("set session_replication_role = replica");
  return () => client.query(sql);
}

const METHODS: Record<string, Method> = {
  TRUNCATE: ({ client, tables }) =>
    asReplica(client, `truncate ${tables.join(", ")} restart identity cascade`),
  "`reset()`": async ({ reset }) => reset,
  "`checkpoint()`": async ({ database }) => {
    const restore = await database.checkpoint();
    return async () => {
      if (!(await restore())) throw new Error("The checkpoint could not be restored.");
    };
  },
  "Bare DELETE": ({ client, tables }) =>
    asReplica(client, tables.map((table) => `delete from ${table}`).join(";")),
};

export async function measureReset(): Promise<void> {
  const lines = [
    ["Server", "Schema", ...Object.keys(METHODS)],
    ["---", "---", ...Object.keys(METHODS).map(() => "---")],
  ];
  const servers = { "fsync off": throwawayServer, durable: durableServer };
  for (const [name, start] of Object.entries(servers)) {
    const server = await start();
    try {
      for (const schema of [WALLET, TWENTY_TABLES])
        lines.push([name, schema.name, ...cellsOf(await timesOn(server.url, schema))]);
    } finally {
      await server.stop();
    }
  }
  console.log(lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n"));
  console.log(`\nMedian / mean of ${ROUNDS} resets in ms, and how many times faster than TRUNCATE.`);
}

/** Each method has a database of its own, or TRUNCATE would clear the dead rows that the others leave. */
async function timesOn(server: string, schema: Schema): Promise<number[][]> {
  const cleanups: (() => unknown)[] = [];
  try {
    const runs: { writer: Client; reset: Reset; timesMs: number[] }[] = [];
    for (const method of Object.values(METHODS)) {
      const migrations = (url: string): Promise<unknown> =>
        withConnection(url, (client) => client.query(schema.migration));
      const system = postgres({ server, migrations });
      const database = await system.start();
      cleanups.push(() => system.stop(database));
      const [writer, client] = [await connect(database.url), await connect(database.url)];
      cleanups.push(() => Promise.all([writer.end(), client.end()]));
      const reset = async (): Promise<unknown> => system.reset(database);
      runs.push({
        writer,
        reset: await method({ database, reset, client, tables: schema.tables }),
        timesMs: [],
      });
    }
    for (let round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
      // The order rotates, so that no method always pays for the one before it.
      const first = round % runs.length;
      for (const { writer, reset, timesMs } of [...runs.slice(first), ...runs.slice(0, first)]) {
        await writer.query(schema.writes);
        const startMs = performance.now();
        await reset();
        if (round >= 0) timesMs.push(performance.now() - startMs);
      }
    }
    for (const { writer } of runs) await expectEmpty(writer, schema.tables);
    return runs.map(({ timesMs }) => timesMs);
  } finally {
    for (const cleanup of cleanups.reverse()) await cleanup();
  }
}

async function expectEmpty(client: Client, tables: string[]): Promise<void> {
  const { rowCount } = await client.query(tables.map((table) => `select from ${table}`).join(" union all "));
  if (rowCount !== 0) throw new Error("A reset left rows behind.");
}

function cellsOf([peer = [], ...others]: number[][]): string[] {
  const median = (times: number[]): number =>
    times.toSorted((a, b) => a - b)[times.length >> 1] ?? Number.NaN;
  const mean = (times: number[]): number => times.reduce((a, b) => a + b, 0) / times.length;
  const both = (times: number[]): string => `${median(times).toFixed(2)} / ${mean(times).toFixed(2)}`;
  const gain = (of: typeof mean, times: number[]): string => `${(of(peer) / of(times)).toFixed(1)}×`;
  return [
    both(peer),
    ...others.map((times) => `${both(times)} (${gain(median, times)} / ${gain(mean, times)})`),
  ];
}

async function throwawayServer(): Promise<Server> {
  const system = postgres({ server: "local" });
  const database = await system.start();
  return { url: database.url, stop: async () => void (await system.stop(database)) };
}

/** A cluster with Postgres's default settings, under which a commit waits for the disk. */
async function durableServer(): Promise<Server> {
  const local = findLocalPostgres();
  if (!local) throw new Error("The reset benchmark needs local Postgres binaries.");
  const { binFolder, user } = local;
  const folder = createTempFolder("/tmp");
  const password = randomBytes(16).toString("hex");
  const passwordFile = join(folder.path, "password");
  writeFileSync(passwordFile, password, { mode: 0o600 });
  if (user) for (const path of [folder.path, passwordFile]) chownSync(path, user.uid, user.gid);
  const options = { cwd: folder.path, env: { LC_ALL: "C" } };
  const init = [
    "-D",
    "data",
    "-U",
    "postgres",
    "-A",
    "scram-sha-256",
    "--no-sync",
    `--pwfile=${passwordFile}`,
  ];
  execFileSync(join(binFolder, "initdb"), init, { ...options, ...user });
  const port = await freePort();
  const args = ["-D", "data", "-h", LOOPBACK, "-p", String(port), "-k", ""];
  const server = startProcess(join(binFolder, "postgres"), args, { ...options, user, stopSignal: "SIGQUIT" });
  const stop = (): Promise<void> => server.stop().finally(folder.remove);
  for (let waitedMs = 0; waitedMs < START_TIMEOUT_MS; waitedMs += 50) {
    if (server.output().includes("ready to accept connections"))
      return { url: `postgres://postgres:${password}@${LOOPBACK}:${port}/postgres?sslmode=disable`, stop };
    await sleep(50);
  }
  await stop();
  throw new Error(`Postgres did not start:\n${server.output()}`);
}
