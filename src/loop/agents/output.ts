// Reads an agent's output, which may be cut, mixed with other text, or forged by a program the agent ran.

import { isRecord } from "../../support/objects.js";
import { tryJson } from "../../support/try-json.js";
import type { AgentReport, Usage } from "./agent.js";

export type Event = Record<string, unknown>;

const FIELDS = ["costUsd", "inputTokens", "outputTokens"] as const;
/** Beyond any budget, and small enough that sums stay finite. */
const MAX_AMOUNT = 1e12;

/** The JSON objects in the output: one a line, a line with an array of them, or one indented document. */
export function eventsIn(stdout: string): Event[] {
  const lines = stdout.split(/\r?\n/);
  const texts = lines.filter((line) => /^(\{.*\}|\[\{.*\])\s*$/s.test(line));
  const start = lines.lastIndexOf("{");
  if (start >= 0) texts.push(lines.slice(start, lines.indexOf("}", start) + 1).join("\n"));
  return texts.flatMap(tryJson).filter(isRecord);
}

export function at(value: unknown, ...path: string[]): unknown {
  return path.reduce((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);
}

export function textAt(value: unknown, ...path: string[]): string {
  const found = at(value, ...path);
  return typeof found === "string" ? found : "";
}

/** The items of an array, or the values of an object. */
export function valuesAt(value: unknown, ...path: string[]): unknown[] {
  const found = at(value, ...path);
  return typeof found === "object" && found !== null ? Object.values(found) : [];
}

function amounts(values: unknown[]): number[] {
  return values.filter((value): value is number => typeof value === "number" && value >= 0);
}

/** Leaves out what is negative or no number, so that nothing lowers a total. Undefined if nothing is left. */
export function sum(values: unknown[]): number | undefined {
  const valid = amounts(values);
  return valid.length === 0 ? undefined : valid.reduce((a, b) => Math.min(a + b, MAX_AMOUNT), 0);
}

function largest(values: unknown[]): number | undefined {
  const valid = amounts(values);
  return valid.length === 0 ? undefined : sum([valid.reduce((a, b) => Math.max(a, b))]);
}

type ReportedUsage = { [Field in keyof Usage]?: unknown };

function combine(reports: ReportedUsage[], by: typeof sum): Usage {
  const usage: Usage = {};
  for (const field of FIELDS) {
    const amount = by(reports.map((report) => report[field]));
    if (amount !== undefined) usage[field] = amount;
  }
  return usage;
}

/** For reports of separate calls. */
export function totalUsage(reports: ReportedUsage[]): Usage {
  return combine(reports, sum);
}

/** For running totals, and for several reports of the same calls. */
export function largestUsage(reports: ReportedUsage[]): Usage {
  return combine(reports, largest);
}

/** `error` is undefined if the agent did not fail, and empty if it did not say why. */
export function reading(usage: Usage, said: string, error: string | undefined): AgentReport {
  const result = { usage, said: said.trim() };
  return error === undefined ? result : { ...result, error: error.trim() || "It gave no reason." };
}
