// The tools that run checks. Their arguments are all that a caller can set: none approves, reveals or names a holdout.

import { z } from "zod";
import { mistake } from "../support/errors.js";
import { MAX_TIMEOUT_MS } from "../support/limits.js";
import { quote } from "../support/text.js";
import { runInWorker } from "./runs.js";
import { type Tool, type ToolCall, tool } from "./tool.js";

// The checks are the project's own commands, which may write anything.
const annotations = { readOnlyHint: false, destructiveHint: false, openWorldHint: true };
const text = z
  .string()
  .refine((given) => given !== "" && !given.includes("\0"), "Write some text here, with no NUL in it.");
const names = z.array(text).min(1, "Give at least one, or leave the field out.").optional();
const amount = z.int().min(1, "Give 1 or more.");

const gateInput = {
  criteria: names.describe(
    "Only these criteria or specs must be Aligned. No failure is excused, and the run is partial.",
  ),
  only: names.describe("Runs these checks and what they need. Such a run is never green."),
  failFast: z.boolean().optional().describe("Stops all checks at the first that is red."),
  litmus: z.boolean().optional().describe("Every criterion's tests must notice sabotage of the code."),
  base: text
    .optional()
    .describe("A git ref. Judges by that commit's specs, config and oracles, under guard."),
};

function baseFor(given: string | undefined, { base }: ToolCall): string | undefined {
  if (base === undefined || given === undefined || given === base) return base ?? given;
  throw mistake(`This server judges against ${quote(base)} alone.`, 'Leave out "base".');
}

export const RUN_TOOLS: Tool[] = [
  tool(
    {
      name: "gate",
      description:
        "Runs every check and gives the verdict: green, red, unknown or needs-person. The work is done only if it is green and not partial. It may take minutes.",
      annotations,
    },
    gateInput,
    (args, call) => runInWorker({ gate: { ...args, base: baseFor(args.base, call) }, onlyOpen: false }, call),
  ),
  tool(
    {
      name: "diff",
      description:
        "Runs the gate, and gives only what is not Aligned or not green, with why and what to do next.",
      annotations,
    },
    gateInput,
    (args, call) => runInWorker({ gate: { ...args, base: baseFor(args.base, call) }, onlyOpen: true }, call),
  ),
  tool(
    {
      name: "twin",
      description:
        "Runs twins against the system, and gives the shortest steps that show a divergence. It saves nothing: repeat a run with its seed.",
      annotations,
    },
    {
      files: names.describe("Twin files in the project. The default is those in lackmus.json."),
      seed: z.int().optional().describe("The same seed gives the same run."),
      runs: amount.optional().describe("How many sequences to run."),
      steps: amount.optional().describe("How many operations to send."),
      timeMs: amount
        .max(MAX_TIMEOUT_MS, "Give at most 24 days.")
        .optional()
        .describe("How long to search each twin."),
      concurrency: amount.optional().describe("Overlaps up to this many operations, to find races."),
      failures: z.boolean().optional().describe("False injects no failures."),
    },
    (args, call) => runInWorker({ twin: args }, call),
  ),
];
