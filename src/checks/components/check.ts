// The check that compares the components with the code.

import type { Project } from "../../config/project.js";
import type { CheckResult } from "../../core/results/check.js";
import { type Graph, nodesOf } from "../../spec/graph.js";
import { describeProblem } from "../../support/errors.js";
import { compareComponents } from "./comparison.js";
import { type Inventory, inventoryOf } from "./inventory.js";
import { MANIFEST } from "./npm/workspaces.js";
import type { Package } from "./package.js";
import { filesAtBase, filesOnDisk, type UnderGuard } from "./sources.js";
import { summaryOf } from "./summary.js";

export async function checkComponents(
  { root, config }: Project,
  graph: Graph,
  underGuard?: UnderGuard,
): Promise<{ result: CheckResult; namesCode: boolean }> {
  const began = performance.now();
  const components = nodesOf(graph, "component").filter(({ path }) => path !== false);
  const inventory = await inventoryOf(filesOnDisk(root, underGuard), components);
  const { comparison, problems } = compareComponents(graph, inventory);

  // Else renaming or removing its package would turn a Diverged component into a harmless one.
  const withoutOwnCode = [...inventory.named].filter(([, [code]]) => !code || exemptionOf(code));
  const atBase =
    underGuard && withoutOwnCode.length > 0
      ? await inventoryOf(filesAtBase(underGuard.guard.base), components)
      : undefined;
  const lost = new Map(
    withoutOwnCode.map(([component, [now]]) => {
      const [before] = atBase?.named.get(component) ?? [];
      const isKept = now && before && exemptionOf(now) === exemptionOf(before);
      const isLost =
        before && !isKept && !underGuard?.approvals.ask({ kind: "component", name: component.id });
      return [component.id, isLost ? before.file : undefined];
    }),
  );
  for (const compared of comparison.components) compared.fileAtBase = lost.get(compared.id);

  const result: CheckResult = {
    name: Object.hasOwn(config.checks, "components") ? "sync-code" : "components",
    kind: "components",
    observed: { kind: "components", comparison, readAll: problems.length === 0 },
    summary: summaryOf(comparison),
    evidence: [],
    // Projects that share a file share its problems.
    problems: [...new Map(problems.map((problem) => [describeProblem(problem), problem])).values()],
    durationMs: Math.round(performance.now() - began),
  };
  return { result, namesCode: namesCode(inventory) || (atBase !== undefined && namesCode(atBase)) };
}

/** The top package is known by its file, since it loses its exemption once all other packages are deleted. */
function exemptionOf({ file, exemption }: Package): "top" | "tests" | undefined {
  if (file === MANIFEST) return "top";
  return exemption === "tests" ? exemption : undefined;
}

/** A product and the top of its workspace often share a name by chance, so that alone names no code. */
function namesCode({ named }: Inventory): boolean {
  return [...named].some(
    ([{ path }, code]) => path !== undefined || code.some(({ exemption }) => exemption !== "top"),
  );
}
