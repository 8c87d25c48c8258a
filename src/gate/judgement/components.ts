// Says why a component is not Aligned, and names the packages that have no node.

import { type Cause, type Measure, ORPHANED } from "../../core/judge/convergence.js";
import { type CheckResult, observedAs } from "../../core/results/check.js";
import type { CodeComparison, ComparedComponent } from "../../core/results/components.js";
import type { Graph } from "../../spec/graph.js";
import type { NodeOf } from "../../spec/nodes.js";
import { oneLine, quote } from "../../support/text.js";
import type { Explanation } from "./reasons.js";

const IF_NO_PACKAGE = 'A component that is no package takes "path": false.';

export function orphanedPackages(
  graph: Graph,
  checks: CheckResult[],
): (Measure & Explanation & { id: string; title: string })[] {
  const ids = new Set(graph.nodes.map(({ id }) => id));
  return comparisonsIn(checks)
    .flatMap(({ orphans }) => orphans)
    .map(({ name, file }) => {
      const id = oneLine(ids.has(oneLine(name)) ? `./${file}` : name);
      ids.add(id);
      const field = name === file || id !== name ? `"path": ${quote(file)}` : `"name": ${quote(name)}`;
      return {
        id,
        title: file,
        ...ORPHANED,
        reason: `No component names the package in ${file}.`,
        next: `Add a node with "kind": "component" and ${field}, or remove the package.`,
      };
    });
}

export function componentExplainer(
  graph: Graph,
  checks: CheckResult[],
): (cause: Cause, node: NodeOf<"component">) => Explanation {
  const byId = new Map(
    comparisonsIn(checks).flatMap(({ components }) => components.map((each) => [each.id, each])),
  );
  return (cause, node) => {
    const compared = byId.get(node.id) as ComparedComponent;
    if (cause === "code-gone") return explainLoss(compared);
    if (cause === "dependencies-differ") return explainEdges(compared, graph.files.get(node));
    if (cause === "no-code") return explainNoCode(compared, node);
    return {
      reason: "It could not be compared with the code.",
      next: "Apply the fix for the problem above.",
    };
  };
}

function comparisonsIn(checks: CheckResult[]): CodeComparison[] {
  return checks.flatMap((check) => observedAs("components", check)?.comparison ?? []);
}

function explainNoCode(compared: ComparedComponent, { name, path }: NodeOf<"component">): Explanation {
  if (compared.package) {
    const parts = compared.missing.map(({ component }) => component).join(", ");
    const reason = `It is the project's only package, so no manifest shows that it depends on ${parts}.`;
    return { reason, next: IF_NO_PACKAGE };
  }
  const [reason, field] = path
    ? [`There is no package.json or .NET project at ${quote(path)}.`, 'correct "path"']
    : [`No package is named ${quote(name)}.`, 'give its folder as "path"'];
  return { reason, next: `Write the package, or ${field}. ${IF_NO_PACKAGE}` };
}

function explainLoss({ package: code, fileAtBase }: ComparedComponent): Explanation {
  const now = code ? `only the top or a test project: ${code.file}` : "no package";
  return {
    reason: `At the base it named ${fileAtBase}, and now it names ${now}.`,
    next: "Restore the package and its name, or have a code owner approve its loss.",
  };
}

function explainEdges({ package: code, missing, extra }: ComparedComponent, nodeFile?: string): Explanation {
  const edges = [
    ...extra.map(
      (edge) =>
        `Extra: ${edge.file} depends on ${quote(edge.package)} (${edge.component ?? "no component"}), which "dependsOn" lacks.`,
    ),
    ...missing.map(
      ({ component, hasCode }) =>
        `Missing: ${code?.file} does not depend on ${component}${hasCode ? "" : ", which has no code"}.`,
    ),
  ];
  return { reason: edges.join("\n"), next: `Change the code's dependencies, or "dependsOn" in ${nodeFile}.` };
}
