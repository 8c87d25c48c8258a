// Tells new work from repetition: by what an attempt left in the files, and by what was then wrong.

import type { ReplayResult } from "../core/results/replay.js";
import type { Judgement } from "../gate/judgement/judgement.js";
import type { Disk } from "../guard/trees/disk.js";
import { type Node, readTree } from "../source/parse.js";
import { textIfFile } from "../support/files.js";
import { sha256 } from "../support/hash.js";
import type { Attempt } from "./journal-format.js";

/** Rewriting these mends no test. */
const NOTES = /\.(md|txt|log|rst)$/i;
const MAX_PARSED_FILES = 200;
const MAX_PARSED_BYTES = 256 * 1024;

export function bringsNothingNew(attempt: Attempt, earlier: Attempt[]): boolean {
  const wasSeen = (key: "hash" | "trouble" | "work"): boolean =>
    earlier.some((other) => other[key] === attempt[key]);
  return attempt.changedFiles === 0 || wasSeen("hash") || (wasSeen("trouble") && wasSeen("work"));
}

export function repeatsWork(attempts: Attempt[]): boolean {
  const last = attempts.at(-1);
  return last?.changedFiles === 0 || attempts.some((other) => other !== last && other.work === last?.work);
}

/** Equal for two trees whose `changed` files differ only in comments, layout, or the text of notes. */
export function codeDigestOf(disk: Disk, changed: string[]): string {
  const entries = disk.entriesOf(changed);
  const gistOf = (path: string, index: number): unknown => {
    if (NOTES.test(path)) return "";
    const isRead =
      entries.get(path)?.kind === "file" && index < MAX_PARSED_FILES && disk.sizeOf(path) <= MAX_PARSED_BYTES;
    return (isRead && readTree(path, textIfFile(disk.pathOf(path)) ?? "", tokensOf)) || entries.get(path)?.id;
  };
  return digestOf(changed.map((path, index) => [path, gistOf(path, index)]));
}

function tokensOf(root: Node): string[] {
  const tokens: string[] = [];
  const open = [root];
  for (let node = open.pop(); node; node = open.pop()) {
    if (node.type.endsWith("comment")) continue;
    if (node.childCount === 0 || node.type.includes("string")) tokens.push(node.text);
    else for (const child of node.children) open.push(child);
    // In Python, indentation alone says where a block ends.
    if (node.type === "block") tokens.push(String(node.children.filter(({ isExtra }) => !isExtra).length));
  }
  return tokens;
}

/** Equal for two verdicts with the same things wrong. Seeds, times and temporary paths play no part. */
export function failureDigestOf({ checks, nodes }: Judgement, clean: (text: string) => string): string {
  const failures = checks.map(({ name, verdict, evidence, observed, kind, output = "" }) => [
    name,
    verdict,
    evidence
      .filter(({ outcome, source }) => outcome === "failed" && source === "test")
      .map((item) => [item.name, clean(item.message ?? "")]),
    (observed.kind === "twin" ? observed.twins : []).map(({ counterexample }) =>
      counterexample?.steps.map(({ operation }) => operation),
    ),
    ...(verdict === "red" && observed.kind === "ratchet" ? [observed.ratchet.figure] : []),
    kind === "command" || kind === "lean" ? clean(output).replace(/[\d.]+\s*m?s\b/g, "") : "",
    ...(observed.kind === "parity" ? [failuresIn(observed.replay)] : []),
  ]);
  const open = nodes.filter(({ cause }) => cause === "no-evidence").map(({ id }) => id);
  const components = nodes
    .filter(({ kind, cause }) => kind === "component" && cause && cause !== "run-not-green")
    .map(({ id, reason }) => [id, reason]);
  return digestOf([failures, open, ...components]);
}

function failuresIn({ differences, staleDeltas }: ReplayResult): unknown {
  return [differences.map(({ route, path, count: times }) => [route, path, times]), staleDeltas];
}

function digestOf(value: unknown): string {
  return sha256(JSON.stringify(value)).slice(0, 16);
}
