// Of the documents that one entry of "specs" matches, tells the specs from the notes that lie beside them.

import { folderOf, foldersAbove, nameOf } from "../../support/paths.js";
import { DEFAULT_SPEC_FOLDER } from "../nodes.js";
import { isDocument, isGherkin } from "./read.js";

/** What spec-kit, Kiro and OpenSpec write beside a spec. These files repeat its ids, and have ids of their own for tasks. */
const COMPANION =
  /^(?:plan|tasks|design|research|data-model|quickstart|proposal|project|agents|claude)\.mdx?$/i;
const COMPANION_FOLDER = /^(?:checklists|contracts)$/;
const MAIN_FILE = /^(?:spec|requirements|bugfix)\.mdx?$/i;

/** Where several entries match a file, the first of these counts. */
const ROLES = [
  // It must yield a criterion.
  "spec",
  // A README among documents, or a document among nodes. It is read, and may yield nothing.
  "optional",
  // A document in .spot, or a README among nodes. It is not read, so it must hold no criterion.
  "note",
  // A plan or a task list. It is not read, so it must hold no further id like those of the specs.
  "companion",
  // An archived change, which the specs have taken in.
  "archived",
  // A file in a format that is not read. It must hold no requirement.
  "other",
] as const;

export type FileRole = (typeof ROLES)[number];

export function isRead(role: FileRole): boolean {
  return role === "spec" || role === "optional";
}

export function readAmong(roles: Map<string, FileRole>): string[] {
  return [...roles].flatMap(([file, role]) => (isRead(role) ? file : []));
}

export function strongerOf(role: FileRole, other: FileRole = role): FileRole {
  return ROLES.indexOf(role) < ROLES.indexOf(other) ? role : other;
}

export function isReadme(file: string): boolean {
  return /^readme\./i.test(nameOf(file));
}

function isInStore(file: string): boolean {
  return file.split("/").includes(DEFAULT_SPEC_FOLDER);
}

/** `matches` are all the files that `entry` names, nodes too. */
export function rolesOf(entry: string, matches: string[]): Map<string, FileRole> {
  const documents = matches.filter(isDocument);
  const hasNodes = documents.length < matches.length;
  const isCompanion = companionsAmong(documents);
  const hasCurrent = !documents.every(isArchived);
  const roleOf = (file: string): FileRole => {
    if (isInStore(file) && !isDocument(entry)) return "note";
    if (isGherkin(file)) return "spec";
    if (hasNodes && isReadme(file)) return "note";
    if (hasCurrent && isArchived(file)) return "archived";
    if (isCompanion(file)) return "companion";
    return hasNodes || (isReadme(file) && documents.length > 1) ? "optional" : "spec";
  };
  return new Map(documents.map((file) => [file, roleOf(file)]));
}

export function isArchived(file: string): boolean {
  return /(?:^|\/)changes\/archive\//.test(file);
}

function companionsAmong(documents: string[]): (file: string) => boolean {
  const mains = documents.filter((file) => MAIN_FILE.test(nameOf(file)));
  const homes = new Set(mains.map(folderOf));
  // OpenSpec keeps a change's proposal, and the project's notes, above a folder named specs.
  for (const folder of mains.flatMap(foldersAbove))
    if (nameOf(folder) === "specs") homes.add(folderOf(folder));
  return (file) =>
    (COMPANION.test(nameOf(file)) && homes.has(folderOf(file))) ||
    ((!homes.has(folderOf(file)) || folderOf(file).endsWith("/checklists")) &&
      foldersAbove(file).some(
        (folder) => COMPANION_FOLDER.test(nameOf(folder)) && homes.has(folderOf(folder)),
      ));
}
