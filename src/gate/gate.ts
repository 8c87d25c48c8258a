// Runs every check, then asks the judge.

import { relative, resolve } from "node:path";
import { componentChecks } from "../checks/components/components.js";
import { loadGraph, type Project } from "../config/project.js";
import { CONFIG_FILE } from "../config/schema.js";
import { idNamedBy } from "../core/judge/aliases.js";
import { workspaceOf } from "../guard/base.js";
import { hashOfProject, projectEntriesOf } from "../guard/content-hash.js";
import type { AlarmDiff, GuardReport } from "../guard/report.js";
import { idTesterFor, listRivals, rivalsFor } from "../spec/aliases.js";
import { allCriteria, domainInvariants, type Graph } from "../spec/graph.js";
import { mistake } from "../support/errors.js";
import { didYouMean, quote } from "../support/text.js";
import { type JudgedFiles, watchJudged } from "./judged-files.js";
import { type Judgement, judgeGraph } from "./judgement/judgement.js";
import { runChecks, unguarded } from "./run-checks.js";
import { refuseUnknownNames, wordedIfPartial } from "./schedule/partial.js";
import type { ScheduleOptions } from "./schedule/scheduler.js";

export interface GateOptions extends ScheduleOptions {
  cwd: string;
  /** Ids of criteria, domain invariants or specs: only these must be Aligned. */
  criteria?: string[];
}

export interface GateResult {
  graph: Graph;
  judgement: Judgement;
  guard: GuardReport;
  diffs?: AlarmDiff[];
  files: JudgedFiles;
}

/** With no guard: the working tree is taken on trust. */
export async function runGate(project: Project, options: GateOptions): Promise<GateResult> {
  const { cwd, criteria } = options;
  // Read before any check runs, so that no check can change what it is judged against.
  const graph = loadGraph(project);
  const required = criteria && selectCriteria(graph, criteria);
  const { disk, prefix } = workspaceOf(project.root);
  const entries = projectEntriesOf({ disk, prefix });
  const hash = hashOfProject(entries, prefix);
  // These may be ignored, or lie outside the project.
  const read = [CONFIG_FILE, ...graph.files.values()].map((file) =>
    relative(disk.top, resolve(project.root, file)),
  );
  const judged = new Map([...entries, ...disk.entriesOf(read.filter((path) => !entries.has(path)))]);
  const own = await componentChecks(project, graph);
  refuseUnknownNames(options.only, own, project);
  const endWatch = watchJudged(disk, judged, project);
  const results = await runChecks(unguarded(project, { cwd, isId: idTesterFor(graph) }), options);
  const guard: GuardReport = { level: "none", hash, alarms: [], notes: [] };
  const judgement = wordedIfPartial(judgeGraph(graph, [...own, ...results], required));
  return { graph, judgement, guard, files: endWatch() };
}

export function selectCriteria(graph: Graph, ids: string[]): Set<string> {
  const known = [
    ...allCriteria(graph),
    ...domainInvariants(graph).map(({ id }) => ({ id, specId: undefined })),
  ];
  return new Set(
    ids.flatMap((name) => {
      const wanted = idNamedBy(graph, name);
      const selected = known.filter(({ id, specId }) => wanted === id || wanted === specId);
      if (selected.length > 0) return selected.map(({ id }) => id);
      const rivals = rivalsFor(graph, name);
      if (rivals.length > 0)
        throw mistake(
          `--criteria ${quote(name)} is an id that repeats.`,
          `Give one of these: ${listRivals(rivals)}.`,
        );
      const hint = didYouMean(
        wanted,
        known.map(({ id }) => id),
      );
      throw mistake(
        `--criteria ${quote(wanted)} matches no criterion.`,
        `${hint}\`lackmus list\` shows the ids.`,
      );
    }),
  );
}
