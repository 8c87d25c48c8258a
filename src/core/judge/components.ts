// Measures components by how their `dependsOn` compares with the code, and says what to do next.

import { type Graph, nodesOf } from "../../spec/graph.js";
import type { NodeOf } from "../../spec/nodes.js";
import { count, oneLine, quote } from "../../support/text.js";
import type { Verdict } from "../results/evidence.js";
import { type Measure, measurePassed, type RunFault } from "./convergence.js";

interface Code {
  name: string;
  /** Its manifest, relative to the project. */
  file: string;
}

/** A dependency that the code has and the node lacks. */
export interface Edge {
  package: string;
  /** The component that names that package, if one does. */
  component?: string;
  /** The file that declares it. */
  file: string;
}

export interface ComparedComponent {
  id: string;
  package?: Code;
  /** In `dependsOn`, and not in the code. */
  missing: { component: string; hasCode: boolean }[];
  extra: Edge[];
  /** Something that it rests on could not be read or followed. */
  isUnresolved?: boolean;
  /** The project has no other package, so no manifest can show an edge. */
  isSolePackage?: boolean;
  /** Under guard: the manifest that it named at the base, if it now names none, or only the top or a test project. */
  fileAtBase?: string;
}

export interface CodeComparison {
  components: ComparedComponent[];
  /** Packages that need a node and have none. */
  orphans: Code[];
}

export interface MeasuredComponent extends Measure {
  id: string;
  title: string;
}

/** The graph's components that were compared, then the packages that it lacks. */
export function measureComponents(
  graph: Graph,
  { components, orphans }: CodeComparison,
  runFault: RunFault,
): MeasuredComponent[] {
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

/** A component that has no code yet is a plan, and no fault. */
export function verdictOnCode({ components, orphans }: CodeComparison): Verdict {
  return orphans.length > 0 || components.some(isDiverged) ? "red" : "green";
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

function isDiverged({ missing, extra, isSolePackage, fileAtBase }: ComparedComponent): boolean {
  return fileAtBase !== undefined || extra.length > 0 || (missing.length > 0 && !isSolePackage);
}

function matchesCode(compared: ComparedComponent): boolean {
  const { package: code, isUnresolved, missing } = compared;
  return code !== undefined && !isUnresolved && missing.length === 0 && !isDiverged(compared);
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
