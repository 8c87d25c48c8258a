// Converts between a flat node and cdd's entry, in which the node is a case of an F# union.

import type { JsonPath } from "../../support/json.js";
import type { NodeKind } from "../nodes.js";

export type NodeFields = Record<string, unknown>;

interface Union<Content> {
  Case: string;
  Fields: Content;
}

export interface CddEntry {
  Id: string;
  Payload: Union<{ Item: NodeFields }>;
  Convergence?: unknown;
}

/** The fields of each kind in the order that cdd writes them, with what it holds where a node has nothing. */
export const RECORDS: Record<NodeKind, NodeFields> = {
  spec: { title: "", intent: "", criteria: [] },
  test: { specRef: "", name: "", derived: false },
  risk: { statement: "", likelihood: "", impact: "", mitigation: null },
  component: { name: "", dependsOn: [] },
  invariant: { description: "", rule: null },
  term: { name: "", definition: "", synonyms: [], relations: [] },
  decision: { title: "", context: "", choice: "", consequences: "", supersedes: null },
  premise: { statement: "", rationale: "" },
  knowledge: { title: "", source: "", mediaType: "", takeaways: [] },
  tool: { name: "", purpose: "", endpoint: null },
  infra: { resource: "", provider: "", config: {} },
};

export function pascalCased(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1);
}

export function caseOf(kind: string): string {
  return `${pascalCased(kind)}Node`;
}

/** By union case. Worked out once, since a store may have thousands of nodes. */
const LAYOUTS = new Map(
  Object.entries(RECORDS).map(([kind, record]) => [
    caseOf(kind),
    { kind, names: Object.keys(record).map((field) => [field, pascalCased(field)] as const) },
  ]),
);

export function toFlat({ Id, Payload, Convergence }: CddEntry): NodeFields {
  const { kind, names = [] } = LAYOUTS.get(Payload.Case) ?? {};
  const flat: NodeFields = { id: Id, kind };
  for (const [field, name] of names) {
    const value = Payload.Fields.Item[name];
    if (value !== undefined) flat[field] = flatValue(field, value);
  }
  if (Convergence !== undefined) flat.convergence = Convergence;
  return flat;
}

export function toEntry(flat: NodeFields): CddEntry {
  const kind = flat.kind as NodeKind;
  const item = Object.entries(RECORDS[kind]).map(([field, blank]) => [
    pascalCased(field),
    entryValue(field, flat[field] ?? blank),
  ]);
  return {
    Id: flat.id as string,
    Payload: { Case: caseOf(kind), Fields: { Item: Object.fromEntries(item) } },
    Convergence: flat.convergence ?? "Pending",
  };
}

function flatValue(field: string, value: unknown): unknown {
  if (field === "criteria")
    return (value as NodeFields[]).map(({ Given, When, Then }) => ({ given: Given, when: When, then: Then }));
  if (field === "relations")
    return (value as Union<NodeFields>[]).map(({ Case, Fields }) => ({ type: Case, target: Fields.Item }));
  if (field !== "rule" || typeof value === "string") return value;
  const { Case, Fields } = value as Union<NodeFields>;
  return { type: Case, kind: Fields.kind, prefix: Fields.prefix };
}

function entryValue(field: string, value: unknown): unknown {
  if (field === "criteria")
    return (value as NodeFields[]).map(({ given, when, then }) => ({ Given: given, When: when, Then: then }));
  if (field === "relations")
    return (value as NodeFields[]).map(({ type, target }) => ({ Case: type, Fields: { Item: target } }));
  if (field !== "rule" || typeof value === "string" || value === null) return value;
  const { type, kind, prefix } = value as NodeFields;
  return { Case: type, Fields: { kind, prefix } };
}

/** The path of the first value in `original` that `copy` does not hold. A null may come back as an empty text. */
export function firstLoss(original: unknown, copy: unknown, path: JsonPath = []): JsonPath | undefined {
  if (original === undefined || (original === null && copy !== undefined)) return undefined;
  if (typeof original !== "object" || typeof copy !== "object" || !original || !copy)
    return original === copy ? undefined : path;
  for (const [key, value] of Object.entries(original)) {
    const kept = Object.hasOwn(copy, key) ? (copy as NodeFields)[key] : undefined;
    const loss = firstLoss(value, kept, [...path, Array.isArray(original) ? Number(key) : key]);
    if (loss) return loss;
  }
  return undefined;
}
