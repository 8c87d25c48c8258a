// Reads a file of cdd. Each field is checked as in a flat node, but an error names it as the file does.

import { z } from "zod";
import type { JsonFile } from "../../support/json.js";
import { oneOfWords, parseWith } from "../../support/schema.js";
import { type GraphNode, type NodeKind, nodeSchema, RULES } from "../nodes.js";
import { type CddEntry, caseOf, pascalCased, RECORDS, toFlat } from "./entries.js";
import { markAsFromCdd } from "./origin.js";

const KINDS = Object.keys(RECORDS) as NodeKind[];

let entrySchema: z.ZodType | undefined;

export function readCddNode(json: JsonFile): GraphNode {
  entrySchema ??= defineEntry();
  return markAsFromCdd(toFlat(parseWith(entrySchema, json) as CddEntry) as GraphNode);
}

/** cdd passes over unknown fields. That is safe here too, since no list may be missing under a misspelt name. */
function defineEntry(): z.ZodType {
  const nested = defineNested();
  const cases = KINDS.map((kind) => {
    const flat = shapeOf(kind);
    const fields = Object.keys(RECORDS[kind]).map((field) => [
      pascalCased(field),
      nested[field] ?? withoutDefault(flat[field] as z.ZodType),
    ]);
    return z.object({
      Case: z.literal(caseOf(kind)),
      Fields: z.object({ Item: z.object(Object.fromEntries(fields)) }),
    });
  });
  const { id, convergence } = shapeOf("spec");
  return z.object({
    Id: id,
    Payload: z.discriminatedUnion("Case", cases as [(typeof cases)[number]], {
      error: oneOfWords(KINDS.map(caseOf), "Case"),
    }),
    Convergence: convergence,
  });
}

function defineNested(): Record<string, z.ZodType> {
  const oneOf = (words: readonly string[]): z.ZodType => z.enum(words, { error: oneOfWords(words) });
  const text = shapeOf("spec").title;
  const idPrefix = z.object({
    Case: oneOf(["IdPrefix"]),
    Fields: z.object({ kind: oneOf(KINDS), prefix: text }),
  });
  return {
    criteria: z.array(z.object({ Given: z.string(), When: z.string(), Then: text })),
    relations: z.array(
      z.object({ Case: oneOf(["IsA", "PartOf", "RelatesTo"]), Fields: z.object({ Item: z.string() }) }),
    ),
    rule: z.union([oneOf(RULES), idPrefix], {
      error: oneOfWords([...RULES, '{ "Case": "IdPrefix", "Fields": { "kind": …, "prefix": … } }']),
    }),
  };
}

function shapeOf(kind: NodeKind): Record<string, z.ZodType> {
  return nodeSchema.options.find(({ shape }) => shape.kind.value === kind)?.shape ?? {};
}

function withoutDefault(schema: z.ZodType): z.core.SomeType {
  return schema instanceof z.ZodDefault ? schema.unwrap() : schema;
}
