// The file that holds a counterexample: the one source of its type, validation and JSON Schema.

import { z } from "zod";
import { closedObject, formatVersion } from "../../support/schema.js";
import { END, START } from "../../systems/clock/instants.js";

export const COUNTEREXAMPLE_FORMAT_VERSION = 1;

const positive = z.int().min(1, "Give a whole number of at least 1.");

const point = closedObject({
  side: z.enum(["before", "after"]),
  statement: z.string().optional().describe("Without one, all round trips of the step count."),
  nth: positive,
});

export const STEP_CONDITIONS = {
  overlap: closedObject({
    group: positive,
    client: positive,
    lag: z.int().min(0).max(3).optional(),
    hold: point.optional().describe("The other clients start when this step is here."),
  }).optional(),
  failure: closedObject({ kind: z.enum(["error", "cut", "kill"]), at: point.optional() })
    .refine(({ kind, at }) => kind === "kill" || at, 'Only a kill may lack "at".')
    .optional(),
  instance: positive.optional(),
  time: z
    .int()
    .gt(START, `Give an instant after ${START}, where each sequence begins.`)
    .lt(END, `Give an instant before ${END}.`)
    .optional()
    .describe(
      "In ms since 1970. One that is missing, or not later than the last, is a millisecond after that.",
    ),
};

const step = closedObject({
  operation: z.string(),
  args: z.unknown().optional().describe("With the model's ids."),
  makes: z
    .array(z.string())
    .default([])
    .describe("The ids that this step makes. The default is the next free number of each kind."),
  ...STEP_CONDITIONS,
});

export const savedCounterexampleSchema = closedObject({
  $schema: z.string().optional(),
  version: formatVersion(COUNTEREXAMPLE_FORMAT_VERSION),
  twin: z.string().describe("The name of the twin."),
  file: z.string().optional().describe("The twin's file, relative to the project."),
  found: z.array(z.string()).optional().describe("What went wrong, for a person to read."),
  flaky: z
    .boolean()
    .default(false)
    .describe("It is replayed several times, as is one with steps that overlap and are not held."),
  steps: z.array(step).min(1, "List at least one step."),
});

export type StoredCounterexample = z.output<typeof savedCounterexampleSchema>;
