// Projects of several packages, and their components compared in this process.

import { checkComponents } from "../../src/checks/components/check.js";
import { loadGraph, openProject } from "../../src/config/project.js";
import { judgeCode } from "../../src/gate/judgement/judgement.js";
import { nodeFiles } from "./nodes.js";
import { convergenceOf, project } from "./project.js";

/** `{ api: ["ledger"] }`, or `{ api: { name, path, dependsOn } }`. An id is the name unless one is given. */
export function components(given) {
  const nodes = Object.entries(given).map(([id, fields]) => ({
    id,
    kind: "component",
    name: id,
    ...(Array.isArray(fields) ? { dependsOn: fields } : fields),
  }));
  return nodeFiles(...nodes);
}

/** An npm workspace. Each value is a package's dependencies. */
export function workspace(packages) {
  const manifests = Object.entries(packages).map(([name, dependencies]) => [
    `packages/${name}/package.json`,
    { name, version: "1.0.0", dependencies },
  ]);
  return { "package.json": { name: "top", workspaces: ["packages/*"] }, ...Object.fromEntries(manifests) };
}

export async function compareIn(root) {
  const opened = openProject(root);
  const graph = loadGraph(opened);
  const { result, namesCode } = await checkComponents(opened, graph);
  const judgement = judgeCode(graph, result);
  return {
    verdict: judgement.verdict,
    summary: judgement.summary,
    namesCode,
    problems: result.problems,
    convergence: convergenceOf(judgement),
    node: (id) => judgement.nodes.find((node) => node.id === id),
    ...result.observed.comparison,
  };
}

export const compared = (files) => compareIn(project({ "lackmus.json": {}, ...files }).root);
