// The nodes of a report, indexed once for the graph, the list and the search.

import { GRADES, type Grade, gradesOf } from "../../../gate/judgement/grades.js";
import { addTo } from "../../../support/lists.js";
import type { Detail, Report, ReportNode } from "../schema.js";
import { placeOf } from "./words.js";

/** A convergence, the most urgent first. `Passed` is Pending only because something else in the run is not green. */
export const STATUSES = ["Diverged", "Orphaned", "Pending", "Passed", "Aligned", "Unmeasured"] as const;
export type NodeStatus = (typeof STATUSES)[number];
export type PageLink = Report["links"][number];

export const GRADE_FILTERS = ["no evidence", "examples only", ...GRADES] as const;
type GradeFilter = (typeof GRADE_FILTERS)[number];

export interface PageNode extends ReportNode {
  /** Two nodes may share an id. */
  key: string;
  status: NodeStatus;
  grades: Grade[];
  spec?: PageNode;
  fields: Detail["fields"];
  links: PageLink[];
}

export interface Filter {
  search: string;
  /** None means all. */
  statuses: NodeStatus[];
  kind: string;
  grade?: GradeFilter;
}

export const NO_FILTER: Filter = { search: "", statuses: [], kind: "" };

export function pageNodesOf({ nodes, links, details, checks }: Report): PageNode[] {
  const properties = new Set(
    checks.flatMap(({ twins }) =>
      twins.flatMap(({ name, invariants }) => invariants.map((each) => `${name}: ${each}`)),
    ),
  );
  const detailOf = new Map(details.map((detail) => [detail.id, detail]));
  const linksOf = new Map<string, PageLink[]>();
  for (const link of links) for (const id of new Set([link.from, link.to])) addTo(linksOf, id, link);
  const byId = new Map<string, PageNode>();
  const entries = nodes.map((node, index) => {
    const { fields = [] } = detailOf.get(node.id) ?? {};
    const key = byId.has(node.id) ? `${node.id} ${index}` : node.id;
    const evidence = node.evidence.map((item) =>
      item.source === "twin" && properties.has(item.name) ? { ...item, source: "property" } : item,
    );
    const entry: PageNode = {
      ...node,
      evidence,
      key,
      status: statusOf(node),
      // An earlier version's verdict has none.
      grades: node.grades ?? gradesOf(node.evidence),
      fields,
      links: linksOf.get(node.id) ?? [],
    };
    byId.set(key, entry);
    return entry;
  });
  for (const { from, to, type } of links) {
    const [spec, criterion] = [byId.get(from), byId.get(to)];
    if (type === "criterion" && spec && criterion) criterion.spec = spec;
  }
  // A spec whose criteria have all passed is no more open than they are.
  for (const spec of entries.filter(({ cause }) => cause === "criteria-not-aligned"))
    if (spec.links.length > 0 && spec.links.every(({ to }) => byId.get(to)?.status === "Passed"))
      spec.status = "Passed";
  return entries;
}

function statusOf({ convergence, cause }: ReportNode): NodeStatus {
  return cause === "run-not-green" ? "Passed" : (convergence ?? "Unmeasured");
}

export function kindOf({ kind, spec, required }: PageNode): string {
  return kind === "test" && (spec || required) ? "criterion" : kind;
}

export function isCriterion(entry: PageNode): boolean {
  return entry.required || kindOf(entry) === "criterion";
}

export function hasGrade(entry: PageNode, grade: GradeFilter): boolean {
  if (!isCriterion(entry)) return false;
  if (grade === "no evidence") return entry.grades.length === 0;
  return grade === "examples only" ? entry.grades.join() === "example" : entry.grades.includes(grade);
}

/** It keeps the verdict from green, and not only because something else does. */
export function needsWork({ kind, status, required }: PageNode): boolean {
  return (
    kind !== "spec" && (status === "Diverged" || status === "Orphaned" || (required && status === "Pending"))
  );
}

export function byUrgency(entries: PageNode[]): PageNode[] {
  return STATUSES.flatMap((status) => entries.filter((entry) => entry.status === status));
}

export function matching(entries: PageNode[], { search, statuses, kind, grade }: Filter): PageNode[] {
  const words = folded(search).split(/\s+/).filter(Boolean);
  return entries.filter(
    (entry) =>
      (statuses.length === 0 || statuses.includes(entry.status)) &&
      (kind === "" || kindOf(entry) === kind) &&
      (grade === undefined || hasGrade(entry, grade)) &&
      words.every((word) => textOf(entry).includes(word)),
  );
}

const texts = new WeakMap<PageNode, string>();

function textOf(entry: PageNode): string {
  let text = texts.get(entry);
  if (text === undefined) {
    const { id, title, file, spec, evidence, fields } = entry;
    const more = [
      ...evidence.map((item) => `${item.source} ${item.name} ${placeOf(item) ?? ""}`),
      ...fields.map(([, value]) => value),
    ];
    text = folded([id, title, file, spec?.id, spec?.title, ...more].join("\n"));
    texts.set(entry, text);
  }
  return text;
}

function folded(text: string): string {
  const mayHaveAccents = /[^\n -~]/.test(text);
  return (mayHaveAccents ? text.normalize("NFD").replace(/\p{M}/gu, "") : text).toLowerCase();
}
