// Checks the record of a run that comes from a file.

import { z } from "zod";
import type { Counterexample, Transcript } from "../core/results/twin.js";
import { CONDITIONS } from "../core/results/twin.js";
import type { TwinTally } from "../core/results/twin-tally.js";
import type { RunRecord } from "./record.js";
import { STEP_CONDITIONS } from "./saved/format.js";

const [text, flag, amount] = [z.string(), z.boolean(), z.int().min(0)];
const texts = z.array(text);
const declaredAt = z.object({ file: text, line: amount.optional() }).optional();
const part = { name: text, covers: texts, declaredAt };
const compared = { ...part, isProven: flag, unchecked: texts };

export const problemSchema = z.object({
  message: text,
  fix: text,
  file: text.optional(),
  line: amount.optional(),
  column: amount.optional(),
});

const unreachedBlock = z.object({ line: amount, column: amount, endLine: amount, endColumn: amount, text });

const tally = z.object({
  operations: z.array(
    z.object({ ...compared, sent: amount, outcomes: z.array(z.object({ outcome: text, steps: amount })) }),
  ),
  observers: z.array(z.object({ ...compared, each: text.optional(), wasRead: flag })),
  invariants: z.array(z.object({ ...part, atAnswer: flag, atObservation: flag, atContent: flag })),
  hits: z.array(z.object({ id: text, operation: text.optional() })),
  kindsMade: texts,
  refs: z.array(z.object({ kind: text, operation: text })),
  conditions: z.array(z.object({ text, wasTrue: flag, wasFalse: flag })),
  groups: amount,
  tried: z
    .object({ failures: amount, kills: amount, instants: amount, instances: amount })
    .default({ failures: 0, kills: 0, instants: 0, instances: 0 }),
  notTried: z.partialRecord(z.enum(CONDITIONS), texts).default({}),
  live: z
    .object({
      rules: z.array(z.object({ text, wasMet: flag, isOwn: flag.optional() })),
      answered: texts,
      mispredicted: texts,
    })
    .optional(),
  code: z.array(z.object({ file: text, unreached: z.array(unreachedBlock) })).optional(),
}) satisfies z.ZodType<TwinTally>;

export const counterexampleSchema = z.object({
  kind: z.enum(["divergence", "crash", "hang"]),
  steps: z.array(z.object({ operation: text, args: z.unknown(), ...STEP_CONDITIONS })),
  timeline: z.array(z.object({ step: amount, began: amount, ended: amount.optional() })).optional(),
  differences: z.array(z.object({ where: text, expected: text, actual: text })),
  invariants: texts,
  criteria: texts,
  flaky: flag,
  observersMatter: flag,
  originalLength: amount,
  reruns: amount,
}) satisfies z.ZodType<Counterexample>;

export const transcriptSchema = z.object({
  steps: z.array(
    z.object({ args: text, model: text.optional(), system: text.optional(), conditions: text.optional() }),
  ),
  roundTrips: z.array(z.object({ step: amount, statement: text, event: text.optional() })).optional(),
  isLive: flag,
  order: text.optional(),
  detail: text.optional(),
  output: text.optional(),
  remarks: texts.optional(),
}) satisfies z.ZodType<Transcript>;

const finding = z.object({
  counterexample: counterexampleSchema.optional(),
  transcript: transcriptSchema.optional(),
  savedAs: text.optional(),
  story: text,
});

export const recordSchema = finding
  .extend({
    name: text,
    seed: z.int(),
    runs: amount,
    tally,
    isComplete: flag,
    wasConcurrent: flag,
    isStandIn: flag.optional(),
    further: z.array(finding).optional(),
    replayed: text.optional(),
    repeat: text,
    problems: z.array(problemSchema),
    notes: texts,
  })
  .refine(({ isComplete, counterexample, problems }) => isComplete || counterexample || problems.length > 0, {
    path: ["isComplete"],
    error: "A run that ended early has a counterexample or a problem. Run this shard again.",
  }) satisfies z.ZodType<RunRecord>;
