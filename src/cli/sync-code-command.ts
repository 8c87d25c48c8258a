// `lackmus sync-code`: the components against the code. It runs no check.

import { checkComponents } from "../checks/components/check.js";
import { loadGraph, openProject } from "../config/project.js";
import { observedAs } from "../core/results/check.js";
import { judgeCode } from "../gate/judgement/judgement.js";
import { renderChanges, renderFindings } from "../report/graph-text.js";
import { changesJson } from "../report/json.js";
import { badge } from "../report/style.js";
import { renderNodes } from "../report/verdict-text.js";
import { noteComponents } from "../spec/derive.js";
import { applyChangesInTurn } from "../spec/node-files.js";
import { describeProblem } from "../support/errors.js";
import { printable } from "../support/text.js";
import type { CommandResult } from "./result.js";

export async function syncCodeCommand({ write = false }: { write?: boolean }): Promise<CommandResult> {
  const project = openProject(process.cwd());
  const graph = loadGraph(project);
  const { result } = await checkComponents(project, graph);
  const { checks: _, ...judgement } = judgeCode(graph, result);
  const { problems = [] } = result;
  const comparison = observedAs("components", result)?.comparison;
  const isWhole = problems.length === 0;
  const measured = new Map(judgement.nodes.map(({ id, convergence }) => [id, convergence]));
  const changes = isWhole ? noteComponents(graph, measured) : [];
  if (write) await applyChangesInTurn(project.root, changes);
  const written = isWhole
    ? renderChanges(changes, write, "component")
    : "Not everything could be compared, so nothing was written.";
  const sections = [
    printable(problems.map(describeProblem).join("\n")),
    renderFindings(judgement.findings),
    renderNodes("Components", judgement.nodes),
    `${badge(judgement.verdict)}: ${judgement.summary}`,
    written,
  ];
  return {
    verdict: judgement.verdict,
    text: sections.filter(Boolean).join("\n\n"),
    json: { ...judgement, comparison, problems, ...changesJson(changes, write && isWhole) },
  };
}
