import { loadGraph, openProject } from "../config/project.js";
import { listJson, validationJson } from "../report/graph-json.js";
import { renderChanges, renderFindings, renderGraph } from "../report/graph-text.js";
import { changesJson } from "../report/json.js";
import { applyMigration, planMigration } from "../spec/cdd/migrate.js";
import { deriveTests } from "../spec/derive.js";
import { applyChangesInTurn } from "../spec/node-files.js";
import { count, printable } from "../support/text.js";
import type { CommandResult } from "./result.js";

export function listCommand(): CommandResult {
  const graph = loadGraph(openProject(process.cwd()));
  return { verdict: "green", text: renderGraph(graph), json: listJson(graph) };
}

export function validateCommand(): CommandResult {
  const graph = loadGraph(openProject(process.cwd()));
  const { verdict, findings } = validationJson(graph);
  const errors = findings.filter(({ severity }) => severity === "error").length;
  const summary = `${count(errors, "error")}, ${count(findings.length - errors, "warning")}`;
  const text = [renderFindings(findings), `${count(graph.nodes.length, "node")}: ${summary}`]
    .filter(Boolean)
    .join("\n");
  return { verdict, text, summary, json: { verdict, findings } };
}

export async function deriveTestsCommand({ write = false }: { write?: boolean }): Promise<CommandResult> {
  const project = openProject(process.cwd());
  const changes = deriveTests(loadGraph(project));
  if (write) await applyChangesInTurn(project.root, changes);
  return { verdict: "green", text: renderChanges(changes, write), json: changesJson(changes, write) };
}

export async function migrateCommand({ write = false }: { write?: boolean }): Promise<CommandResult> {
  const project = openProject(process.cwd());
  const conversions = planMigration(project.root, loadGraph(project));
  if (write) await applyMigration(project.root, conversions);
  const lines = [
    ...conversions.map(({ file }) => `${write ? "converted" : "would convert"} ${printable(file)}`),
    write
      ? `${count(conversions.length, "node")} converted.`
      : "Nothing was written. Add --write to make these changes; cdd cannot read the files after that.",
  ];
  return {
    verdict: "green",
    text: conversions.length > 0 ? lines.join("\n") : "No node is in the format of cdd.",
    json: { written: write, changes: conversions.map(({ id, file }) => ({ action: "convert", id, file })) },
  };
}
