// Keeps the verdict of the command that this process runs, for `lackmus report`. Nothing here can fail that command.

import type { Gated } from "../../gate/gate.js";
import { workspaceOf } from "../../guard/base.js";
import { headOf } from "../../guard/trees/git.js";
import type { Graph } from "../../spec/graph.js";
import type { Problem } from "../../support/errors.js";
import { detailsIn } from "./details.js";
import { keptFileOf, writeKept } from "./shelf.js";
import { withHoldoutVeiled } from "./veil.js";

/** What the command prints with --json. */
type Json = Record<string, unknown>;

interface Run {
  file: string | undefined;
  facts: { command: string; pid: number; startedAt: string; commit: string | undefined };
  graph?: Graph;
}

let current: Run | undefined;

/** From here on no earlier verdict is the last one, even if this run is killed. */
export function keepStart(command: string): void {
  keep(command, () => ({}));
}

export function keepProgress(json: Json, graph: Graph): void {
  if (!current) return;
  current.graph = graph;
  keep(current.facts.command, () => contentOf(json, graph));
}

export function keepEnd(command: string, { json, judged }: { json: Json; judged?: { gated: Gated } }): void {
  keep(command, () => ({ ...contentOf(json, judged?.gated.graph ?? current?.graph), hasEnded: true }));
}

/** With --reveal, a message may name a file of the holdout, or quote it. */
export function keepFailure(command: string, problems: Problem[], reveals: boolean): void {
  const veiled = {
    message: "It ended with an error, which is not kept after --reveal.",
    fix: "Read it in the terminal.",
  };
  keepEnd(command, { json: { verdict: "unknown", problems: reveals ? [veiled] : problems } });
}

function keep(command: string, content: () => object): void {
  // What a loop's agent runs for itself must not take the loop's place.
  if (process.env.LACKMUS_ATTEMPT !== undefined) return;
  try {
    current ??= begin(command);
    if (current.file) writeKept(current.file, { ...current.facts, ...content() });
  } catch (error) {
    if (process.env.LACKMUS_DEBUG) console.error("The verdict was not kept for the report:", error);
  }
}

function begin(command: string): Run {
  const workspace = workspaceOf(process.cwd());
  const [startedAt, commit] = [new Date().toISOString(), headOf(workspace.disk.top)];
  return { file: keptFileOf(workspace), facts: { command, pid: process.pid, startedAt, commit } };
}

function contentOf(json: Json, graph: Graph | undefined): object {
  return {
    measuredAt: new Date().toISOString(),
    result: withHoldoutVeiled(json),
    details: graph && detailsIn(graph),
  };
}
