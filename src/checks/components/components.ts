// Adds the components check to a gate. A graph without components loads no reader.

import type { Project } from "../../config/project.js";
import type { CheckResult } from "../../core/results/check.js";
import { type Graph, nodesOf } from "../../spec/graph.js";
import type { UnderGuard } from "./sources.js";

/** One check if the components name code, and else none. */
export async function componentChecks(
  project: Project,
  graph: Graph,
  underGuard?: UnderGuard,
): Promise<CheckResult[]> {
  if (nodesOf(graph, "component").every(({ path }) => path === false)) return [];
  const { checkComponents } = await import("./check.js");
  const { result, namesCode } = await checkComponents(project, graph, underGuard);
  return namesCode ? [result] : [];
}
