// Picks the part of the graph that lies around some ids.

import { allCriteria, criteriaOf, type Graph, nodesOf } from "../../spec/graph.js";
import type { GraphNode } from "../../spec/nodes.js";
import { referencesOf } from "../../spec/validate.js";
import { mistake } from "../../support/errors.js";
import { addTo } from "../../support/lists.js";
import { didYouMean, quote, quoteAll, shorten } from "../../support/text.js";

/** An id in a text is a link only if it could not be an ordinary word. */
const ID_LIKE = /[\p{L}\p{N}_]+(?:[._-]+[\p{L}\p{M}\p{N}]+)+|\p{L}+\p{N}+/gu;
const MIN_TERM_CHARS = 3;
const NO_PROSE = new Set(["id", "kind", "criteria", "convergence", "$schema"]);

/** The ids of nodes and criteria that the given names stand for. */
export function resolveIds(graph: Graph, names: string[]): string[] {
  const known = new Set([...graph.nodes, ...allCriteria(graph)].map(({ id }) => id));
  return names.map((name) => {
    const [id, ...others] = known.has(name) ? [name] : (graph.aliases?.get(name) ?? []);
    if (id !== undefined && others.length === 0) return id;
    const shown = quote(shorten(name, 200));
    if (id !== undefined)
      throw mistake(
        `${shown} is declared in several files.`,
        `Give one of ${quoteAll([id, ...others.slice(0, 9)])}.`,
      );
    throw mistake(
      `No node or criterion has the id ${shown}.`,
      `${didYouMean(name, known)}\`lackmus list\` shows the ids.`,
    );
  });
}

/** Follows links in both directions, `depth` times. A spec and its criteria count as one, unless `depth` is 0. */
export function idsAround(graph: Graph, ids: string[], depth: number): Set<string> {
  const specOf = new Map(allCriteria(graph).map(({ id, specId }) => [id, specId]));
  const ownerOf = (id: string): string => specOf.get(id) ?? id;
  if (depth === 0) return new Set(ids);
  const links = linksIn(graph, ownerOf);
  const reached = new Set(ids.map(ownerOf));
  let frontier = new Set(reached);
  for (let step = 0; step < depth && frontier.size > 0; step++) {
    const next = [...frontier].flatMap((id) => links.get(id) ?? []);
    frontier = new Set(next.filter((id) => !reached.has(id)));
    for (const id of frontier) reached.add(id);
  }
  for (const id of termsUsedBy(graph, reached)) reached.add(id);
  return reached;
}

function linksIn(graph: Graph, ownerOf: (id: string) => string): Map<string, string[]> {
  const known = new Set(graph.nodes.map(({ id }) => id));
  const links = new Map<string, string[]>();
  for (const node of graph.nodes) {
    const named = [
      ...referencesOf(node).map(({ target }) => target),
      ...(proseOf(node).match(ID_LIKE) ?? []),
    ];
    for (const target of named.map(ownerOf).filter((id) => known.has(id))) {
      addTo(links, ownerOf(node.id), target);
      addTo(links, target, ownerOf(node.id));
    }
  }
  return links;
}

/** Terms are added last, and lead nowhere: a common one would else draw in the whole graph. */
function termsUsedBy(graph: Graph, ids: Set<string>): string[] {
  const wordsOf = (text: string): string =>
    ` ${(text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join(" ")} `;
  const prose = wordsOf(
    graph.nodes
      .filter(({ id }) => ids.has(id))
      .map(proseOf)
      .join("\n"),
  );
  const isUsed = (name: string): boolean => name.length >= MIN_TERM_CHARS && prose.includes(wordsOf(name));
  return nodesOf(graph, "term")
    .filter(({ name, synonyms }) => [name, ...synonyms].some(isUsed))
    .map(({ id }) => id);
}

function proseOf(node: GraphNode): string {
  const own = Object.entries(node).flatMap(([field, value]) => (NO_PROSE.has(field) ? [] : value));
  const criteria = node.kind === "spec" ? criteriaOf(node) : [];
  return [...own, ...criteria.flatMap(({ given, when, then }) => [given, when, then])]
    .filter((value) => typeof value === "string")
    .join("\n");
}
