// Keeps the verdict of the command that this process runs, for `lackmus report`. Nothing here can fail that command.

import { join } from "node:path";
import type { Gated } from "../../gate/gate.js";
import { workspaceOf } from "../../guard/base.js";
import { headOf } from "../../guard/trees/git.js";
import type { Graph } from "../../spec/graph.js";
import type { Problem } from "../../support/errors.js";
import { itemsIn } from "../../support/files.js";
import { detailsIn } from "./details.js";
import { isReportFile } from "./report-file.js";
import { keptFileOf, writeKept } from "./shelf.js";
import { withHoldoutVeiled } from "./veil.js";

/** What the command prints with --json. */
type Json = Record<string, unknown>;

interface Run {
  root: string;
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
  keep(current.facts.command, (run) => contentOf(run, json, graph));
}

export function keepEnd(command: string, { json, judged }: { json: Json; judged?: { gated: Gated } }): void {
  keep(command, (run) => ({ ...contentOf(run, json, judged?.gated.graph ?? run.graph), hasEnded: true }));
}

/** With --reveal, a message may name a file of the holdout, or quote it. */
export function keepFailure(command: string, problems: Problem[], reveals: boolean): void {
  const veiled = {
    message: "It ended with an error, which is not kept after --reveal.",
    fix: "Read it in the terminal.",
  };
  keepEnd(command, { json: { verdict: "unknown", problems: reveals ? [veiled] : problems } });
}

function keep(command: string, content: (run: Run) => object): void {
  // What a loop's agent runs for itself must not take the loop's place.
  if (process.env.LACKMUS_ATTEMPT !== undefined) return;
  try {
    current ??= begin(command);
    if (current.file) writeKept(current.file, { ...current.facts, ...content(current) });
  } catch (error) {
    if (process.env.LACKMUS_DEBUG) console.error("The verdict was not kept for the report:", error);
  }
}

function begin(command: string): Run {
  const workspace = workspaceOf(process.cwd());
  const [startedAt, commit] = [new Date().toISOString(), headOf(workspace.disk.top)];
  const root = workspace.disk.pathOf(workspace.prefix);
  // A check may call Lackmus too, and its green must not stand for the run that it is a part of.
  const file = process.env.LACKMUS_JUDGING === root ? undefined : keptFileOf(workspace);
  process.env.LACKMUS_JUDGING = root;
  return { root, file, facts: { command, pid: process.pid, startedAt, commit } };
}

function contentOf({ root }: Run, json: Json, graph: Graph | undefined): object {
  return {
    measuredAt: new Date().toISOString(),
    topNames: itemsIn(root)
      .map(({ name }) => name)
      .filter((name) => !(name.endsWith(".html") && isReportFile(join(root, name)))),
    result: withHoldoutVeiled(json),
    details: graph && detailsIn(graph),
  };
}
