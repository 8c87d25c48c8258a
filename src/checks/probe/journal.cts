// Appends notes to the check's journal, with functions taken before a test can mock them.

import type { Remark, Settings, Signal } from "./notes.js";

const { openSync, readFileSync, writeSync }: typeof import("node:fs") = require("node:fs");
const { stringify } = JSON;
const { random } = Math;

export const settings: Settings = JSON.parse(process.env.LACKMUS_PROBE ?? "{}");
let descriptor: number | undefined;
let id = "";
let currentFile: () => string | undefined = () => undefined;

/** The notes that follow are about this runner or test file. Gives a function that returns to it. */
export function begin(file: typeof currentFile = () => undefined): () => void {
  const ownId = random().toString(36);
  const resume = (): void => {
    id = ownId;
    currentFile = file;
  };
  resume();
  note({ kind: "start" });
  return resume;
}

export function testFile(): string | undefined {
  return currentFile();
}

export function note(remark: Remark): void {
  append({ ...remark, id, file: currentFile() });
}

export function signal(fact: Signal): void {
  append(fact);
}

function append(entry: object): void {
  try {
    descriptor ??= openSync(settings.journal, "a");
    writeSync(descriptor, `${stringify(entry)}\n`);
  } catch {
    // The check notices the silence.
  }
}

/** What a test starts is its own affair: it may exit, be killed, or be a runner whose tests fail. */
export function spareChildren(): void {
  const { env } = process;
  delete env.LACKMUS_PROBE;
  for (const [name, ours] of Object.entries(settings.env ?? {})) {
    const rest = env[name]?.replace(ours, "").trim();
    if (rest) env[name] = rest;
    else delete env[name];
  }
}

export function textOf(file: string | undefined): string {
  try {
    return readFileSync(file ?? "", "utf8");
  } catch {
    return "";
  }
}

//# sourceURL=lackmus-probe
