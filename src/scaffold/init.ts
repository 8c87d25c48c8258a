// Sets a project up: lackmus.json and a first spec. What exists already is left as it is.

import { join } from "node:path";
import { openProject } from "../config/project.js";
import { CONFIG_FILE, CONFIG_FORMAT_VERSION, DEFAULT_SPEC_FOLDER } from "../config/schema.js";
import { applyChanges, creation } from "../spec/node-files.js";
import { NODE_FILES } from "../spec/store.js";
import { createFile, exists } from "../support/files.js";
import { expand } from "../support/globs.js";
import { detectRunner, type Runner, readManifest, testCommand, unknownTestScript } from "./runners.js";

const FIRST_SPEC = creation(DEFAULT_SPEC_FOLDER, {
  id: "spec-first",
  kind: "spec",
  title: "First spec",
  intent: "Replace this with something that your software must do",
  criteria: [
    { id: "REQ-1", given: "a starting state", when: "something happens", then: "this is the result" },
  ],
});

export interface Initialised {
  runner: Runner;
  created: string[];
  kept: string[];
  /** The test script of package.json, if the new check does not stand for it. */
  unknownScript?: string;
}

export function init(root: string): Initialised {
  const existing = exists(join(root, CONFIG_FILE)) ? openProject(root) : undefined;
  const manifest = readManifest(root);
  const runner = detectRunner(manifest, existing?.config.checks);
  const usesDefaultFolder = existing?.config.specs.includes(DEFAULT_SPEC_FOLDER) ?? true;
  const hasNodes = expand(root, DEFAULT_SPEC_FOLDER, NODE_FILES).length > 0;
  const result: Initialised = { runner, created: [], kept: [] };

  if (usesDefaultFolder && !hasNodes) {
    applyChanges(root, [FIRST_SPEC]);
    result.created.push(FIRST_SPEC.file);
  } else if (hasNodes) {
    result.kept.push(DEFAULT_SPEC_FOLDER);
  }
  if (existing) return { ...result, kept: [CONFIG_FILE, ...result.kept] };

  const config = {
    $schema: "./node_modules/lackmus/schemas/lackmus.schema.json",
    version: CONFIG_FORMAT_VERSION,
    specs: [DEFAULT_SPEC_FOLDER],
    checks: { unit: { kind: "tests", run: testCommand(runner, manifest) } },
  };
  createFile(join(root, CONFIG_FILE), `${JSON.stringify(config, null, 2)}\n`);

  return { ...result, created: [CONFIG_FILE, ...result.created], unknownScript: unknownTestScript(manifest) };
}
