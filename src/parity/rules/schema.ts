// The shape of a rules file: the one source of its types, validation and JSON Schema.

import { z } from "zod";
import { closedObject, formatVersion, oneOfWords } from "../../support/schema.js";

const RULES_FORMAT_VERSION = 1;

const MASK_KINDS = ["id", "timestamp", "unordered", "ignored", "signature"] as const;
const MOMENTS = ["clock", "any"] as const;
const SCHEMES = [
  "github",
  "github-sha1",
  "stripe",
  "standard-webhooks",
  "shopify",
  "hex",
  "timestamped",
] as const;

const name = z.string().regex(/\S/, "Give a name.");
const route = z
  .string()
  .optional()
  .describe(
    'Such as "GET /orders/:id", "GET /orders?page" or "POST /graphql CreateOrder". Without one, the rule holds on every route.',
  );
const path = z
  .string()
  .describe("RFC 9535 JSONPath over { status, headers, body, stream, events, calls, rows }.");
const reason = z.string().regex(/\S/, "Say why.");
const pinned = (side: string): z.ZodUnknown =>
  z.unknown().refine((value) => value !== undefined, `Give the ${side} value, or { "$absent": true }.`);

const mask = closedObject({
  route,
  path,
  as: z.enum(MASK_KINDS, { error: oneOfWords(MASK_KINDS) }),
  pattern: z
    .string()
    .optional()
    .describe("A regular expression. In a text, only its matches are masked, or their first group."),
  kind: name.optional().describe('What an id is of, such as "order". The default comes from its place.'),
  fields: z.array(name).optional().describe("Further fields, parameters and headers that hold such ids."),
  except: z
    .array(name)
    .optional()
    .describe("Fields, parameters and headers that hold no ids, despite their names."),
  moment: z
    .enum(MOMENTS, { error: oneOfWords(MOMENTS) })
    .optional()
    .describe(
      'With "clock", a timestamp may follow the clock though the recording does not show it. With "any", only its format counts.',
    ),
  scheme: z
    .enum(SCHEMES, { error: oneOfWords(SCHEMES) })
    .optional()
    .describe("The form of a signature."),
  key: z
    .string()
    .regex(/^[A-Z_][A-Z\d_]*$/, "Give the name of the environment variable that holds the key, in capitals.")
    .optional()
    .describe("The environment variable that holds the key of a signature."),
  reason: reason.optional(),
});

const delta = closedObject({
  route,
  routes: z.array(z.string()).min(1).optional().describe("Several, in place of one."),
  status: z.int().optional().describe("Only where the old answer has this status."),
  recording: name.optional().describe("Only in the recording with this file name."),
  lines: z.array(z.int()).min(1).optional().describe("Only in the exchanges on these lines of it."),
  twin: name.optional().describe("The live twin that has to show it. A replay leaves it out."),
  path,
  pattern: z
    .string()
    .optional()
    .describe(
      'A regular expression. In a text, "was" and "now" are about its matches, or their first group.',
    ),
  was: pinned("old"),
  now: pinned("new"),
  sometimes: z.boolean().optional().describe("The old value may also stay."),
  always: z
    .boolean()
    .optional()
    .describe("A new field or element has to be in each thing that could hold it."),
  after: z
    .int()
    .optional()
    .describe(
      "How many old siblings stand before a new element or text. With -1 all do, with -2 all but one.",
    ),
  reason,
});

const tables = z.record(
  z.string(),
  closedObject({
    now: name.optional().describe("The table's new name."),
    columns: z.record(z.string(), name).optional().describe("The new name of each column, by its old one."),
  }),
);

export const rulesSchema = closedObject({
  $schema: z.string().optional(),
  version: formatVersion(RULES_FORMAT_VERSION),
  masks: z.array(mask).default([]).describe("Which fields may vary."),
  deltas: z.array(delta).default([]).describe("Which differences are intended."),
  headers: z.array(name).default([]).describe("Headers to compare that are left out by default."),
  tables: tables
    .optional()
    .describe("What the rewrite has renamed in its database, by each table's old name."),
});

export type MaskData = z.output<typeof mask>;
export type Scheme = (typeof SCHEMES)[number];
export type DeltaData = z.output<typeof delta>;
export type Tables = z.output<typeof tables>;
