// Which nodes came from files of the F# tool cdd, and the names that it gives to derived tests.

import { isRecord } from "../../support/objects.js";
import type { GraphNode, NodeOf } from "../nodes.js";

const fromCdd = new WeakSet<GraphNode>();

/** In any letter case, so that a typo is explained in the terms of the format that was meant. */
export function isCddEntry(value: unknown): boolean {
  return isRecord(value) && !("kind" in value) && Object.keys(value).some((key) => /^payload$/i.test(key));
}

export function markAsFromCdd(node: GraphNode): GraphNode {
  fromCdd.add(node);
  return node;
}

export function isFromCdd(node: GraphNode): boolean {
  return fromCdd.has(node);
}

/**
 * cdd's name for a criterion's test node, where it applies: cdd would rewrite any other in its own store, and a
 * migrated node that still fits its criterion needs no update.
 */
export function cddTestName(
  spec: NodeOf<"spec">,
  { when, then }: { when: string; then: string },
  stored: GraphNode | undefined,
): string | undefined {
  const name = `${spec.title} — when ${when} then ${then}`;
  return isFromCdd(spec) || (stored?.kind === "test" && stored.name === name) ? name : undefined;
}
