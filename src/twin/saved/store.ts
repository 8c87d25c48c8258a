// Reads and drafts the JSON files that keep counterexamples in a folder beside their twin.

import { createHash } from "node:crypto";
import { join, resolve } from "node:path";
import type { Counterexample } from "../../core/results/twin.js";
import { decode } from "../../core/values/decode.js";
import { encode, encodeLevelExactly, fingerprint } from "../../core/values/encode.js";
import { shapeOf } from "../../core/values/shapes.js";
import { show } from "../../core/values/show.js";
import { conceal } from "../../output/conceal.js";
import { messageOf, mistake, type Problem, problemsIn } from "../../support/errors.js";
import { locate, readJsonFile } from "../../support/json.js";
import { parseWith } from "../../support/schema.js";
import { headline } from "../describe.js";
import type { Draft } from "../record.js";
import { plainStep } from "../steps.js";
import { counterexampleFolderOf, counterexamplesIn } from "./folder.js";
import {
  COUNTEREXAMPLE_FORMAT_VERSION,
  type StoredCounterexample,
  savedCounterexampleSchema,
} from "./format.js";
import type { Saved } from "./replay-saved.js";

/** Leaves room for tags and wrappers within the nesting that a JSON file may have. */
const MAX_DEPTH = 18;
const MAX_NAME_LENGTH = 60;

export type SavedFor = Saved & { twin: string; twinFile: string | undefined };

/** Paths are relative to `root`. `problems` are of the files that cannot be read. */
export function readSavedFor(root: string, twinFile: string): { saved: SavedFor[]; problems: Problem[] } {
  const folder = counterexampleFolderOf(twinFile);
  const [saved, problems]: [SavedFor[], Problem[]] = [[], []];
  for (const name of counterexamplesIn(resolve(root, folder))) {
    try {
      saved.push(readSaved(root, join(folder, name)));
    } catch (error) {
      problems.push(...problemsIn(error));
    }
  }
  return { saved, problems };
}

export function readSaved(root: string, file: string): SavedFor {
  const json = readJsonFile(resolve(root, file), file);
  const stored = parseWith(savedCounterexampleSchema, json);
  const steps = stored.steps.map(({ args = {}, ...step }, index) => {
    try {
      return { ...step, args: decode(args) };
    } catch (error) {
      const fix =
        'Write it as in { "$bigint": "1" }, { "$map": [[1, 2]] } or { "$value": "Date(2030-01-31T00:00:00.000Z)" }. A plain object with one field that starts with "$" goes inside { "$object": … }.';
      throw mistake(`${messageOf(error)}.`, fix, locate(json, ["steps", index, "args"]));
    }
  });
  return { file, twin: stored.twin, twinFile: stored.file, flaky: stored.flaky, steps };
}

/** The same steps get the same name, so finding them again adds nothing. */
export function draftOf(
  twinFile: string,
  twin: string,
  counterexample: Counterexample,
  failing: Pick<Saved, "steps" | "flaky">,
): Draft {
  const { differences, invariants } = counterexample;
  const steps = failing.steps.map((step) => {
    const { operation, args, ...conditions } = plainStep(step);
    return {
      operation,
      args: toData(args),
      makes: step.makes.length > 0 ? step.makes : undefined,
      ...conditions,
    };
  });
  const found = [
    headline(counterexample),
    ...differences
      .slice(0, 8)
      .map(({ where, expected, actual }) => `${where}: expected ${expected}, actual ${actual}`),
    ...invariants.map((name) => `breaks: ${name}`),
  ];
  const stored: Omit<StoredCounterexample, "steps"> = {
    version: COUNTEREXAMPLE_FORMAT_VERSION,
    twin,
    file: twinFile,
    found: found.map(conceal),
    flaky: failing.flaky,
  };
  const hash = createHash("sha256")
    .update(JSON.stringify([twin, steps]))
    .digest("hex")
    .slice(0, 10);
  const name =
    twin
      .replace(/[^\w-]+/g, "-")
      .replace(/^-+|-+$/g, "")
      .slice(0, MAX_NAME_LENGTH) || "twin";
  const file = join(counterexampleFolderOf(twinFile), `${name}-${hash}.json`);
  // A step to a line, so that the file reads as the sequence does.
  const head = JSON.stringify(stored, null, 2).slice(0, -2);
  const text = `${head},\n  "steps": [\n${steps.map((step) => `    ${JSON.stringify(step)}`).join(",\n")}\n  ]\n}\n`;
  return { file, text };
}

/** As `encode`, but it refuses a value that would not be read back as it is. */
function toData(value: unknown, depth = 0): unknown {
  const shape = shapeOf(value);
  const prototype = shape === "object" ? Object.getPrototypeOf(value) : Object.prototype;
  const isInstance = prototype !== null && Object.getPrototypeOf(prototype) !== null;
  const isLeaf = ["primitive", "atom", "opaque"].includes(shape);
  if (depth >= MAX_DEPTH || isInstance || (isLeaf && !readsBack(value))) {
    const what = depth >= MAX_DEPTH ? `An argument that nests ${MAX_DEPTH} levels deep` : show(value);
    const fix = 'Draw plain data in "args", and build the rest from it.';
    throw mistake(
      `${isInstance ? `An instance of a class, ${what},` : what} cannot be written as data.`,
      fix,
    );
  }
  const inner = (part: unknown): unknown => toData(part, depth + 1);
  if (prototype !== null) return encodeLevelExactly(value, inner);
  // fast-check draws such objects, and a system can fail on nothing but that.
  const fields = Object.entries(value as object).map(([name, field]) => [name, inner(field)]);
  return { $nullPrototype: Object.fromEntries(fields) };
}

function readsBack(leaf: unknown): boolean {
  try {
    return fingerprint(decode(encode(leaf))) === fingerprint(leaf);
  } catch {
    return false;
  }
}
