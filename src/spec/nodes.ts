// The eleven kinds of node. These schemas are the one source of types, validation and JSON Schema.

import { z } from "zod";
import { CONVERGENCES } from "../core/judge/convergence.js";
import { leadsOutside, under } from "../support/paths.js";
import { closedObject, formatVersion, oneOfWords } from "../support/schema.js";

export const NODE_FORMAT_VERSION = 1;
export const DEFAULT_SPEC_FOLDER = ".spot";

const KINDS = [
  "spec",
  "test",
  "risk",
  "component",
  "invariant",
  "term",
  "decision",
  "premise",
  "knowledge",
  "tool",
  "infra",
] as const;

export const RULES = ["SpecsNeedTests", "CriticalRisksNeedMitigation", "TermsNeedDefinition"] as const;

/** One of a few capitalised words. Their camelCase and kebab-case spellings mean the same. */
function word<const Word extends string>(
  words: readonly Word[],
  error = oneOfWords(words),
): z.ZodType<Word, string> {
  const spellings = new Map<string, Word>(words.map((canonical) => [canonical, canonical]));
  for (const canonical of words) {
    const camel = canonical.charAt(0).toLowerCase() + canonical.slice(1);
    spellings.set(camel, canonical).set(camel.replace(/[A-Z]/g, "-$&").toLowerCase(), canonical);
  }
  return z.enum([...spellings.keys()], { error }).transform((given) => spellings.get(given) as Word);
}

// An id becomes a file name and stands inside markers, which rules out slashes, brackets, commas and spaces.
const id = z
  .string()
  .max(160, "Use an id of at most 160 characters.")
  .regex(
    /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}._-]*$/u,
    'Use letters, digits, ".", "_" and "-", starting with a letter or digit.',
  );
const reference = z.string();
const label = z.string().regex(/\S/, "Write some text here.");
const note = z.string().nullish();
const level = word(["Low", "Medium", "High", "Critical"]);

function node<const Kind extends (typeof KINDS)[number], Fields extends z.ZodRawShape>(
  kind: Kind,
  fields: Fields,
) {
  return closedObject({
    $schema: z.string().optional(),
    version: formatVersion(NODE_FORMAT_VERSION),
    id,
    kind: z.literal(kind),
    ...fields,
    convergence: word(CONVERGENCES).nullish().describe("A note of the last run. It is never an input."),
  });
}

const criterion = closedObject({
  id: id
    .optional()
    .describe("Also the id of the criterion's test node. Only an explicit id survives reordering."),
  given: z.string(),
  when: z.string(),
  then: label,
});

const PATH_ADVICE = "Give a path inside the project, relative to its folder; or false, if it is no package.";
const codePath = z
  .union(
    [
      label.refine(
        (path) => !leadsOutside(under(path.replaceAll("\\", "/"))) && !/^([/\\]|[a-z]:)/i.test(path),
        PATH_ADVICE,
      ),
      z.literal(false),
    ],
    { error: PATH_ADVICE },
  )
  .describe(
    "The folder or manifest of its package, if the name does not tell. With false, it is never compared.",
  );

const idPrefixRule = closedObject({
  type: word(["IdPrefix"]),
  kind: z.enum(KINDS, { error: oneOfWords(KINDS) }),
  prefix: label,
});

const ruleWords = [...RULES, '{ "type": "IdPrefix", "kind": …, "prefix": … }'];
const rule = z.union([word(RULES), idPrefixRule], { error: oneOfWords(ruleWords) });
const relation = closedObject({ type: word(["IsA", "PartOf", "RelatesTo"]), target: reference });

export const nodeSchema = z.discriminatedUnion(
  "kind",
  [
    node("spec", { title: label, intent: note, criteria: z.array(criterion).default([]) }),
    node("test", { specRef: reference, name: label, derived: z.boolean().default(false) }),
    node("risk", { statement: label, likelihood: level, impact: level, mitigation: note }),
    node("component", { name: label, path: codePath.optional(), dependsOn: z.array(reference).default([]) }),
    node("invariant", {
      description: label,
      rule: rule.nullish().describe("With a rule, it constrains the graph. Without one, it needs evidence."),
    }),
    node("term", {
      name: label,
      definition: note,
      synonyms: z.array(z.string()).default([]),
      relations: z.array(relation).default([]),
    }),
    node("decision", {
      title: label,
      context: note,
      choice: label,
      consequences: note,
      supersedes: reference.nullish(),
    }),
    node("premise", { statement: label, rationale: note }),
    node("knowledge", {
      title: label,
      source: label,
      mediaType: note,
      takeaways: z.array(z.string()).default([]),
    }),
    node("tool", { name: label, purpose: note, endpoint: note }),
    node("infra", { resource: label, provider: label, config: z.record(z.string(), z.string()).default({}) }),
  ],
  { error: oneOfWords(KINDS, "kind") },
);

type StoredNode = z.output<typeof nodeSchema>;
type StoredSpec = Extract<StoredNode, { kind: "spec" }>;

/** Only what is read from a document has a `line`, and criteria with a free `text`. */
interface Spec extends Omit<StoredSpec, "criteria"> {
  line?: number;
  criteria: (StoredSpec["criteria"][number] & { text?: string; line?: number })[];
}

export type GraphNode = Exclude<StoredNode, StoredSpec> | Spec;
export type NodeKind = GraphNode["kind"];
export type NodeOf<Kind extends NodeKind> = Extract<GraphNode, { kind: Kind }>;

/** The one field that tells a person what a node is. */
export function titleOf(node: GraphNode): string {
  if ("title" in node) return node.title;
  if ("name" in node) return node.name;
  if ("statement" in node) return node.statement;
  return node.kind === "infra" ? node.resource : node.description;
}
