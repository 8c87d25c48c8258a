// The criteria that twins name, and those that they do not, from a gate's nodes or else from the project.

import type { Report } from "../schema.js";
import { isCriterion, type PageNode } from "./nodes.js";

export interface PageCriterion {
  id: string;
  title?: string;
  /** A twin's own report has no nodes. */
  entry?: PageNode;
}

export interface Criteria {
  named(name: string): PageCriterion;
  /** No twin of the run names them. */
  withoutTwin: PageCriterion[];
}

export function criteriaOf({ criteria = [], twins, checks }: Report, entries: PageNode[]): Criteria {
  const all: (PageCriterion & { names: string[] })[] = [
    ...criteria,
    ...entries
      .filter(isCriterion)
      .map((entry) => ({ id: entry.id, title: entry.title, entry, names: [entry.id] })),
  ];
  const byName = new Map(
    all.flatMap((criterion) => criterion.names.map((name) => [name, criterion] as const)),
  );
  // A twin may write an id with its document's name in front.
  const named = (name: string): PageCriterion =>
    byName.get(name) ?? byName.get(name.slice(name.lastIndexOf(".") + 1)) ?? { id: name };
  const claimed = new Set(
    [...twins, ...checks.flatMap((check) => check.twins)]
      .flatMap(({ evidence, reach }) => [
        ...evidence.flatMap(({ claims }) => claims),
        ...reach.unreachedCriteria,
      ])
      .map(named),
  );
  const hasTwin = ({ entry }: PageCriterion): boolean =>
    entry?.evidence.some(({ source }) => source === "twin" || source === "property") === true;
  return { named, withoutTwin: all.filter((criterion) => !claimed.has(criterion) && !hasTwin(criterion)) };
}
