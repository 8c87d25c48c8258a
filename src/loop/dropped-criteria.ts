// The criteria that are lost when changed specs are put back. A person may have written them during the attempt.

import { loadGraph, openProject, type Project } from "../config/project.js";
import { wordingsIn } from "../gate/reworded.js";
import type { Guard } from "../guard/guard.js";
import { contentIn, pathsOf } from "../guard/trees/tree.js";
import { unlessMistake } from "../support/errors.js";
import type { Attempt } from "./journal-format.js";

/**
 * Call this before changed files are put back, and what it returns afterwards. A new wording counts only if
 * `specsAreLocked`, where it cannot be the agent's. A spec that has grown and cannot be read stands for its criteria.
 */
export function watchCriteria(guard: Guard, specsAreLocked: boolean): () => string[] {
  const { disk, tree } = guard.base;
  const changed = guard.scan().alarms.filter(({ reason }) => reason === "spec" || reason === "config");
  const entries = [...disk.entriesOf(pathsOf(changed)).values()];
  // Reading a pipe might never end, and a link could lead to the holdout.
  if (entries.length === 0 || entries.some(({ kind }) => kind === "other" || kind === "link"))
    return () => [];
  const edited =
    unlessMistake(() => loadGraph(openProject(guard.project.root))) ??
    unlessMistake(() => loadGraph(guard.project));
  const grown = changed
    .filter(
      ({ path, reason }) => reason === "spec" && disk.sizeOf(path) > (contentIn(tree, path)?.length ?? 0),
    )
    .map(({ path }) => path);
  return () => {
    const restored = unlessMistake(() => loadGraph(guard.project));
    if (!edited || !restored) return grown;
    const kept = wordingsIn(restored);
    return [...wordingsIn(edited)]
      .filter(([id, wording]) => !kept.has(id) || (specsAreLocked && kept.get(id) !== wording))
      .map(([id]) => id);
  };
}

/** A person has put these back into the specs. */
export function forgetRestoredCriteria(attempts: Attempt[], project: Project): void {
  for (const attempt of attempts) {
    const graph = attempt.droppedCriteria && unlessMistake(() => loadGraph(project));
    const restored = graph && wordingsIn(graph);
    attempt.droppedCriteria &&= attempt.droppedCriteria.filter((id) => !restored?.has(id));
  }
}
