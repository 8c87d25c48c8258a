// Runs the command in the test's own process, since starting it takes longer than most calls do.

import { PassThrough } from "node:stream";
import { text as textOf } from "node:stream/consumers";
import { inject } from "vitest";

/** The command listens for the end of its process, which does not come here. */
const LAST_EVENTS = ["exit", "uncaughtException"];

let isRunning = false;

export async function runInProcess(argv, { cwd, env }) {
  const { default: command } = await import(inject("commandFunction"));
  if (isRunning) throw new Error("A process has one working folder, so its calls cannot overlap.");
  isRunning = true;
  const streams = { stdout: pipeLike(process.stdout), stderr: pipeLike(process.stderr) };
  const printed = Promise.all([textOf(streams.stdout), textOf(streams.stderr)]);
  const before = { argv: process.argv, cwd: process.cwd(), env: { ...process.env } };
  try {
    enter({ argv, cwd, env });
    await command(processWith(streams));
    for (const stream of Object.values(streams)) stream.end();
    const [stdout, stderr] = await printed;
    return { code: process.exitCode, signal: null, stdout, stderr, text: stdout + stderr };
  } finally {
    enter(before);
    isRunning = false;
  }
}

const pipeLike = ({ fd }) => Object.assign(new PassThrough(), { fd });

function enter({ argv, cwd, env }) {
  Object.assign(process, { argv, exitCode: undefined }).chdir(cwd);
  for (const name of Object.keys(process.env)) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
}

function processWith(streams) {
  const on = (event, listener) => (LAST_EVENTS.includes(event) ? process : process.on(event, listener));
  const own = { ...streams, on };
  return new Proxy(process, {
    get: (_, name) => own[name] ?? process[name],
    set: (_, name, value) => Reflect.set(process, name, value),
  });
}
