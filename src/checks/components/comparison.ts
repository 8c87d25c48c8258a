// Compares each component's `dependsOn` with the dependencies of its package. The core decides what a difference means.

import type { CodeComparison, ComparedComponent, Edge } from "../../core/results/components.js";
import type { Graph } from "../../spec/graph.js";
import type { Problem } from "../../support/errors.js";
import { groupBy } from "../../support/lists.js";
import { nameOf } from "../../support/paths.js";
import { quote } from "../../support/text.js";
import type { Component, Inventory } from "./inventory.js";
import { MANIFEST } from "./npm/workspaces.js";
import type { Package } from "./package.js";

export interface ComparisonResult {
  comparison: CodeComparison;
  problems: Problem[];
}

export function compareComponents(graph: Graph, inventory: Inventory): ComparisonResult {
  const { packages, named } = inventory;
  const blockers = [
    ...packages.flatMap(({ unreadable = [] }) => unreadable),
    ...ambiguitiesIn(graph, inventory),
  ];
  // A package of unknown name would make every edge to it look missing.
  if (blockers.length > 0) {
    const components = [...named.keys()].map(({ id }) => ({
      id,
      isUnresolved: true,
      missing: [],
      extra: [],
    }));
    return { comparison: { components, orphans: [] }, problems: blockers };
  }
  const owners = new Map([...named].flatMap(([{ id }, [code]]) => (code ? [[code, id] as const] : [])));
  const orphans = packages.filter((each) => !owners.has(each) && each.exemption === undefined);
  const comparer = comparerOf(graph, inventory, owners);
  const compared = [...named].map(([component, [code]]) =>
    code ? comparer(component, code) : { id: component.id, missing: [], extra: [] },
  );
  return {
    comparison: {
      components: compared,
      orphans: orphans.map(({ name, file }) => ({ name: name ?? file, file })),
    },
    problems: [...owners.keys()].flatMap(({ unresolved }) => unresolved),
  };
}

function comparerOf(
  graph: Graph,
  { packages, named }: Inventory,
  owners: Map<Package, string>,
): (component: Component, code: Package) => ComparedComponent {
  const byFile = new Map(packages.map((each) => [each.file, each]));
  const byName = new Map(npmPackagesAmong(packages).map((each) => [each.name, each]));
  const withCode = new Set(owners.values());
  // An edge to a database, or to a component that is marked as no code, is in no manifest.
  const notCode = new Set(
    graph.nodes.filter((node) => node.kind !== "component" || !named.has(node)).map(({ id }) => id),
  );
  const isSolePackage = packages.filter(({ exemption }) => exemption !== "tests").length === 1;

  return ({ id, dependsOn }, code) => {
    const declared = new Set(dependsOn.filter((target) => !notCode.has(target)));
    const found = new Set<string | undefined>();
    const extra = new Map<Package, Edge>();
    for (const { on, declaredIn, isForDevelopment } of code.dependencies) {
      const target = "file" in on ? byFile.get(on.file) : byName.get(on.name);
      if (!target || target === code) continue;
      const owner = owners.get(target);
      found.add(owner);
      if (isForDevelopment || (owner !== undefined && declared.has(owner))) continue;
      extra.set(target, { component: owner, package: target.name ?? target.file, file: declaredIn });
    }
    const isUnresolved = code.unresolved.length > 0;
    // Any of these may be what the unresolved reference means.
    const missing = isUnresolved ? [] : [...declared].filter((target) => !found.has(target));
    return {
      id,
      package: { name: code.name ?? code.file, file: code.file },
      ...(isUnresolved && { isUnresolved }),
      ...(isSolePackage && { isSolePackage }),
      missing: missing.map((component) => ({ component, hasCode: withCode.has(component) })),
      extra: [...extra.values()],
    };
  };
}

function* ambiguitiesIn(graph: Graph, { packages, named }: Inventory): Generator<Problem> {
  const filesOf = (rivals: Package[]): string => rivals.map(({ file }) => file).join(" and ");
  for (const [component, code] of named) {
    if (code.length < 2) continue;
    const message = `${quote(component.path || component.name)} fits ${filesOf(code)}.`;
    yield { file: graph.files.get(component), message, fix: 'Give the one that is meant as "path".' };
  }
  const clear = [...named].filter(([, code]) => code.length === 1);
  for (const [code, [first, second]] of groupBy(clear, ([, [only]]) => only)) {
    if (!first || !second) continue;
    const message = `${first[0].id} and ${second[0].id} both name ${code?.file}.`;
    const fix = 'Keep one component for each package, and give the other "path": false.';
    yield { file: graph.files.get(second[0]), message, fix };
  }
  const wanted = new Set(
    packages.flatMap(({ dependencies }) => dependencies.map(({ on }) => "name" in on && on.name)),
  );
  for (const [name, rivals] of groupBy(npmPackagesAmong(packages), (each) => each.name)) {
    if (name === undefined || rivals.length < 2 || !wanted.has(name)) continue;
    const message = `A dependency on ${quote(name)} fits ${filesOf(rivals)}.`;
    yield { file: rivals[1]?.file, message, fix: "Rename one of these packages." };
  }
}

/** The head of a workspace often shares its name with the main package in it, which is then the one that is meant. */
function npmPackagesAmong(packages: Package[]): Package[] {
  const all = packages.filter(({ file }) => nameOf(file) === MANIFEST);
  const isHead = ({ members, exemption }: Package): boolean => members !== undefined || exemption === "top";
  const taken = new Set(all.filter((each) => !isHead(each)).map(({ name }) => name));
  return all.filter((each) => !isHead(each) || !taken.has(each.name));
}
