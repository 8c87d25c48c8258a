// What the page shows of a result and of a stored verdict. Other fields are dropped, so they reach no page.

import { z } from "zod";
import { GRADES } from "../../gate/judgement/grades.js";
import { formatVersion } from "../../support/schema.js";
import { counterexampleSchema, problemSchema, transcriptSchema } from "../../twin/record-schema.js";
import { VERDICT_FILE_VERSION } from "./verdict-file.js";

const [text, flag, amount] = [z.string(), z.boolean(), z.number()];
const [maybeText, maybeAmount] = [text.optional(), amount.optional()];
const listOf = <Item extends z.ZodType>(item: Item): z.ZodDefault<z.ZodArray<Item>> =>
  z.array(item).default([]);
const [texts, problems] = [listOf(text), listOf(problemSchema)];
const place = { file: maybeText, line: maybeAmount };
const verdict = z.enum(["green", "red", "unknown", "needs-person"], {
  error: "Give the output of `lackmus gate --json`, or that of diff, sync-tests, loop, twin or replay.",
});

const node = z.object({
  id: text,
  kind: text,
  convergence: z.enum(["Aligned", "Pending", "Diverged", "Orphaned"]).nullable(),
  title: text,
  required: flag,
  ...{ cause: maybeText, reason: maybeText, next: maybeText, ...place },
  evidence: listOf(z.object({ check: text, source: text, name: text, outcome: text, ...place })),
  grades: z.array(z.enum(GRADES)).optional(),
});

const fieldsByName = z.record(text, z.array(text));
const unreachedCode = z.object({
  file: text,
  line: amount,
  endLine: amount,
  text,
  isChanged: flag.optional(),
});
const twin = z.object({
  ...{ name: text, verdict, summary: text, report: text, savedAs: maybeText, problems, notes: texts },
  ...{ file: maybeText, repeat: maybeText, operations: z.record(text, amount).default({}) },
  /** Only of `lackmus twin`. A gate has it at its nodes. */
  evidence: listOf(z.object({ claims: texts })),
  reach: z.object({
    groups: maybeAmount,
    outcomes: z.record(text, z.array(z.object({ outcome: text, steps: amount }))),
    unreachedCriteria: texts,
    untakenBranches: texts,
    code: z.object({ unreached: listOf(unreachedCode), omitted: amount }).optional(),
    uncheckedFields: z.object({ answers: fieldsByName, readings: fieldsByName }),
  }),
  conditions: z.record(text, z.object({ tried: amount, notes: texts })).default({}),
  counterexample: counterexampleSchema.optional(),
  transcript: transcriptSchema.optional(),
  further: listOf(
    z.object({
      counterexample: counterexampleSchema,
      transcript: transcriptSchema.optional(),
      savedAs: maybeText,
    }),
  ),
  invariants: texts,
  litmus: listOf(z.object({ kind: text, target: text, field: maybeText, fate: text, advice: maybeText })),
});

const request = { ...place, request: text };
const rule = { route: maybeText, path: text, pattern: maybeText, reason: maybeText, used: flag };
export const replaySchema = z.object({
  ...{ verdict, summary: text, notes: texts },
  fields: z.object({ compared: amount, masked: amount, ignored: amount }),
  routes: listOf(z.object({ route: text, exchanges: amount, differing: amount, compared: amount })),
  differences: listOf(
    z.object({
      ...{ route: text, routes: texts, path: text, count: amount, shrunk: listOf(z.object(request)) },
      example: z.object({ ...request, at: text, expected: text, actual: text, note: maybeText }),
    }),
  ),
  masks: listOf(z.object({ ...rule, as: text })),
  deltas: listOf(z.object({ ...rule, was: text, now: text, sometimes: flag.optional() })),
});

const check = z.object({
  ...{ name: text, kind: text, verdict, summary: text, durationMs: amount, output: maybeText, problems },
  twins: listOf(twin),
  replay: replaySchema.optional(),
  theorems: listOf(z.object({ name: text, fault: maybeText, file: maybeText, axioms: texts })),
});

const alarms = listOf(z.object({ file: text, change: text, protectedAs: text, detail: maybeText }));
const attempt = z.object({
  ...{
    number: amount,
    role: text,
    verdict: verdict.optional(),
    summary: maybeText,
    question: maybeText,
    alarms,
  },
  ...{ passing: maybeAmount, required: maybeAmount, changedFiles: maybeAmount },
  ...{ durationMs: maybeAmount, costUsd: maybeAmount },
});

const approval = z.object({
  flag: maybeText,
  open: listOf(z.object({ kind: text, name: text, file: maybeText })),
});

/** The --json of any command that gives a verdict. */
export const resultSchema = z.object({
  version: formatVersion(1),
  ...{ verdict, summary: maybeText, next: maybeText, partial: flag.optional(), problems },
  guard: z
    .object({
      level: text,
      hash: text,
      base: maybeText,
      alarms,
      approved: alarms,
      approval: approval.optional(),
      notes: texts,
    })
    .optional(),
  diffs: listOf(z.object({ file: text, diff: text, attempt: maybeAmount })),
  nodes: listOf(node),
  links: listOf(z.object({ from: text, to: text, type: text })),
  checks: listOf(check),
  findings: listOf(z.object({ severity: text, id: text, message: text, fix: text, ...place })),
  twins: listOf(twin),
  ...{ attempts: z.array(attempt).optional(), stop: maybeText, reason: maybeText },
  costUsd: amount.nullish(),
});

const detail = z.object({ id: text, fields: z.array(z.tuple([text, text])) });

/** The content id of each judged file, and the rest of `JudgedFiles`. */
const storedFiles = z.object({ ids: z.record(text, text), edited: texts, outputs: texts });

export const verdictFileSchema = z.object({
  version: formatVersion(VERDICT_FILE_VERSION),
  ...{ command: text, pid: z.int().min(1), startedAt: z.iso.datetime(), commit: maybeText },
  /** These are absent until something is measured. */
  measuredAt: z.iso.datetime().optional(),
  /** Of a gate or a loop. */
  files: storedFiles.optional(),
  result: z.unknown().optional(),
  details: listOf(detail),
  hasEnded: flag.default(false),
});

type Result = z.output<typeof resultSchema>;
export type ReportNode = z.output<typeof node>;
export type StoredFiles = z.output<typeof storedFiles>;
export type Detail = z.output<typeof detail>;
export type ReportCheck = z.output<typeof check>;
export type ReportTwin = z.output<typeof twin>;
export type ReportReplay = z.output<typeof replaySchema>;
export type ReportAttempt = z.output<typeof attempt>;
export type ReportAlarm = ReportAttempt["alarms"][number];

/** All that the page is drawn from. */
export interface Report extends Result {
  project: string;
  /** The command that gave the result. */
  command: string;
  /** A run that is `running` or `killed` has no verdict. Its result, if any, is an earlier one. */
  state: "ended" | "running" | "killed" | "never-run";
  /** It comes from --from. */
  isSaved?: boolean;
  startedAt?: string;
  measuredAt?: string;
  commit?: string;
  /** What has happened to the project since it was measured. */
  laterChanges?: { commit?: string; files: string[]; count: number };
  details: Detail[];
  /** Of `lackmus twin`, which has no nodes: the project's criteria, each with all names that mean it. */
  criteria?: { id: string; title: string; names: string[] }[];
  /** Of `lackmus replay`. Those of a gate are in its checks. */
  replay?: ReportReplay;
}
