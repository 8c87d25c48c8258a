// Reads a report: from the project's last verdict, or from saved --json output.

import { basename } from "node:path";
import { loadGraph, openProject } from "../../config/project.js";
import type { Workspace } from "../../guard/base.js";
import { spellingsIn } from "../../spec/aliases.js";
import { allCriteria, domainInvariants, sentenceOf } from "../../spec/graph.js";
import { titleOf } from "../../spec/nodes.js";
import { isLackmusError, LackmusError } from "../../support/errors.js";
import { exists } from "../../support/files.js";
import { type JsonFile, readJsonFile } from "../../support/json.js";
import { isAlive } from "../../support/programs.js";
import { parseWith } from "../../support/schema.js";
import { withoutHoldoutDetails } from "./hide-holdout.js";
import { laterChangesOf } from "./later-changes.js";
import { type Report, replaySchema, resultSchema, verdictFileSchema } from "./schema.js";
import { verdictFileOf } from "./verdict-file.js";

const NO_RESULT = { verdict: "unknown" };

export function lastReport(workspace: Workspace): Report {
  const [file, project] = [verdictFileOf(workspace), nameOf(workspace)];
  if (!file || !exists(file)) return { ...emptyReport(workspace), state: "never-run" };
  try {
    const json = readJsonFile(file, file);
    const { result = NO_RESULT, pid, hasEnded, files, ...run } = parseWith(verdictFileSchema, json);
    const state = hasEnded ? "ended" : isAlive(pid) ? "running" : "killed";
    const found = resultIn({ ...json, value: result });
    // An attempt's green is not yet the loop's.
    const verdict = hasEnded ? found.verdict : "unknown";
    const report: Report = { ...found, ...run, project, state, verdict };
    const criteria = found.twins.length > 0 ? criteriaIn(workspace) : undefined;
    return { ...report, criteria, laterChanges: laterChangesOf(report, files, workspace) };
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    const [{ message } = error] = error.problems;
    const fix = "Run `lackmus gate` again, which replaces it. If a later Lackmus wrote it, upgrade.";
    throw new LackmusError({ file, message: `The last verdict cannot be used. ${message}`, fix });
  }
}

export function savedReport(workspace: Workspace, path: string, file: string): Report {
  const json = readJsonFile(path, file);
  const found = withoutHoldoutDetails(resultIn(json));
  const { attempts, twins, replay, guard, problems } = found;
  const command = attempts ? "loop" : replay ? "replay" : twins.length > 0 ? "twin" : "gate";
  // Other commands print a verdict too, and a green `validate` must not pass for a green gate.
  if (command === "gate" && !guard && problems.length === 0)
    throw new LackmusError({
      file,
      message: "This is not the result of a gate, a loop, a twin or a replay.",
      fix: "Give the output of `lackmus gate --json`.",
    });
  return { ...emptyReport(workspace), ...found, command, isSaved: true };
}

export function emptyReport(workspace: Workspace): Report {
  const result = resultSchema.parse(NO_RESULT);
  return { ...result, project: nameOf(workspace), command: "gate", state: "ended", details: [] };
}

function resultIn(json: JsonFile): Omit<Report, "project" | "command" | "state" | "details"> {
  const result = parseWith(resultSchema, json);
  return "routes" in Object(json.value) ? { ...result, replay: parseWith(replaySchema, json) } : result;
}

/** A twin runs without the graph, so a graph that cannot be read costs its page only the criteria's text. */
function criteriaIn({ disk, prefix }: Workspace): Report["criteria"] {
  try {
    const graph = loadGraph(openProject(disk.pathOf(prefix)));
    const namesOf = spellingsIn(graph);
    return [
      ...allCriteria(graph).map((criterion) => ({ id: criterion.id, title: sentenceOf(criterion) })),
      ...domainInvariants(graph).map((invariant) => ({ id: invariant.id, title: titleOf(invariant) })),
    ].map((criterion) => ({ ...criterion, names: namesOf(criterion.id) }));
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    return undefined;
  }
}

function nameOf({ disk, prefix }: Workspace): string {
  return basename(disk.pathOf(prefix));
}
