// The graph as Markdown, for an agent to read before it writes code.

import { allCriteria, type Criterion, criteriaOf, type Graph, sentenceOf } from "../../spec/graph.js";
import { type GraphNode, type NodeKind, titleOf } from "../../spec/nodes.js";
import { validate } from "../../spec/validate.js";
import { groupBy, unique } from "../../support/lists.js";
import { count, indent, oneLine } from "../../support/text.js";
import { code, codeBlock, inline } from "../markdown.js";
import { idsNear, resolveIds } from "./neighbours.js";

export const CONTEXT_HEADING = "# Lackmus context";
const DEFAULT_DEPTH = 1;

/** In the order of reading: the words and the ground rules come before what is built on them. */
const SECTIONS: Record<NodeKind, string> = {
  term: "Terms",
  premise: "Premises",
  invariant: "Invariants",
  decision: "Decisions",
  spec: "Specs",
  test: "Further tests",
  risk: "Risks",
  component: "Components",
  infra: "Infrastructure",
  tool: "Tools",
  knowledge: "Knowledge",
};
/** A stored convergence is a note of some earlier run, and would be taken for a measurement. */
const UNLISTED = new Set(["$schema", "version", "id", "kind", "convergence", "criteria", "line"]);
const VERBATIM = new Set(["specRef", "dependsOn", "supersedes", "path", "source", "endpoint"]);

export interface Context {
  /** Of the nodes that it shows. */
  ids: string[];
  /** Paragraphs that each end with a whole node, to be joined by an empty line. */
  parts: string[];
}

export function contextOf(graph: Graph, names: string[] = [], depth = DEFAULT_DEPTH): Context {
  const asked = unique(resolveIds(graph, names));
  const near = asked.length > 0 ? idsNear(graph, asked, depth) : undefined;
  const isWanted = ({ id }: { id: string }): boolean => near?.has(id) ?? true;
  const criteriaIn = (node: GraphNode): Criterion[] =>
    node.kind === "spec" ? criteriaOf(node).filter((criterion) => isWanted(node) || isWanted(criterion)) : [];
  const criteria = new Set(allCriteria(graph).map(({ id }) => id));
  const nodes = graph.nodes.filter(
    (node) =>
      (isWanted(node) || criteriaIn(node).length > 0) &&
      // Such a node only repeats its criterion.
      !(node.kind === "test" && node.derived && criteria.has(node.id)),
  );
  const byKind = groupBy(nodes, ({ kind }) => kind);
  const sections = Object.entries(SECTIONS).flatMap(([kind, title]) =>
    (byKind.get(kind as NodeKind) ?? []).map(
      (node, index) =>
        (index === 0 ? `## ${title}\n\n` : "") + renderNode(node, graph.files.get(node), criteriaIn(node)),
    ),
  );
  return {
    ids: nodes.map(({ id }) => id),
    parts: [opening(nodes.length, asked, depth), ...errorNotice(graph), ...sections],
  };
}

/** A document that yields no criterion would else be missing without a word. */
function errorNotice(graph: Graph): string[] {
  const errors = validate(graph).filter(({ severity }) => severity === "error").length;
  if (errors === 0) return [];
  return [
    `The graph has ${count(errors, "error")}, so requirements may be missing here. See \`lackmus validate\`.`,
  ];
}

function opening(nodes: number, asked: string[], depth: number): string {
  const scope =
    asked.length === 0
      ? "This is the whole spec graph"
      : `This is the part of the spec graph within ${count(depth, "link")} of ${asked.map(code).join(", ")}`;
  return [
    CONTEXT_HEADING,
    "",
    `${scope}: ${count(nodes, "node")}.`,
    "It says what is required, and not what is done: `lackmus gate` measures that.",
    "A test covers a criterion, or an invariant without a rule, when its name holds `[spot: ID]`.",
  ].join("\n");
}

function renderNode(node: GraphNode, file: string | undefined, criteria: Criterion[]): string {
  const title = titleOf(node);
  const isInHeading = (field: string, value: unknown): boolean =>
    ["title", "name", "statement", "description", "resource"].includes(field) &&
    value === title &&
    !isLong(title);
  const line = "line" in node ? `:${node.line}` : "";
  const fields = Object.entries(node)
    .filter(([field, value]) => !UNLISTED.has(field) && !isInHeading(field, value))
    .flatMap(([field, value]) => renderField(field, value));
  const items = [
    ...fields,
    ...(file === undefined ? [] : [`- File: ${code(file + line)}`]),
    ...(criteria.length > 0 ? [`- Criteria:\n${indent(criteria.map(renderCriterion).join("\n"), 2)}`] : []),
  ];
  return `### ${code(node.id)}${isLong(title) ? "" : `: ${inline(title)}`}\n\n${items.join("\n")}`;
}

function renderCriterion(criterion: Criterion): string {
  const { id, text, given, when, then } = criterion;
  if (text !== undefined) return item(`${code(id)}:`, text);
  if (![given, when, then].some(isLong)) return item(`${code(id)}:`, sentenceOf(criterion));
  const clauses = Object.entries({ given, when, then }).filter(([, clause]) => oneLine(clause) !== "");
  return item(`${code(id)}:`, clauses.map((clause) => clause.join(" ")).join("\n"));
}

function renderField(field: string, value: unknown): string[] {
  if (value == null || value === "") return [];
  const label = `${field.charAt(0).toUpperCase()}${field.slice(1).replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)}:`;
  if (typeof value !== "object")
    return [VERBATIM.has(field) ? `- ${label} ${code(String(value))}` : item(label, String(value))];
  const items = Array.isArray(value)
    ? value.map((each) => {
        if (typeof each !== "string") return `- ${each.type} ${code(each.target)}`;
        return VERBATIM.has(field) ? `- ${code(each)}` : item("", each);
      })
    : Object.entries(value).map(([key, each]) => item(`${code(key)}:`, String(each)));
  return items.length === 0 ? [] : [`- ${label}\n${indent(items.join("\n"), 2)}`];
}

/** A text of several lines keeps them, since it may hold a table or a piece of code. */
function item(label: string, text: string): string {
  if (!isLong(text)) return ["-", label, inline(text)].filter(Boolean).join(" ");
  const block = codeBlock(text)
    .replaceAll("\n", "\n  ")
    .replace(/\n {2}(?=\n)/g, "\n");
  return label === "" ? `- ${block}` : `- ${label}\n  ${block}`;
}

function isLong(text: string): boolean {
  return /[\r\n]/.test(text.trim());
}
