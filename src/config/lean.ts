// The shape of a `lean` check.

import { z } from "zod";
import { closedObject } from "../support/schema.js";
import { common, ids, path } from "./fields.js";

/** What an entry of "files" that names a folder stands for. */
export const LEAN_FILE_PATTERN = "**/*.lean";
export const LAKE_FILES = ["lakefile.lean", "lakefile.toml"];
export const LAKE_MANIFEST = "lake-manifest.json";
/** Where Lake installs a project's dependencies. */
export const LAKE_PACKAGES = ".lake/packages";

export const lean = closedObject({
  kind: z.literal("lean"),
  files: z
    .array(path)
    .min(1, "List at least one Lean file, folder or glob.")
    .describe("Single files, or those of a Lake project. Under guard, their proofs may change."),
  theorems: z
    .record(z.string(), ids)
    .refine((theorems) => Object.keys(theorems).length > 0, "Name at least one theorem.")
    .meta({ minProperties: 1 })
    .describe("Each theorem by its full name, with the criteria that it is evidence for."),
  ...common,
});
