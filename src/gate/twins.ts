// Runs twins on their own, without the graph: the files given, else those that the checks list.

import { dirname, relative, resolve } from "node:path";
import { findTwinFiles, TWIN_FILE_PATTERN } from "../checks/twin.js";
import { runTwinFile, type WorkerReply } from "../checks/twin-process.js";
import { findRoot, openProject, type Project } from "../config/project.js";
import type { CheckConfigOf } from "../config/schema.js";
import { expand } from "../support/globs.js";
import { MAX_TIMEOUT_MS } from "../support/options.js";
import { type Budget, resolveBudget } from "../twin/budget.js";

export interface TwinsOptions extends Partial<Budget> {
  cwd: string;
  files: string[];
  concurrency?: number;
  /** Gets what the twin files print. */
  onOutput(text: string): void;
}

interface TwinFile {
  root: string;
  file: string;
  /** The check that lists it, whose settings are the defaults. */
  check?: CheckConfigOf<"twin">;
}

export async function runTwins({
  cwd,
  files,
  concurrency,
  onOutput,
  seed,
  runs,
  steps,
}: TwinsOptions): Promise<WorkerReply> {
  const all: WorkerReply = { results: [], problems: [] };
  for (const { root, file, check } of files.length > 0
    ? givenFiles(cwd, files)
    : listedFiles(openProject(cwd))) {
    const limits = runs === undefined && steps === undefined ? check : { runs, steps };
    const budget = resolveBudget({ ...limits, seed: seed ?? check?.seed });
    const run = await runTwinFile({
      root,
      cwd,
      file,
      budget,
      concurrency,
      onOutput,
      env: check?.env ?? {},
      timeoutMs: MAX_TIMEOUT_MS,
    });
    all.results.push(...run.results);
    all.problems.push(...run.problems);
  }
  return all;
}

function twinChecks({ config }: Project): [string, CheckConfigOf<"twin">][] {
  return Object.entries(config.checks).filter(
    (entry): entry is [string, CheckConfigOf<"twin">] => entry[1].kind === "twin",
  );
}

/** A twin runs in the project that holds it, wherever the command is typed. */
function givenFiles(cwd: string, entries: string[]): TwinFile[] {
  return findTwinFiles(cwd, entries, () => undefined).map((given) => {
    const path = resolve(cwd, given);
    const project = openProject(findRoot(dirname(path)) ?? cwd);
    const { root } = project;
    const file = relative(root, path);
    const lists = ({ files }: CheckConfigOf<"twin">): boolean =>
      files.some((entry) => expand(root, entry, TWIN_FILE_PATTERN).includes(file));
    return {
      root,
      file,
      check: twinChecks(project)
        .map(([, check]) => check)
        .find(lists),
    };
  });
}

function listedFiles(project: Project): TwinFile[] {
  const { root } = project;
  const checks = twinChecks(project);
  if (checks.length === 0)
    return findTwinFiles(root, [TWIN_FILE_PATTERN], () => undefined).map((file) => ({ root, file }));
  return checks.flatMap(([name, check]) =>
    findTwinFiles(root, check.files, (index) => project.placeOf(["checks", name, "files", index])).map(
      (file) => ({ root, file, check }),
    ),
  );
}
