// A throwaway cluster from local binaries, in a temporary folder, on loopback, behind a random password.

import { randomBytes } from "node:crypto";
import { chownSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type LackmusError, mistake } from "../../support/errors.js";
import { haltIfInterrupted } from "../cleanup.js";
import { freePort, LOOPBACK, portWasTaken } from "../ports.js";
import { finish, lastOutput, type Running, startProcess } from "../process.js";
import { createTempFolder, tempParentFor } from "../temp-folder.js";
import { withConnection } from "./connection.js";
import type { LocalPostgres } from "./local-binaries.js";
import type { OwnDatabase } from "./own-database.js";

const START_TIMEOUT_MS = 60_000;
const PORT_ATTEMPTS = 3;

const SETTINGS = [
  `listen_addresses=${LOOPBACK}`,
  "unix_socket_directories=",
  // Nothing here outlives the run, so nothing has to reach the disk.
  "fsync=off",
  "synchronous_commit=off",
  "full_page_writes=off",
];

export async function startLocalCluster(
  local: LocalPostgres,
  env?: Record<string, string>,
): Promise<OwnDatabase> {
  const folder = createTempFolder(tempParentFor(local.user));
  try {
    const password = randomBytes(16).toString("hex");
    await initialise(local, folder.path, password);
    const { server, url } = await launch(local, folder.path, password, env);
    return { url, engine: "local", stop: () => server.stop().finally(folder.remove) };
  } catch (error) {
    await folder.remove();
    throw error;
  }
}

async function initialise(
  { binFolder, user }: LocalPostgres,
  folder: string,
  password: string,
): Promise<void> {
  const passwordFile = join(folder, "password");
  writeFileSync(passwordFile, password, { mode: 0o600 });
  if (user) for (const path of [folder, passwordFile]) chownSync(path, user.uid, user.gid);
  const args = [
    "-D",
    "data",
    "-U",
    "postgres",
    "-E",
    "UTF8",
    "-A",
    "scram-sha-256",
    "--no-sync",
    `--pwfile=${passwordFile}`,
  ];
  let output = "";
  // C.UTF-8 knows the letter case of accented letters, but not every system has it.
  for (const locale of ["C.UTF-8", "C"]) {
    const initdb = startProcess(join(binFolder, "initdb"), [...args, `--locale=${locale}`], {
      cwd: folder,
      user,
      env: { LC_ALL: "C" },
    });
    const finished = await finish(initdb, START_TIMEOUT_MS);
    if (finished.exit?.code === 0) return;
    output = finished.output;
  }
  throw failure(join(binFolder, "initdb"), output);
}

async function launch(
  { binFolder, user }: LocalPostgres,
  cwd: string,
  password: string,
  env: Record<string, string> | undefined,
): Promise<{ server: Running; url: string }> {
  const program = join(binFolder, "postgres");
  for (let attempt = 1; ; attempt++) {
    const port = await freePort();
    await haltIfInterrupted();
    const args = ["-D", "data", "-p", String(port), ...SETTINGS.flatMap((setting) => ["-c", setting])];
    // SIGQUIT is the immediate shutdown that still ends the backends and frees shared memory.
    const server = startProcess(program, args, {
      cwd,
      user,
      env: { ...env, LC_ALL: "C" },
      stopSignal: "SIGQUIT",
    });
    const url = `postgresql://postgres:${password}@${LOOPBACK}:${port}/postgres?sslmode=disable`;
    if (await becomesReady(server, url)) return { server, url };
    await server.stop();
    if (attempt === PORT_ATTEMPTS || !portWasTaken(server.output())) throw failure(program, server.output());
  }
}

async function becomesReady({ child }: Running, url: string): Promise<boolean> {
  const deadline = performance.now() + START_TIMEOUT_MS;
  while (child.exitCode === null && child.signalCode === null && performance.now() < deadline) {
    if (await withConnection(url, async () => true).catch(() => false)) return true;
    await sleep(20);
  }
  return false;
}

function failure(program: string, output: string): LackmusError {
  const fix = "Mend the installation, or set LACKMUS_POSTGRES to a server's URL or to pglite.";
  return mistake(`${program} failed.${lastOutput(output)}`, fix);
}
