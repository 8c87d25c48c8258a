// Picks the part of the graph that lies around some ids.

import { idNamedBy } from "../../core/judge/aliases.js";
import { listRivals, rivalsFor } from "../../spec/aliases.js";
import { allCriteria, criteriaOf, type Graph, nodesOf } from "../../spec/graph.js";
import type { GraphNode } from "../../spec/nodes.js";
import { referencesOf } from "../../spec/validate.js";
import { mistake } from "../../support/errors.js";
import { addTo } from "../../support/lists.js";
import { didYouMean, quote, shorten } from "../../support/text.js";

const ID_CHARACTERS = /[\p{L}\p{M}\p{N}._-]{1,200}/gu;
const MIN_TERM_CHARS = 3;
const NO_PROSE = new Set(["id", "kind", "criteria", "convergence", "$schema"]);

/** The ids of nodes and criteria that the given names stand for. */
export function resolveIds(graph: Graph, names: string[]): string[] {
  const known = new Set([...graph.nodes, ...allCriteria(graph)].map(({ id }) => id));
  return names.map((name) => {
    const id = idNamedBy(graph, name);
    if (known.has(id)) return id;
    const [short, rivals] = [shorten(name, 200), rivalsFor(graph, name)];
    if (rivals.length > 0)
      throw mistake(`${quote(short)} is declared in several files.`, `Give one of: ${listRivals(rivals)}.`);
    throw mistake(
      `No node or criterion has the id ${quote(short)}.`,
      `${didYouMean(short, known)}\`lackmus list\` shows the ids.`,
    );
  });
}

/** Follows links in both directions, `depth` times. A spec and its criteria count as one, unless `depth` is 0. */
export function idsNear(graph: Graph, ids: string[], depth: number): Set<string> {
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
      ...idsIn(proseOf(node)).map((name) => idNamedBy(graph, name)),
    ];
    for (const target of named.map(ownerOf).filter((id) => known.has(id))) {
      addTo(links, ownerOf(node.id), target);
      addTo(links, target, ownerOf(node.id));
    }
  }
  return links;
}

/** Only those that could not be an ordinary word. */
function idsIn(text: string): string[] {
  return (text.match(ID_CHARACTERS) ?? [])
    .map((word) => word.replace(/\.+$/, ""))
    .filter((word) => /[._-]|\d$/.test(word));
}

/** Terms are added last, and lead nowhere: a common one would else draw in the whole graph. */
function termsUsedBy(graph: Graph, ids: Set<string>): string[] {
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  const all = graph.nodes.filter(({ id }) => ids.has(id)).flatMap((node) => wordsOf(proseOf(node)));
  const [vocabulary, prose] = [new Set(all), ` ${all.join(" ")} `];
  const isUsed = (name: string): boolean => {
    const words = wordsOf(name);
    const phrase = words.join(" ");
    return (
      phrase.length >= MIN_TERM_CHARS &&
      words.every((word) => vocabulary.has(word)) &&
      prose.includes(` ${phrase} `)
    );
  };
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
