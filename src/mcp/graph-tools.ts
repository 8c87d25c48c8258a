// The tools that read the graph and run nothing.

import { z } from "zod";
import { loadGraph, openProject } from "../config/project.js";
import { contextOf } from "../report/context/context.js";
import { resolveIds } from "../report/context/neighbours.js";
import { validationJson } from "../report/graph-json.js";
import { allCriteria, criteriaOf, type Graph, placesIn, sentenceOf } from "../spec/graph.js";
import { type GraphNode, nodeSchema, titleOf } from "../spec/nodes.js";
import { referencesOf } from "../spec/validate.js";
import { oneOfWords } from "../support/schema.js";
import { count, oneLine, shorten } from "../support/text.js";
import { clipped, fitting, MAX_ANSWER_CHARS, page, withClippedTexts } from "./sizes.js";
import { type Tool, type ToolAnswer, type ToolCall, tool } from "./tool.js";

const KINDS = nodeSchema.options.map(({ shape }) => shape.kind.value);
const MAX_LISTED_CRITERIA = 50;
const annotations = { readOnlyHint: true, openWorldHint: false };
const position = z.int().min(0, "Give 0 or more.");
const offset = position.optional().describe("Where to go on, as the previous answer gave it.");

const graphAt = ({ cwd }: ToolCall): Graph => loadGraph(openProject(cwd));

export const GRAPH_TOOLS: Tool[] = [
  tool(
    {
      name: "list",
      description:
        "Lists the nodes of the spec graph, with the ids of each spec's criteria. It measures nothing.",
      annotations,
    },
    {
      kind: z.enum(KINDS, { error: oneOfWords(KINDS) }).optional(),
      search: z.string().optional().describe("Only nodes that hold this text, in any letter case."),
      offset,
    },
    ({ kind, search = "", offset }, call) => {
      const graph = graphAt(call);
      const nodes = graph.nodes.filter((node) => (kind ?? node.kind) === node.kind && holds(node, search));
      return page(
        "nodes",
        nodes.map((node) => listed(node, graph)),
        offset,
      );
    },
  ),
  tool(
    {
      name: "get",
      description:
        "Gives one node with all its fields, or one criterion with its spec's id, and where it is written.",
      annotations,
    },
    { id: z.string() },
    ({ id }, call) => described(graphAt(call), id),
  ),
  tool(
    {
      name: "validate",
      description:
        "Checks the graph for dangling references, duplicate ids, cycles and broken rules. It runs no test.",
      annotations,
    },
    { offset },
    ({ offset }, call) => {
      const { verdict, findings } = validationJson(graphAt(call));
      return { verdict, ...page("findings", withClippedTexts(findings, 2000), offset) };
    },
  ),
  tool(
    {
      name: "context",
      description:
        "Gives the graph as Markdown, or the part around some ids: their criteria, the nodes linked to them and the terms that they use. Read it before you write code or tests.",
      annotations,
    },
    {
      ids: z.array(z.string()).optional().describe("Ids of nodes or criteria. Without any, the whole graph."),
      depth: position.optional().describe("How many links to follow from the ids. The default is 1."),
      offset,
    },
    ({ ids, depth, offset = 0 }, call) => {
      const lines = contextOf(graphAt(call), ids, depth).parts.flatMap(inPieces).slice(offset);
      const shown = fitting(lines);
      const next = offset + shown.length;
      return `${shown.join("")}${shown.length < lines.length ? `\n\n(There is more. Call again with "offset": ${next}, or give ids.)` : ""}`.trim();
    },
  ),
];

/** A page ends with a whole node, unless one node is larger than a page. */
function inPieces(part: string): string[] {
  const text = `${part}\n\n`;
  if (text.length < MAX_ANSWER_CHARS) return [text];
  return text.split(/(?<=\n)/).map((line) => clipped(line, MAX_ANSWER_CHARS));
}

function holds(value: unknown, search: string): boolean {
  if (typeof value === "string") return value.toLowerCase().includes(search.toLowerCase());
  return Object.entries(value ?? {}).some(([field, each]) => field !== "convergence" && holds(each, search));
}

function listed(node: GraphNode, graph: Graph): Record<string, unknown> {
  const { id, kind } = node;
  const criteria = kind === "spec" ? criteriaOf(node).map((criterion) => ({ id: criterion.id })) : undefined;
  const more = (criteria?.length ?? 0) - MAX_LISTED_CRITERIA;
  return {
    id,
    kind,
    title: shorten(oneLine(titleOf(node)), 200),
    file: graph.files.get(node),
    criteria: criteria?.slice(0, MAX_LISTED_CRITERIA),
    ...(more > 0 && { omittedCriteria: more }),
  };
}

function described(graph: Graph, name: string): ToolAnswer {
  const [id = name] = resolveIds(graph, [name]);
  const criterion = allCriteria(graph).find((each) => each.id === id);
  // A stored convergence is a note of some earlier run, and would be taken for a measurement.
  const { convergence: _, ...node } = graph.nodes.find((each) => each.id === id) ?? {};
  const referrers = graph.nodes.filter((each) => referencesOf(each).some(({ target }) => target === id));
  const answer = {
    ...placesIn(graph).get(id),
    criterion: criterion && { ...criterion, text: criterion.text ?? sentenceOf(criterion) },
    node: "id" in node ? node : undefined,
    referencedBy: fitting(
      referrers.map((each) => each.id),
      4000,
    ),
  };
  const size = JSON.stringify(answer).length;
  if (size <= 2 * MAX_ANSWER_CHARS) return answer;
  const note = `It has ${count(size, "character")}. Read its file, get one criterion, or page through "context".`;
  return { ...placesIn(graph).get(id), id, note };
}
