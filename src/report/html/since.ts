// Tells what has happened to a project since its verdict, so that an old green does not pass for today's.

import { lstatSync } from "node:fs";
import type { Workspace } from "../../guard/base.js";
import { hashOfProject, projectEntriesOf } from "../../guard/content-hash.js";
import { headOf, indexedFiles } from "../../guard/trees/git.js";
import { ignoreRulesOn } from "../../guard/trees/listing.js";
import { exists } from "../../support/files.js";
import { unique } from "../../support/lists.js";
import { folderOf, seenFrom, under } from "../../support/paths.js";
import { isReportFile } from "./report-file.js";
import type { Report } from "./schema.js";

const MAX_NAMED = 5;
/** A log that takes the command's output is written to a moment later. */
const GRACE_MS = 250;
/** A loop and sync-tests change files on purpose. */
const ONLY_MEASURE = ["gate", "diff"];

export function changesSince(
  { startedAt, measuredAt, command, commit, guard, state }: Report,
  topNames: string[],
  workspace: Workspace,
): Report["since"] {
  if (state !== "ended" || measuredAt === undefined) return undefined;
  const { disk, prefix } = workspace;
  const entries = projectEntriesOf(workspace);
  if (guard?.hash === hashOfProject(entries, prefix)) return undefined;
  // The hash alone would cry wolf: it covers what the checks wrote, and an earlier report.
  // But what git tracks is no output of a check, so there an edit during the run counts too.
  const tracked = new Set(guard && ONLY_MEASURE.includes(command) ? indexedFiles(disk.top) : []);
  const isNewer = (path: string): boolean =>
    (lstatSync(disk.pathOf(path), { throwIfNoEntry: false })?.ctimeMs ?? 0) >
    (tracked.has(path) ? Date.parse(startedAt ?? measuredAt) : Date.parse(measuredAt) + GRACE_MS);
  const written = [...entries.keys()].filter(isNewer);
  // Only its folder tells of a deleted file. Much else touches the project's own, so there the names tell.
  const explained = new Set([prefix, ...written.map(folderOf)]);
  const thinned = unique([...entries.keys()].map(folderOf)).filter(
    (path) => !explained.has(path) && isNewer(path),
  );
  const isIgnored = ignoreRulesOn(disk);
  const gone = topNames
    .map((name) => under(prefix, name))
    .filter((path) => !exists(disk.pathOf(path)) && !isIgnored(path, false) && !isIgnored(path, true));
  const files = [
    ...written.filter((path) => !isReportFile(disk.pathOf(path))),
    ...gone,
    ...thinned.map((path) => `${path}/`),
  ].map((path) => seenFrom(prefix, path));
  const head = headOf(disk.top);
  if (files.length === 0 && head === commit) return undefined;
  return { ...(head !== commit && { commit: head }), files: files.slice(0, MAX_NAMED), count: files.length };
}
