// Finds the project that a command runs in, and reads its config and graph.

import { join } from "node:path";
import type { Graph } from "../spec/graph.js";
import { readGraph } from "../spec/store.js";
import { LackmusError, mistake, type Place } from "../support/errors.js";
import { exists, foldersUpFrom } from "../support/files.js";
import { type JsonFile, type JsonPath, locate, readJsonFile } from "../support/json.js";
import { parseWith } from "../support/schema.js";
import { type NamedCheck, problemsInNeeds } from "./needs.js";
import { CONFIG_FILE, type Config, configSchema, DEFAULT_SPEC_FOLDER } from "./schema.js";

export interface Project {
  root: string;
  config: Config;
  /** Where a value stands in lackmus.json; nothing if there is no such file. */
  placeOf(path: JsonPath): Place | undefined;
}

export function openProject(cwd: string): Project {
  const root = findRoot(cwd) ?? cwd;
  const path = join(root, CONFIG_FILE);
  return projectWith(root, exists(path) ? readJsonFile(path, CONFIG_FILE) : undefined);
}

export function projectWith(root: string, json: JsonFile | undefined): Project {
  if (!json) return { root, config: configSchema.parse({}), placeOf: () => undefined };
  const config = parseWith(configSchema, json);
  // zod drops this key to guard prototypes, and a dropped check would never run.
  if (Object.hasOwn((json.value as Partial<Config>).checks ?? {}, "__proto__")) {
    throw mistake(
      'A check cannot be named "__proto__".',
      "Rename it.",
      locate(json, ["checks", "__proto__"]),
    );
  }
  const placeOf = (at: JsonPath): Place => locate(json, at);
  const problems = problemsInNeeds(config, placeOf);
  if (problems.length > 0) throw new LackmusError(problems);
  return { root, config, placeOf };
}

/** In the order of the file. An object alone would put names such as "2" first. */
export function checksOf({ config, placeOf }: Project): NamedCheck[] {
  const placed = Object.entries(config.checks).map((entry) => ({
    entry,
    line: 0,
    column: 0,
    ...placeOf(["checks", entry[0]]),
  }));
  return placed.sort((a, b) => a.line - b.line || a.column - b.column).map(({ entry }) => entry);
}

export function loadGraph({ root, config, placeOf }: Project): Graph {
  return readGraph(root, config.specs, (index) => placeOf(["specs", index]));
}

/** The search ends at the repository's top, so that a project never borrows its neighbour's verdict. */
export function findRoot(start: string): string | undefined {
  for (const folder of foldersUpFrom(start)) {
    if (exists(join(folder, CONFIG_FILE)) || exists(join(folder, DEFAULT_SPEC_FOLDER))) return folder;
    if (exists(join(folder, ".git"))) break;
  }
  return undefined;
}
