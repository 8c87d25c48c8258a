// What a run under guard has found, and the verdict on that.

import type { Alarm } from "../core/guard/alarms.js";
import { isGreen } from "../core/policy/check.js";
import { type CheckResult, noResult } from "../core/results/check.js";
import type { Fault } from "../core/results/faults.js";
import { hashOfProject } from "../guard/content-hash.js";
import { reported } from "../guard/report.js";
import { type Entries, only } from "../guard/trees/tree.js";
import type { Graph } from "../spec/graph.js";
import { quote } from "../support/text.js";
import type { GuardContext } from "./checkout.js";
import type { GateResult } from "./gate.js";
import type { JudgedFiles } from "./judged-files.js";
import { judgeGraph, type Objections } from "./judgement/judgement.js";
import { NO_GRAPH } from "./reworded.js";
import { wordedIfPartial } from "./schedule/partial.js";

/** All that a run under guard has found, before it is judged. */
export interface GuardedRun {
  context: GuardContext;
  /** The working tree as it was judged. */
  entries: Entries;
  graph: Graph;
  required?: Set<string>;
  checks: CheckResult[];
  alarms: Alarm[];
  objections: Omit<Objections, "alarms">;
  notes: string[];
  /** A judged file changed while checks overlapped. */
  isDisturbed?: boolean;
  files?: JudgedFiles;
}

export function nothingFoundYet(context: GuardContext): GuardedRun {
  const { guard, scan } = context;
  const entries = guard.entriesIn(scan);
  return { context, entries, graph: NO_GRAPH, checks: [], alarms: scan.alarms, objections: {}, notes: [] };
}

export function verdictOn({
  context,
  entries,
  graph,
  required,
  checks,
  alarms,
  objections,
  notes,
  files = { entries, edited: [], outputs: [] },
}: GuardedRun): GateResult {
  const { guard, sandboxes } = context;
  const approval = context.approvals.report();
  const unconfined =
    sandboxes.whyNoSandbox && `No sandbox, since ${sandboxes.whyNoSandbox}. Only the content checks hold.`;
  const unwatched = checks
    .filter((check) => check.canaries === 0 && isGreen(check))
    .map(({ name }) => `No canary ran in ${quote(name)}, so neutered assertions would not show there.`);
  return {
    graph,
    files,
    judgement: wordedIfPartial(
      judgeGraph(graph, checks, required, { ...objections, alarms: alarms.length }),
      alarms.length,
    ),
    guard: {
      level: sandboxes.level,
      hash: hashOfProject(
        only(entries, (path) => !guard.isLocal(path)),
        guard.base.prefix,
      ),
      base: guard.base.id,
      alarms: alarms.map(reported),
      ...(guard.approved.length > 0 && { approved: guard.approved.map(reported) }),
      ...(approval && { approval }),
      notes: [...(unconfined ? [unconfined] : []), ...unwatched, ...notes],
    },
  };
}

/** A finding of the guard's own, which the judge weighs as it does any check. */
export function guardCheck(why: Fault, summary: string, more?: Partial<CheckResult>): CheckResult {
  return { name: "guard", kind: "guard", durationMs: 0, ...noResult(why, summary, more) };
}
