// Runs twins on their own, without the graph: the files given, else those that the checks list.

import { dirname, relative, resolve } from "node:path";
import { orphanedFolders } from "../checks/twin/orphans.js";
import { runTwinFile, type TwinFileRun } from "../checks/twin/process.js";
import { findTwinFiles, type TwinResults } from "../checks/twin/twin.js";
import { findRoot, openProject, type Project } from "../config/project.js";
import { type CheckConfigOf, TWIN_FILE_PATTERN } from "../config/schema.js";
import { mistake } from "../support/errors.js";
import { exists, foldersUpFrom } from "../support/files.js";
import { expand } from "../support/globs.js";
import { MAX_TIMEOUT_MS } from "../support/limits.js";
import { groupBy } from "../support/lists.js";
import { quote } from "../support/text.js";
import { type Budget, resolveBudget, shareOf } from "../twin/budget.js";
import { conclude } from "../twin/conclude.js";
import { counterexampleFolderOf } from "../twin/saved/folder.js";
import { readSaved, type SavedFor } from "../twin/saved/store.js";
import { withDraftSaved, withoutDraft } from "../twin/saved/write.js";
import { planOf, type Shard, type ShardFile, type ShardResult, shardResultOf } from "./shards.js";

export interface TwinsOptions
  extends Partial<Budget>,
    Pick<TwinFileRun, "cwd" | "workers" | "replay" | "litmus" | "corpus" | "onOutput" | "onProgress"> {
  files: string[];
  /** Whether a new counterexample gets its file. */
  saves: boolean;
  shard?: Shard;
}

interface TwinFile {
  root: string;
  file: string;
  /** The check that lists it, whose settings are the defaults. */
  check?: CheckConfigOf<"twin">;
}

export async function runTwins(options: TwinsOptions): Promise<TwinResults & { shard?: ShardResult }> {
  const { cwd, replay, litmus, shard } = options;
  const saved = replay === undefined ? undefined : readSaved(cwd, replay);
  const all: TwinResults = { results: [], problems: [] };
  const shardFiles: ShardFile[] = [];
  const toRun = filesToRun(options, saved);
  const recalls = (shard?.index ?? 1) === 1;
  for (const [root, ofProject] of recalls && !saved ? groupBy(toRun, ({ root }) => root) : []) {
    const files = ofProject.map(({ file }) => file);
    all.problems.push(...orphanedFolders(root, files, options.files.length === 0));
  }
  for (const { root, file, check } of toRun) {
    const whole = budgetFor(options, check);
    const run = await runTwinFile({
      ...options,
      root,
      file,
      budget: shard ? shareOf(whole, shard.index - 1, shard.total) : whole,
      workers: replay || litmus ? undefined : (options.workers ?? check?.workers),
      recalls,
      corpus: options.corpus && resolve(cwd, options.corpus),
      replay: replay && relative(root, resolve(cwd, replay)),
      env: check?.env ?? {},
      timeoutMs: MAX_TIMEOUT_MS,
    });
    // Saved here and not by each worker, so that only the counterexample that is shown gets a file.
    const records = run.records.map((record) => ({
      ...(options.saves ? withDraftSaved(root, record) : withoutDraft(record)),
      seed: whole.seed,
    }));
    all.results.push(...records.map((record) => conclude(record, file)));
    all.problems.push(...run.problems);
    if (shard)
      shardFiles.push({
        file,
        plan: planOf(root, file, { ...whole, seed: options.seed ?? check?.seed }),
        records,
      });
  }
  if (saved && all.results.length + all.problems.length === 0) {
    const fix = "Name the twin's file too: lackmus twin FILE --replay COUNTEREXAMPLE.";
    throw mistake(`No twin is named ${quote(saved.twin)}.`, fix, { file: saved.file });
  }
  return { ...all, shard: shard && shardResultOf(shard, shardFiles, cwd) };
}

function budgetFor(options: TwinsOptions, check: CheckConfigOf<"twin"> | undefined): Budget {
  const { seed = check?.seed, runs, steps, timeMs, shrinkTimeMs, shard, litmus, replay } = options;
  const limits = [runs, steps, timeMs].every((limit) => limit === undefined)
    ? check
    : { runs, steps, timeMs };
  const concurrency = litmus || replay ? undefined : (options.concurrency ?? check?.concurrency);
  const failures = options.failures ?? check?.failures;
  const budget = resolveBudget({
    ...limits,
    seed,
    concurrency,
    failures,
    shrinkTimeMs,
    keepGoing: options.keepGoing ?? check?.keepGoing,
  });
  if (shard && Math.min(budget.runs ?? Infinity, budget.steps ?? Infinity) < shard.total) {
    const fix = "The shards share --runs and --steps, so raise those, or use --time.";
    throw mistake(`There is too little to run for ${shard.total} shards.`, fix);
  }
  return budget;
}

function filesToRun({ cwd, files }: TwinsOptions, saved: SavedFor | undefined): TwinFile[] {
  const home = (saved && homeOf(cwd, saved)) ?? cwd;
  if (files.length > 0)
    return findTwinFiles(cwd, files, () => undefined).map((file) => inItsProject(home, resolve(cwd, file)));
  const named = saved?.twinFile && resolve(findRoot(home) ?? home, saved.twinFile);
  return named && exists(named) ? [inItsProject(home, named)] : listedFiles(openProject(home));
}

/** The project of a counterexample that still lies beside its twin, which may have no lackmus.json. */
function homeOf(cwd: string, { file, twinFile }: SavedFor): string | undefined {
  const folder = dirname(resolve(cwd, file));
  const isHome = (home: string): boolean =>
    twinFile !== undefined && resolve(home, counterexampleFolderOf(twinFile)) === folder;
  return findRoot(folder) ?? [...foldersUpFrom(folder)].find(isHome);
}

function twinChecks({ config }: Project): [string, CheckConfigOf<"twin">][] {
  return Object.entries(config.checks).filter(
    (entry): entry is [string, CheckConfigOf<"twin">] => entry[1].kind === "twin",
  );
}

/** A twin runs in the project that holds it, wherever the command is typed. */
function inItsProject(home: string, path: string): TwinFile {
  const project = openProject(findRoot(dirname(path)) ?? home);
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
