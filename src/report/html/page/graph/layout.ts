// Splits a graph into its connected pieces, and has dagre lay out each.

import { Graph, graphlib, layout, type Point } from "@dagrejs/dagre";
import { groupBy } from "../../../../support/lists.js";
import { kindOf, type PageLink, type PageNode } from "../nodes.js";

const SIZES = { spec: { width: 132, height: 44 }, other: { width: 144, height: 28 } };

export interface Subgraph {
  nodes: PageNode[];
  links: PageLink[];
}

export interface Piece {
  /** One spec with its criteria, and nothing else. */
  isSpec: boolean;
  width: number;
  height: number;
  boxes: { entry: PageNode; left: number; top: number; width: number; height: number }[];
  edges: (PageLink & { points: Point[] })[];
}

/** A criterion is never drawn without its spec. */
export function subgraphOf(found: PageNode[]): Subgraph {
  const nodes = [...new Set(found.flatMap((entry) => (entry.spec ? [entry.spec, entry] : [entry])))];
  const keys = new Set(nodes.map(({ key }) => key));
  const links = nodes.flatMap(({ key, links }) =>
    links.filter(({ from, to }) => from === key && to !== key && keys.has(to)),
  );
  return { nodes, links };
}

/** Nodes without an edge are grouped by their kind. */
export function piecesOf({ nodes, links }: Subgraph): { pieces: Piece[]; loose: Map<string, PageNode[]> } {
  const whole = new Graph();
  // By number, since dagre keeps its nodes in plain objects, and an id may be "constructor".
  const numbers = new Map(nodes.map(({ key }, index) => [key, `n${index}`]));
  const numberOf = (key: string): string => numbers.get(key) as string;
  for (const { from, to } of links) whole.setEdge(numberOf(from), numberOf(to));
  const pieces = graphlib.alg.components(whole).map((members) => {
    const isMember = (key: string): boolean => members.includes(numberOf(key));
    return laidOut(
      { nodes: nodes.filter(({ key }) => isMember(key)), links: links.filter(({ from }) => isMember(from)) },
      numberOf,
    );
  });
  return {
    pieces: pieces.sort((a, b) => Number(b.isSpec) - Number(a.isSpec)),
    loose: groupBy(
      nodes.filter(({ key }) => !whole.hasNode(numberOf(key))),
      kindOf,
    ),
  };
}

function laidOut({ nodes, links }: Subgraph, numberOf: (key: string) => string): Piece {
  const isSpec = links.every(({ from, type }) => type === "criterion" && from === nodes[0]?.key);
  const gaps = isSpec ? { nodesep: 4, edgesep: 4, ranksep: 36 } : { nodesep: 14, edgesep: 14, ranksep: 52 };
  const graph = new Graph().setGraph({ rankdir: "LR", ...gaps });
  for (const { key, kind } of nodes)
    graph.setNode(numberOf(key), { ...SIZES[kind === "spec" ? "spec" : "other"] });
  for (const { from, to } of links) graph.setEdge(numberOf(from), numberOf(to), {});
  // A spec's criteria cross nothing, and are best read in their own order.
  layout(graph, { disableOptimalOrderHeuristic: isSpec });
  const { width, height } = graph.graph();
  const boxes = nodes.map((entry) => {
    const { x, y, width, height } = graph.node(numberOf(entry.key));
    return { entry, left: x - width / 2, top: y - height / 2, width, height };
  });
  const edges = links.map((link) => {
    const [from, to] = [graph.node(numberOf(link.from)), graph.node(numberOf(link.to))];
    const side = Math.sign(to.x - from.x) / 2;
    // From the middle of one side to that of the other, through the points that keep it clear of other boxes.
    const between = graph.edge(numberOf(link.from), numberOf(link.to)).points.slice(1, -1);
    const isNeighbour = between.length <= 1;
    return {
      ...link,
      points: [
        { x: from.x + side * from.width, y: from.y },
        ...(isNeighbour ? [] : between),
        { x: to.x - side * to.width, y: to.y },
      ],
    };
  });
  return { isSpec, width, height, boxes, edges };
}
