// Asks Lean what the theorems of a build rest on, and has leanchecker check the build again.

import * as fs from "node:fs";
import { delimiter, dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { mistake } from "../../support/errors.js";
import { exists } from "../../support/files.js";
import { unique } from "../../support/lists.js";
import { oneLine, shorten } from "../../support/text.js";
import { type Build, type BuildContext, modulePathOf, sourceOf } from "./build.js";

const AUDITOR = fileURLToPath(new URL("../../../lean/Audit.lean", import.meta.url));
const PARTS = ["olean", "olean.server", "olean.private", "ir", "ir.sig"];

export interface Constant {
  name: string;
  /** Its source, relative to the project. Lean's own constants and those of packages have none. */
  file: string | null;
}

/** A constant that a statement is made of. */
export interface AuditedPart extends Constant {
  kind: string;
  /** Its name, in a form that no other name has. */
  id: string;
  isPrivate: boolean;
  /** Its type and body, without proofs. */
  shape: string;
  /** The positions of the parts that `shape` refers to. */
  uses: number[];
}

export type Audited = Constant &
  (
    | { rejection: string }
    | {
        kind: string;
        axioms: { name: string; user: Constant }[];
        statement: [AuditedPart, ...AuditedPart[]];
      }
  );

export interface Audit {
  /** Each constant with one of the names that were asked for. */
  found: Audited[];
  /** The names of all theorems of the project. */
  theorems: string[];
  /** Every compiled file of the project that was read. */
  files: string[];
}

export async function audit(
  build: Build,
  theorems: string[],
  { lean, root, temp }: BuildContext,
): Promise<Audit> {
  // Made only now, so that no code that ran in the build has prepared it.
  const folder = fs.mkdtempSync(join(temp, "audit"));
  const { files, own, trusted } = build;
  fs.writeFileSync(join(folder, "job.json"), JSON.stringify({ files, own, trusted, theorems }));
  const ran = await lean.run("lean", ["--run", AUDITOR, "job.json", "answer.json"], folder);
  if (!ran.isOk) {
    throw mistake(
      `Lean could not audit the compiled files: it ${ran.ending}. ${shorten(oneLine(ran.stderr + ran.stdout), 600)}`,
      "Delete .lake/build if there is one. If the error is in Audit.lean, use the Lean that docs/proofs.md names.",
    );
  }
  const shown = (compiled: string): string =>
    relative(root, sourceOf(modulePathOf(compiled, build), build.roots) ?? compiled);
  return JSON.parse(fs.readFileSync(join(folder, "answer.json"), "utf8"), (key, value) =>
    key === "file" && value !== null ? shown(value) : value,
  );
}

/** leanchecker's error for `files`, if it has one. */
export async function recheck(
  files: string[],
  build: Build,
  { lean, temp }: BuildContext,
): Promise<string | undefined> {
  // It checks all that it finds beneath a name, and Lake keeps the modules of deleted files.
  const folder = fs.mkdtempSync(join(temp, "recheck"));
  for (const file of files) {
    const copy = join(folder, modulePathOf(file, build));
    fs.mkdirSync(dirname(copy), { recursive: true });
    const original = file.slice(0, -".olean".length);
    for (const part of PARTS.filter((each) => exists(`${original}.${each}`)))
      fs.copyFileSync(`${original}.${part}`, `${copy}.${part}`);
  }
  const names = unique(files.map((file) => `«${modulePathOf(file, build).split("/")[0]}»`));
  const packages = build.trusted.filter((each) => each !== lean.library);
  // Each further thread would load its own copy of all that is imported.
  const env = { LEAN_PATH: [folder, ...packages].join(delimiter), LEAN_NUM_THREADS: "1" };
  const { isOk, ending, stderr } = await lean.run("leanchecker", names, folder, env);
  return isOk ? undefined : stderr.replace("uncaught exception: ", "").trim() || `leanchecker ${ending}.`;
}
