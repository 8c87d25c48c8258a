// The shape of lackmus.json: the one source of its types, validation and JSON Schema.

import { z } from "zod";
import { DEFAULT_SPEC_FOLDER } from "../spec/nodes.js";
import { MAX_TIMEOUT_MS, MAX_WORKERS } from "../support/limits.js";
import { closedObject, formatVersion, oneOfWords } from "../support/schema.js";
import { command, common, complainTo, has, ids, path, positive } from "./fields.js";
import { lean } from "./lean.js";
import { ratchet } from "./ratchet.js";

export const CONFIG_FILE = "lackmus.json";
export const CONFIG_FORMAT_VERSION = 1;
/** What an entry of "files" that names a folder stands for. */
export const TWIN_FILE_PATTERN = "**/*.twin.{ts,mts,cts,js,mjs,cjs}";
export const RECORDING_FILE_PATTERN = "**/*.jsonl";
export const REPORT_PLACEHOLDER = "{report}";
export const NODE_REPORTER_PLACEHOLDER = "{node-reporter}";

const waitMs = z.int().min(0, "Give 0 or more.").max(MAX_TIMEOUT_MS, `Give at most ${MAX_TIMEOUT_MS}.`);

const tests = closedObject({
  kind: z.literal("tests"),
  run: command.describe(
    'Writes a test report: to {report}, a fresh path already quoted for the shell, or where "reports" says.',
  ),
  reports: z
    .array(path.regex(/^[^\0!][^\0]*$/, "Give the path or glob of reports to read. None can be left out."), {
      error: 'Give an array, as in ["target/surefire-reports/TEST-*.xml"].',
    })
    .min(1, "List at least one report, folder or glob.")
    .optional()
    .describe("Files, folders and globs of reports. Only those that the command has written count."),
  ...common,
})
  .superRefine(({ run, reports }, context) => {
    if (reports !== undefined || run.includes(REPORT_PLACEHOLDER)) return;
    const message =
      'Make the command write JUnit XML to {report}, as in: vitest run --reporter=junit --outputFile={report}. Or list the files that it writes in "reports".';
    context.addIssue({ code: "custom", path: ["run"], message });
  })
  .meta({
    anyOf: [{ properties: { run: { type: "string", pattern: "\\{report\\}" } } }, has("reports")],
  });

const parity = closedObject({
  kind: z.literal("parity"),
  files: z.array(path).min(1, "List at least one recording, folder or glob."),
  rules: path.optional().describe("The file of masks and deltas."),
  exclude: z
    .array(z.string())
    .optional()
    .describe('Routes on which nothing is sent, such as "GET /static/*".'),
  start: command.optional().describe("Starts the system, which serves on the port in PORT."),
  ready: z
    .string()
    .regex(/^\//, 'Give a path that starts with "/".')
    .optional()
    .describe("A path that answers 2xx once the started system is ready."),
  migrations: path.optional().describe("SQL files that set up a Postgres database for the started system."),
  realClock: z.boolean().optional().describe("Do not set the started system's clock to the recorded time."),
  target: z.string().optional().describe("The URL of a system that runs already."),
  reset: command
    .optional()
    .describe('Runs before each recording: a request such as "POST /reset", or a shell command.'),
  webhook: z
    .union([z.int(), z.string()], { error: 'Give a port, or "HOST:PORT".' })
    .optional()
    .describe("Where the target sends its webhooks: PORT or HOST:PORT."),
  nats: z.string().optional().describe("The URL of the NATS server that the system publishes to."),
  waitMs: waitMs.optional().describe("How long to wait for a recorded event."),
  settleMs: waitMs.optional().describe("How long to listen for events that were not recorded."),
  requestTimeoutMs: waitMs.min(1, "Give at least 1.").optional().describe("How long to wait for an answer."),
  covers: z
    .union([ids, z.record(z.string(), ids)], {
      error: 'Give an array of ids, or ids by route, as in { "POST /orders": ["REQ-1"] }.',
    })
    .default([])
    .describe("The criteria that the replay is evidence for: as a whole, or by route."),
  ...common,
})
  .superRefine((check, context) => {
    const complain = complainTo(context);
    if ((check.start === undefined) === (check.target === undefined))
      complain("start", 'Give either "start", a command, or "target", the URL of a system that runs.');
    for (const field of ["ready", "migrations"] as const)
      if (check[field] !== undefined && check.start === undefined)
        complain(field, 'It goes with "start". Give that, or leave this out.');
  })
  .meta({
    oneOf: ["start", "target"].map(has),
    dependencies: { ready: ["start"], migrations: ["start"] },
  });

const check = z.discriminatedUnion(
  "kind",
  [
    closedObject({ kind: z.literal("command"), run: command, ...common }),
    tests,
    closedObject({
      kind: z.literal("twin"),
      files: z.array(path).min(1, "List at least one twin file or glob."),
      runs: positive
        .optional()
        .describe(
          "Sequences per twin. The default is TWIN_RUNS, else 100 and as many more as fit into 2 seconds.",
        ),
      steps: positive.optional().describe("Operations per twin."),
      concurrency: positive
        .optional()
        .describe(
          "How many operations may be under way at once. The default is 3 for an httpService, and else 1.",
        ),
      failures: z
        .boolean()
        .optional()
        .describe("False injects no failures into a service with a postgres() or an httpFake."),
      keepGoing: z.boolean().optional().describe("Go on after a failure, and report each distinct one."),
      workers: positive
        .max(MAX_WORKERS, `Give at most ${MAX_WORKERS}.`)
        .optional()
        .describe("Processes that share the run, each with its own system. The default is 1."),
      seed: z.int().optional().describe("The default is a new seed for each run."),
      ...common,
    }),
    parity,
    lean,
    ratchet,
  ],
  { error: oneOfWords(["command", "tests", "twin", "parity", "lean", "ratchet"], "kind") },
);

export const configSchema = closedObject({
  $schema: z.string().optional(),
  version: formatVersion(CONFIG_FORMAT_VERSION),
  specs: z
    .array(path)
    .default([DEFAULT_SPEC_FOLDER])
    .describe("Folders, files and globs of node files, Markdown and Gherkin."),
  checks: z.record(z.string(), check).default({}).describe("Each check by name."),
  jobs: positive
    .optional()
    .describe("How many checks may run at once. The default is the number of cores, and at least 4."),
  protected: z
    .array(path)
    .default([])
    .describe(
      "Further files, folders and globs that an agent must not change. A leading ! frees one instead.",
    ),
});

export type Config = z.output<typeof configSchema>;
export type CheckConfig = z.output<typeof check>;
export type CheckConfigOf<Kind extends CheckConfig["kind"]> = Extract<CheckConfig, { kind: Kind }>;

export function commandsIn({ checks }: Config): string[] {
  return Object.values(checks).flatMap((check) => ("run" in check ? (check.run ?? []) : []));
}

export function twinEntriesIn({ checks }: Config): string[] {
  return Object.values(checks).flatMap((check) => (check.kind === "twin" ? check.files : []));
}

export function leanEntriesIn({ checks }: Config): string[] {
  return Object.values(checks).flatMap((check) => (check.kind === "lean" ? check.files : []));
}

export function parityChecksIn({ checks }: Config): CheckConfigOf<"parity">[] {
  return Object.values(checks).filter((check) => check.kind === "parity");
}

/** What a parity check judges by. */
export function parityEntriesOf({ files, rules }: CheckConfigOf<"parity">): string[] {
  return rules === undefined ? files : [...files, rules];
}
