// Tells what has happened to a project since its verdict, so that an old green does not pass for today's.

import { lstatSync } from "node:fs";
import type { Workspace } from "../../guard/base.js";
import { hashOfProject, projectEntriesOf } from "../../guard/content-hash.js";
import { headOf } from "../../guard/trees/git.js";
import { unique } from "../../support/lists.js";
import { folderOf, seenFrom } from "../../support/paths.js";
import { isReportFile } from "./document.js";
import type { Report } from "./schema.js";

const MAX_NAMED = 5;
/** A log that takes the command's output is written to a moment later. */
const GRACE_MS = 250;

export function changesSince(
  { measuredAt, commit, guard, state }: Report,
  workspace: Workspace,
): Report["since"] {
  if (state !== "ended" || measuredAt === undefined) return undefined;
  const { disk, prefix } = workspace;
  const entries = projectEntriesOf(workspace);
  if (guard?.hash === hashOfProject(entries, prefix)) return undefined;
  // The hash alone would cry wolf: it covers what the checks wrote, and an earlier report.
  const isNewer = (path: string): boolean =>
    (lstatSync(disk.pathOf(path), { throwIfNoEntry: false })?.ctimeMs ?? 0) >
    Date.parse(measuredAt) + GRACE_MS;
  const written = [...entries.keys()].filter(isNewer);
  // Only its folder tells of a deleted file. The project's own is left out, since much else touches that.
  const explained = new Set([prefix, ...written.map(folderOf)]);
  const thinned = unique([...entries.keys()].map(folderOf)).filter(
    (path) => !explained.has(path) && isNewer(path),
  );
  const files = [
    ...written.filter((path) => !isReportFile(disk.pathOf(path))),
    ...thinned.map((path) => `${path}/`),
  ].map((path) => seenFrom(prefix, path));
  const head = headOf(disk.top);
  if (files.length === 0 && head === commit) return undefined;
  return { ...(head !== commit && { commit: head }), files: files.slice(0, MAX_NAMED), count: files.length };
}
