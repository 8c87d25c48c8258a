// Appends notes to the file that the check reads afterwards, with functions taken before a test can mock them.

import type { CanaryEvent, ProbeSettings, RunnerEvent } from "./notes.js";

const { openSync, readFileSync, writeSync }: typeof import("node:fs") = require("node:fs");
const { stringify } = JSON;
const { random } = Math;

export const settings: ProbeSettings = JSON.parse(process.env.LACKMUS_PROBE ?? "{}");
let descriptor: number | undefined;
let id = "";
let currentFile: () => string | undefined = () => undefined;

/** The notes that follow are about this runner or test file. Gives a function that returns to it. */
export function beginNotes(file: typeof currentFile = () => undefined): () => void {
  const ownId = random().toString(36);
  const resume = (): void => {
    id = ownId;
    currentFile = file;
  };
  resume();
  writeNote({ kind: "start" });
  return resume;
}

export function testFile(): string | undefined {
  return currentFile();
}

export function writeNote(event: CanaryEvent): void {
  append({ ...event, id, file: currentFile() });
}

export function writeEvent(event: RunnerEvent): void {
  append(event);
}

function append(entry: object): void {
  try {
    descriptor ??= openSync(settings.notesFile, "a");
    writeSync(descriptor, `${stringify(entry)}\n`);
  } catch {
    // The check notices that notes are missing.
  }
}

/** A program that a test starts is not watched: it may exit, be killed, or be a runner whose tests fail. */
export function removeProbeFromEnv(): void {
  const { env } = process;
  delete env.LACKMUS_PROBE;
  for (const [name, ours] of Object.entries(settings.env ?? {})) {
    const rest = env[name]?.replace(ours, "").trim();
    if (rest) env[name] = rest;
    else delete env[name];
  }
}

export function sourceTextOf(file: string | undefined): string {
  try {
    return readFileSync(file ?? "", "utf8");
  } catch {
    return "";
  }
}

//# sourceURL=lackmus-probe
