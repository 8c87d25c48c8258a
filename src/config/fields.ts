// The fields that several kinds of check share.

import { z } from "zod";
import { MAX_TIMEOUT_MS } from "../support/limits.js";

export const path = z.string().regex(/\S/, "Give a path or a glob.");
export const command = z.string().regex(/^[^\0]*[^\s\0][^\0]*$/, "Give a shell command.");
export const positive = z.int().min(1, "Give a whole number of at least 1.");
export const ids = z.array(z.string().regex(/\S/, "Give a criterion's id."));

/** For a refinement: reports what is wrong with one field. */
export function complainTo(context: z.RefinementCtx): (field: string, message: string) => void {
  return (field, message) => context.addIssue({ code: "custom", path: [field], message });
}

/** The JSON Schema of an object that has this field. */
export function has(field: string): object {
  return { properties: { [field]: true }, required: [field] };
}

export const common = {
  needs: z
    .array(z.string())
    .optional()
    .describe("Checks that must be green before this one starts. [] says that it depends on none."),
  timeoutMs: positive
    .max(MAX_TIMEOUT_MS, `Give at most ${MAX_TIMEOUT_MS}.`)
    .default(600_000)
    .describe("The check is stopped after this long, and is then not green."),
  env: z
    .record(z.string(), z.string().regex(/^[^\0]*$/, "Remove the NUL character."))
    .default({})
    .describe("Added to the check's environment."),
};
