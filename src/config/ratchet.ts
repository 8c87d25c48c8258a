// The shape of a `ratchet` check, and of the file that holds the floors.

import { z } from "zod";
import { closedObject, formatVersion, oneOfWords } from "../support/schema.js";
import { command, common, complainTo, has } from "./fields.js";

export const FLOORS_FILE = "floors.json";
export const FLOORS_FORMAT_VERSION = 1;

export const COVERAGE_METRICS = ["lines", "statements", "functions", "branches"] as const;
export const MUTATION_METRICS = ["mutants", "covered-mutants", "ignored-mutants"] as const;
const METRICS = [...COVERAGE_METRICS, ...MUTATION_METRICS] as const;
const DIRECTIONS = ["higher", "lower"] as const;

export type Metric = (typeof METRICS)[number];

const better = z.enum(DIRECTIONS, { error: oneOfWords(DIRECTIONS) });

export const ratchet = closedObject({
  kind: z.literal("ratchet"),
  run: command.optional().describe('Writes the report: to {report}, or to the file that "report" names.'),
  report: z
    .string()
    .regex(/^[^\0]*[^\s\0][^\0]*$/, "Give a file's path.")
    .optional()
    .describe('The file that "run", or a check in "needs", writes.'),
  metric: z
    .enum(METRICS, { error: oneOfWords(METRICS) })
    .optional()
    .describe('The default is "lines" for coverage, and "mutants" for a mutation report.'),
  path: z
    .string()
    .regex(/^\$/, 'Give a JSONPath, such as "$.bytes". The file goes into "report".')
    .optional()
    .describe("In place of a metric: the JSONPath of one number in the report."),
  better: better.optional().describe('With "path": which way the number improves.'),
  slack: z
    .number()
    .min(0, "Give 0 or more.")
    .default(0)
    .describe("How far a noisy figure may miss its floor. For a share, in percentage points."),
  ...common,
})
  .superRefine(({ run, report, needs = [], metric, path, better }, context) => {
    const complain = complainTo(context);
    if (run === undefined && needs.length === 0)
      complain(
        "run",
        'Give "run", or name in "needs" the check that writes the report. An older one is stale.',
      );
    else if (report === undefined && !run?.includes("{report}"))
      complain("report", 'Give the path of the report, or make "run" write it to {report}.');
    else if (report !== undefined && run?.includes("{report}"))
      complain("report", 'Leave it out, since "run" writes to {report}.');
    if (path !== undefined && metric !== undefined) complain("metric", 'Give either "metric" or "path".');
    if (path !== undefined && better === undefined) complain("better", 'Give "higher" or "lower".');
    if (path === undefined && better !== undefined)
      complain("better", 'It goes with "path". A metric has its own direction, so leave this out.');
  })
  .meta({
    anyOf: [has("run"), { allOf: [has("needs"), has("report")] }],
    dependencies: { path: { ...has("better"), not: has("metric") }, better: ["path"] },
  });

const FLOOR_ADVICE = 'Give a number, or a share such as "45/50".';

const floor = closedObject({
  measures: z.string().min(1, "Give a metric or a JSONPath.").describe("A metric, or a JSONPath."),
  better,
  floor: z
    .union([z.number(), z.string().regex(/^\d{1,16}\/[1-9]\d{0,15}$/, FLOOR_ADVICE)], { error: FLOOR_ADVICE })
    .describe('The best figure so far. "45/50" is the share 90%, and so is 90.'),
});

export const floorsSchema = closedObject({
  $schema: z.string().optional(),
  version: formatVersion(FLOORS_FORMAT_VERSION),
  floors: z.record(z.string(), floor).default({}).describe("By the name of the check."),
});
