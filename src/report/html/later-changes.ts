// Tells what has happened to a project since its checks began, so that an old green does not pass for today's.

import { lstatSync, type Stats } from "node:fs";
import type { Workspace } from "../../guard/base.js";
import { contentHashOf } from "../../guard/content-hash.js";
import { CODE_FILE } from "../../guard/protected/naming.js";
import { Disk } from "../../guard/trees/disk.js";
import { headCommitOf, indexedFiles } from "../../guard/trees/git.js";
import { ignoreRulesWithin, list, trackedAmong } from "../../guard/trees/listing.js";
import { idOf } from "../../guard/trees/tree.js";
import { unique } from "../../support/lists.js";
import { folderOf, isWithin, seenFrom } from "../../support/paths.js";
import { isReportFile } from "./report-file.js";
import type { Report, StoredFiles } from "./schema.js";

const MAX_NAMED = 5;
const SHA1_DIGITS = 40;
/** Logs and caches. They count only if git tracks them. */
const BY_PRODUCT =
  /(^|\/)\.(\w*cache|nyc_output|coverage|stryker-tmp)(\/|$)|\.(log|pid|tsbuildinfo)$|^lackmus-report\.html$/i;
/** Where runners write about their run. A project may keep its own files under such a name too. */
const RESULTS = /^(coverage|reports?|test-?results|playwright-report)\//i;
/** The scripts and pages that Istanbul and Playwright put among their results. */
const RESULTS_SOURCE = /\/(prettify|sorter|block-navigation)\.js$|^(test-?results|playwright-report)\//i;
const BUILD = /(^|\/)(dist|build|out)\//;
const SAVED_BY_TWIN = /\.counterexamples$/;
const DOCUMENT = /\.(mdx?|markdown|feature|lean)$/;
const SETTINGS = /(^|\/)\.env(\.[^/]*)?$/;

export function laterChangesOf(
  report: Report,
  stored: StoredFiles | undefined,
  workspace: Workspace,
): Report["laterChanges"] {
  const { startedAt, measuredAt, commit, guard, state } = report;
  if (state !== "ended" || startedAt === undefined || measuredAt === undefined) return undefined;
  if (!stored && guard?.hash === contentHashOf(workspace)) return undefined;
  const times = { startedMs: Date.parse(startedAt), endedMs: Date.parse(measuredAt) };
  const files = changedFiles(stored ?? { ids: {}, edited: [], outputs: [] }, times, workspace)
    .map((path) => seenFrom(workspace.prefix, path))
    .sort();
  const head = headCommitOf(workspace.disk.top);
  // Without its files, only the hash shows that one of them is gone.
  if (files.length === 0 && (stored || (!guard && head === commit))) return undefined;
  return { ...(head !== commit && { commit: head }), files: files.slice(0, MAX_NAMED), count: files.length };
}

function changedFiles(
  { ids, edited, outputs }: StoredFiles,
  { startedMs, endedMs }: { startedMs: number; endedMs: number },
  { disk: { top }, prefix }: Workspace,
): string[] {
  const judged = new Map(Object.entries(ids));
  const disk = new Disk(
    top,
    [...judged.values()].some(({ length }) => length > SHA1_DIGITS) ? "sha256" : "sha1",
  );
  const now = disk.entriesOf(judged.keys());
  const isTracked = trackedAmong(indexedFiles(top).filter((path) => isWithin(prefix, path)));
  const folders = new Set([...judged.keys()].map(folderOf));
  const local = (path: string): string => seenFrom(prefix, path);
  const statsOf = (path: string): Stats | undefined =>
    lstatSync(disk.pathOf(path), { throwIfNoEntry: false });
  const isNew = ([path, standing]: [string, string]): boolean => {
    const stats = judged.has(path) ? undefined : statsOf(path);
    if (!stats || stats.ctimeMs <= startedMs) return false;
    if (stats.size === 0 && !CODE_FILE.test(path)) return false;
    const isLater = stats.ctimeMs > endedMs;
    if (standing !== "seen") return SETTINGS.test(path) || (isLater && CODE_FILE.test(path));
    // What came during the run is a check's own work, unless it is source, or lies among judged files.
    const folder = folderOf(path);
    const isAmongJudged = folder !== prefix && folders.has(folder) && !SAVED_BY_TWIN.test(folder);
    return isLater || isTracked(path) || isAmongJudged || (isSource(path) && !BUILD.test(local(path)));
  };
  const isResultOfRun = (path: string): boolean =>
    RESULTS.test(local(path)) &&
    (!isSource(path) || RESULTS_SOURCE.test(local(path))) &&
    (statsOf(path)?.ctimeMs ?? 0) <= endedMs;
  // The shell makes the file that takes a command's output before that starts.
  const empty = idOf(Buffer.alloc(0), disk.algorithm);
  const written = new Set(outputs);
  const isOutput = (path: string): boolean =>
    written.has(path) ||
    (path.endsWith(".html") && isReportFile(disk.pathOf(path))) ||
    (!isTracked(path) &&
      (BY_PRODUCT.test(local(path)) ||
        isResultOfRun(path) ||
        (judged.get(path) === empty && !isSource(path))));
  const listed = list(disk, { isIgnored: ignoreRulesWithin(prefix, disk), isTracked }).files;
  return unique([
    ...edited,
    ...[...judged].filter(([path, id]) => now.get(path)?.id !== id).map(([path]) => path),
    ...[...listed].filter((file) => isWithin(prefix, file[0]) && isNew(file)).map(([path]) => path),
  ]).filter((path) => !isOutput(path));
}

function isSource(path: string): boolean {
  return CODE_FILE.test(path) || DOCUMENT.test(path);
}
