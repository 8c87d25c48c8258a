// The commands that read or write the graph and run nothing.

import { loadGraph, openProject } from "../config/project.js";
import { listJson, validationJson } from "../report/graph-json.js";
import { renderChanges, renderFindings, renderGraph } from "../report/graph-text.js";
import { changesJson } from "../report/json.js";
import { deriveTests } from "../spec/derive.js";
import { applyChangesInTurn } from "../spec/node-files.js";
import { count } from "../support/text.js";
import type { Outcome } from "./outcome.js";

export function listCommand(): Outcome {
  const graph = loadGraph(openProject(process.cwd()));
  return { verdict: "green", text: renderGraph(graph), json: listJson(graph) };
}

export function validateCommand(): Outcome {
  const graph = loadGraph(openProject(process.cwd()));
  const { verdict, findings } = validationJson(graph);
  const errors = findings.filter(({ severity }) => severity === "error").length;
  const summary = `${count(graph.nodes.length, "node")}: ${count(errors, "error")}, ${count(findings.length - errors, "warning")}`;
  return {
    verdict,
    text: [renderFindings(findings), summary].filter(Boolean).join("\n"),
    json: { verdict, findings },
  };
}

export async function deriveTestsCommand({ write = false }: { write?: boolean }): Promise<Outcome> {
  const project = openProject(process.cwd());
  const changes = deriveTests(loadGraph(project));
  if (write) await applyChangesInTurn(project.root, changes);
  return { verdict: "green", text: renderChanges(changes, write), json: changesJson(changes, write) };
}
