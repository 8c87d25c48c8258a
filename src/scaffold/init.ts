// Sets a project up: lackmus.json for the tests and specs that it has. What exists already is left as it is.

import { join } from "node:path";
import { openProject, refuseMisnamedConfigIn } from "../config/project.js";
import { CONFIG_FILE, CONFIG_FORMAT_VERSION, type Config } from "../config/schema.js";
import { applyChanges, creation } from "../spec/node-files.js";
import { DEFAULT_SPEC_FOLDER } from "../spec/nodes.js";
import { createFile, exists } from "../support/files.js";
import { quoteAll } from "../support/text.js";
import { databaseAdvice } from "./database-advice.js";
import { solutionsIn } from "./detect/dotnet-suites.js";
import { independentAmong } from "./detect/overlap.js";
import { notesOnProjectAbove } from "./detect/project-root.js";
import { type ProjectScan, packageManagerOf, scanProject } from "./detect/project-scan.js";
import { detectSpecs, type FoundSpecs, hasNodeFiles } from "./detect/specs.js";
import { checkOf, type Suite } from "./detect/suite.js";
import { detectSuites } from "./detect/suites.js";
import { createExampleTwin, EXAMPLE_TWIN } from "./example-twin.js";
import { type Runner, type RunnerAt, runnersInChecks } from "./runners.js";
import { uniqueNames } from "./skeletons/names.js";

const TWIN_CHECK = { kind: "twin", files: ["twin/*.twin.ts"] };

export const FIRST_SPEC = creation(DEFAULT_SPEC_FOLDER, {
  id: "spec-first",
  kind: "spec",
  title: "First spec",
  intent: "Replace this with something that your software must do",
  criteria: [
    { id: "REQ-1", given: "a starting state", when: "something happens", then: "this is the result" },
  ],
});

export interface Initialised {
  /** Absolute. Every other path is relative to it. */
  root: string;
  /** The first of `runners`. */
  runner: Runner;
  runners: RunnerAt[];
  /** What was found for a new lackmus.json. */
  specs: FoundSpecs[];
  packageManager?: string;
  workspace: { packages: string[]; solutions: string[] };
  created: string[];
  kept: string[];
  /** The test script of package.json, if the new check does not stand for it. */
  unknownScript?: string;
  /** What was left out, and what has to be done before the gate can run. */
  notes: string[];
}

interface Plan extends Pick<Initialised, "runners" | "specs" | "unknownScript" | "notes"> {
  needsFirstSpec: boolean;
  /** Nothing if there is one. */
  config?: object;
}

export async function init(root: string, { twin = false } = {}): Promise<Initialised> {
  const existing = exists(join(root, CONFIG_FILE)) ? openProject(root).config : undefined;
  if (!existing) refuseMisnamedConfigIn(root);
  const scan = await scanProject(root);
  const { needsFirstSpec, config, ...plan } = existing
    ? planWithExistingConfig(existing, scan, twin)
    : planNewConfig(scan, twin);
  const result: Initialised = {
    root,
    runner: plan.runners[0]?.runner ?? "node",
    ...plan,
    packageManager: packageManagerOf(scan),
    workspace: { packages: scan.members, solutions: solutionsIn(scan).map(({ file }) => file) },
    created: config ? [CONFIG_FILE] : [],
    kept: [
      ...(existing ? [CONFIG_FILE] : []),
      ...(hasNodeFiles(root) ? [DEFAULT_SPEC_FOLDER] : []),
      ...(twin && scan.has(EXAMPLE_TWIN) ? [EXAMPLE_TWIN] : []),
    ],
  };
  if (needsFirstSpec) {
    applyChanges(root, [FIRST_SPEC]);
    result.created.push(FIRST_SPEC.file);
  }
  const database = twin ? databaseAdvice(root, scan.files) : undefined;
  if (database) result.notes.push(`Migrations: ${database.text}`, `  Give httpService: ${database.option}`);
  if (twin) result.created.push(...createExampleTwin(root, database?.option));
  // Last, so that a run which failed midway can be repeated.
  if (config) createFile(join(root, CONFIG_FILE), `${JSON.stringify(config, null, 2)}\n`);
  return result;
}

function planNewConfig(scan: ProjectScan, twin: boolean): Plan {
  const { suites, unknownScript, notes } = detectSuites(scan);
  const { found, notes: onSpecs } = detectSpecs(scan);
  return {
    runners: suites.map(({ runner, folder }) => ({ runner, folder })),
    specs: found,
    unknownScript,
    notes: [...notesOnProjectAbove(scan.root), ...notes, ...onSpecs],
    needsFirstSpec: found.length === 0,
    config: {
      $schema: "./node_modules/lackmus/schemas/lackmus.schema.json",
      version: CONFIG_FORMAT_VERSION,
      specs: found.length > 0 ? found.flatMap(({ entries }) => entries) : [DEFAULT_SPEC_FOLDER],
      // The example twin starts a service of its own.
      checks: { ...checksFor(suites, scan), ...(twin && { twin: { ...TWIN_CHECK, needs: [] } }) },
    },
  };
}

function planWithExistingConfig({ specs, checks }: Config, scan: ProjectScan, twin: boolean): Plan {
  const configured = runnersInChecks(checks);
  const runners = configured.length > 0 ? configured : detectSuites(scan).suites;
  const hasTwinCheck = Object.values(checks).some(({ kind }) => kind === "twin");
  const lacksNodes = specs.includes(DEFAULT_SPEC_FOLDER) && !hasNodeFiles(scan.root);
  const entries = lacksNodes ? detectSpecs(scan).found.flatMap((found) => found.entries) : [];
  const notes = [
    entries.length > 0 &&
      `"specs" stands for ${DEFAULT_SPEC_FOLDER}, which holds no node. List these in its place: ${quoteAll(entries)}`,
    // With "specs": [], the example alone would make a gate green.
    twin &&
      !hasTwinCheck &&
      `Once the twin drives your service, add to "checks": "twin": ${JSON.stringify(TWIN_CHECK)}`,
  ];
  return {
    runners: runners.map(({ runner, folder }) => ({ runner, folder })),
    specs: [],
    notes: notes.filter((note) => note !== false),
    needsFirstSpec: lacksNodes && entries.length === 0,
  };
}

/** One suite is `unit`. Several are told apart by their folder, or at the top by their runner. */
function checksFor(suites: Suite[], scan: ProjectScan): Record<string, unknown> {
  const unique = uniqueNames();
  const independent = independentAmong(suites, scan);
  const nameOf = ({ runner, folder }: Suite): string =>
    suites.length === 1 ? "unit" : unique(`unit-${folder.replace(/[^\p{L}\p{N}]+/gu, "-") || runner}`);
  return Object.fromEntries(
    suites.map((suite) => [nameOf(suite), checkOf(suite, independent.includes(suite))]),
  );
}
