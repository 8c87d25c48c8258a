// Embedded Postgres for machines that have none: PGlite, served on a loopback port.

import { once } from "node:events";
import { createServer } from "node:net";
import type { Extension, PGlite } from "@electric-sql/pglite";
import type { Clock } from "../clock/clock.js";
import { LOOPBACK, listenOnLoopback } from "../ports.js";
import { onClock } from "./clock.js";
import type { OwnDatabase } from "./own-database.js";
import { PGLITE_USER, SharedBackend } from "./shared-backend.js";

/** What migrations commonly ask for with CREATE EXTENSION. */
const EXTENSIONS = [
  "btree_gin",
  "btree_gist",
  "citext",
  "hstore",
  "ltree",
  "pg_trgm",
  "pgcrypto",
  "unaccent",
  "uuid_ossp",
];

export async function startPglite(clock?: Clock): Promise<OwnDatabase> {
  const { PGlite } = await import("@electric-sql/pglite");
  const extensions: Record<string, Extension> = {};
  for (const name of EXTENSIONS)
    extensions[name] = (await import(`@electric-sql/pglite/contrib/${name}`))[name];
  const pglite = await keepingExitCode(() => PGlite.create({ extensions }));
  const backend = new SharedBackend((message) => onClock(clock, () => execute(pglite, message)));
  const server = createServer({ noDelay: true }, (socket) => backend.accept(socket));
  const port = await listenOnLoopback(server);
  return {
    url: `postgresql://${PGLITE_USER}:postgres@${LOOPBACK}:${port}/postgres?sslmode=disable`,
    engine: "pglite",
    isHeld: () => backend.isHeld,
    async stop() {
      backend.close();
      await once(server.close(), "close");
      await keepingExitCode(() => pglite.close());
    },
  };
}

/** The streaming call ends its work before it returns, and unlike the plain one it keeps no results in memory. */
function execute(pglite: PGlite, message: Uint8Array): Buffer {
  const chunks: Buffer[] = [];
  const onRawData = (data: Uint8Array): void => void chunks.push(Buffer.from(data));
  // If the backend dies, its clients get no answer, and the step that waits for one reports that.
  pglite.execProtocolRawStream(message, { syncToFs: false, onRawData }).catch(() => {});
  return Buffer.concat(chunks);
}

/** Emscripten programs set the exit code of the process that hosts them. */
async function keepingExitCode<T>(work: () => Promise<T>): Promise<T> {
  const { exitCode } = process;
  try {
    return await work();
  } finally {
    process.exitCode = exitCode;
  }
}
