// The files through which the judged code and the gate talk, with functions taken before a test can mock them.

import type { ValueSample } from "./samples.cjs";

const { openSync, readFileSync, writeSync }: typeof import("node:fs") = require("node:fs");
const { parse, stringify } = JSON;

/** How a call ended while no sabotage was on. */
export interface CallOutcome {
  id: number;
  /** A digest of its arguments. */
  key?: string;
  /** Absent if it threw. */
  gave?: ValueSample;
  /** It gave its `this` (0), or an argument (from 1). */
  input?: number;
  isPromised?: boolean;
  hasPrinted?: boolean;
  /** No call, but the mark that there were more than are listed, or slow ones. */
  isCut?: boolean;
}

export class SabotageFolder {
  /** The kind of each sabotage that is on, by target. */
  readonly active = new Map<number, string>();
  readonly #path: string;
  readonly #written = new Set<string>();
  readonly #descriptors: Record<string, number>;
  readonly #samples = new Map<number, string[]>();
  readonly #outcomes = new Map<number, CallOutcome[]>();

  constructor(path: string) {
    this.#path = path;
    for (const line of this.#linesOf("active")) {
      const [id, kind = ""] = line.split(" ");
      this.active.set(Number(id), kind);
    }
    this.#descriptors = { notes: openSync(`${path}/notes`, "a"), samples: openSync(`${path}/samples`, "a") };
    if (this.active.size === 0) return;
    for (const line of new Set(this.#linesOf("samples"))) {
      const id = Number.parseInt(line, 10);
      if (!this.#samples.has(id)) this.#samples.set(id, []);
      this.#samples.get(id)?.push(line.slice(line.indexOf(" ")));
    }
  }

  note(line: string): void {
    this.#append("notes", line);
  }

  hasNoted(line: string): boolean {
    return this.#written.has(line);
  }

  keep(outcome: CallOutcome): void {
    this.#append("samples", `${outcome.id} ${stringify(outcome)}`);
  }

  /** Few functions are asked for, and parsing all samples could take longer than the test. */
  outcomesOf(id: number): CallOutcome[] {
    const outcomes = this.#outcomes.get(id) ?? this.#samples.get(id)?.map((text) => parse(text)) ?? [];
    this.#outcomes.set(id, outcomes);
    return outcomes;
  }

  #append(name: string, line: string): void {
    if (this.#written.has(line)) return;
    this.#written.add(line);
    writeSync(this.#descriptors[name] ?? -1, `${line}\n`);
  }

  /** A line that another process has not yet ended is left out. */
  #linesOf(name: string): string[] {
    const lines = readFileSync(`${this.#path}/${name}`, { encoding: "utf8", flag: "a+" }).split("\n");
    return (name === "samples" ? lines.slice(0, -1) : lines).filter(Boolean);
  }
}
