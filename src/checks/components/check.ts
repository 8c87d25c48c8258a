// The check that compares the components with the code.

import type { Project } from "../../config/project.js";
import { type Graph, nodesOf } from "../../spec/graph.js";
import { describeProblem } from "../../support/errors.js";
import { summaryOf, verdictOnCode } from "../../verdict/components.js";
import { type CheckResult, worstOf } from "../../verdict/evidence.js";
import { compare } from "./comparison.js";
import { type Inventory, inventoryOf } from "./inventory.js";
import { sourcesAtBase, sourcesOnDisk, type UnderGuard } from "./sources.js";

export async function checkComponents(
  { root, config }: Project,
  graph: Graph,
  underGuard?: UnderGuard,
): Promise<{ result: CheckResult; namesCode: boolean }> {
  const began = performance.now();
  const components = nodesOf(graph, "component").filter(({ path }) => path !== false);
  const inventory = await inventoryOf(sourcesOnDisk(root, underGuard), components);
  const { comparison, problems } = compare(graph, inventory);

  // Else renaming or removing its package would turn a Diverged component into a harmless Pending one.
  const withoutCode = components.filter((component) => inventory.named.get(component)?.length === 0);
  const atBase =
    underGuard && withoutCode.length > 0
      ? await inventoryOf(sourcesAtBase(underGuard.guard.base), components)
      : undefined;
  const lost = new Map(
    withoutCode.map((component) => [component.id, atBase?.named.get(component)?.[0]?.file]),
  );
  for (const compared of comparison.components) compared.fileAtBase = lost.get(compared.id);

  const result: CheckResult = {
    name: Object.hasOwn(config.checks, "components") ? "sync-code" : "components",
    kind: "components",
    verdict: worstOf([verdictOnCode(comparison), problems.length > 0 ? "unknown" : "green"]),
    summary: summaryOf(comparison),
    evidence: [],
    comparison,
    // Projects that share a file share its problems.
    problems: [...new Map(problems.map((problem) => [describeProblem(problem), problem])).values()],
    durationMs: Math.round(performance.now() - began),
  };
  return { result, namesCode: namesCode(inventory) || (atBase !== undefined && namesCode(atBase)) };
}

/** A product and the top of its workspace often share a name by chance, so that alone names no code. */
function namesCode({ named }: Inventory): boolean {
  return [...named].some(
    ([{ path }, code]) => path !== undefined || code.some(({ exemption }) => exemption !== "top"),
  );
}
