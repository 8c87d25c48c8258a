// Measures components by how their `dependsOn` compares with the code, and says what to do next.

import { type Graph, nodesOf } from "../../spec/graph.js";
import type { NodeOf } from "../../spec/nodes.js";
import { count, oneLine, quote } from "../../support/text.js";
import { isDiverged, matchesCode } from "../policy/components.js";
import type { CheckFacts } from "../results/check.js";
import type { CodeComparison, ComparedComponent } from "../results/components.js";
import { type Measure, measurePassed, type RunFault } from "./convergence.js";

export interface MeasuredComponent extends Measure {
  id: string;
  title: string;
}

/** The graph's components that were compared, then the packages that it lacks. */
export function measureComponents(
  graph: Graph,
  { observed }: CheckFacts,
  runFault: RunFault,
): MeasuredComponent[] {
  if (observed.kind !== "components") return [];
  const { components, orphans } = observed.comparison;
  const byId = new Map(components.map((compared) => [compared.id, compared]));
  const measured = nodesOf(graph, "component").flatMap((node): MeasuredComponent[] => {
    const compared = byId.get(node.id);
    return compared ? [{ id: node.id, title: node.name, ...measure(compared, node, graph, runFault) }] : [];
  });
  const ids = new Set(graph.nodes.map(({ id }) => id));
  for (const { name, file } of orphans) {
    const id = oneLine(ids.has(oneLine(name)) ? `./${file}` : name);
    ids.add(id);
    const field = name === file || id !== name ? `"path": ${quote(file)}` : `"name": ${quote(name)}`;
    measured.push({
      id,
      title: file,
      convergence: "Orphaned",
      cause: "not-in-graph",
      reason: `No component names the package in ${file}.`,
      next: `Add a node with "kind": "component" and ${field}, or remove the package.`,
    });
  }
  return measured;
}

export function summaryOf({ components, orphans }: CodeComparison): string {
  const diverged = components.filter(isDiverged).length;
  const matching = components.filter(matchesCode).length;
  const pending = components.length - matching - diverged;
  return [
    `${matching} of ${count(components.length, "component")} as in the code`,
    diverged > 0 && `${diverged} Diverged`,
    pending > 0 && `${pending} Pending`,
    orphans.length > 0 && `${count(orphans.length, "package")} Orphaned`,
  ]
    .filter(Boolean)
    .join(", ");
}

function measure(
  compared: ComparedComponent,
  node: NodeOf<"component">,
  graph: Graph,
  runFault: RunFault,
): Measure {
  if (matchesCode(compared)) return measurePassed(runFault);
  if (isDiverged(compared)) return diverged(compared, graph.files.get(node));
  const conceptual = 'A component that is no package takes "path": false.';
  if (compared.isUnresolved) {
    const reason = "It could not be compared with the code.";
    return {
      convergence: "Pending",
      cause: "unresolved",
      reason,
      next: "Apply the fix for the problem above.",
    };
  }
  if (compared.package) {
    const parts = compared.missing.map(({ component }) => component).join(", ");
    const reason = `It is the project's only package, so no manifest shows that it depends on ${parts}.`;
    return { convergence: "Pending", cause: "no-code", reason, next: conceptual };
  }
  const [reason, field] = node.path
    ? [`There is no package.json or .NET project at ${quote(node.path)}.`, 'correct "path"']
    : [`No package is named ${quote(node.name)}.`, 'give its folder as "path"'];
  return {
    convergence: "Pending",
    cause: "no-code",
    reason,
    next: `Write the package, or ${field}. ${conceptual}`,
  };
}

function diverged(
  { package: code, missing, extra, fileAtBase }: ComparedComponent,
  nodeFile?: string,
): Measure {
  if (fileAtBase !== undefined) {
    const now = code ? `only the top or a test project: ${code.file}` : "no package";
    return {
      convergence: "Diverged",
      cause: "code-gone",
      reason: `At the base it named ${fileAtBase}, and now it names ${now}.`,
      next: "Restore the package and its name, or have a code owner approve its loss.",
    };
  }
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
  return {
    convergence: "Diverged",
    cause: "dependencies-differ",
    reason: edges.join("\n"),
    next: `Change the code's dependencies, or "dependsOn" in ${nodeFile}.`,
  };
}
