// Finds the source files that may hold a report's tests, and reads them.

import { lstatSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { Disk } from "../../../guard/trees/disk.js";
import { ignoreRulesOn, list, seenIn, trackedAmong } from "../../../guard/trees/listing.js";
import { type Language, languageOf } from "../../../source/languages.js";
import { lenientDecoderFor } from "../../../support/encoding.js";
import { unique } from "../../../support/lists.js";
import type { CheckContext } from "../../context.js";
import { nameSchemeOf, type ProjectTexts } from "./naming.js";

export type ProjectContext = Pick<CheckContext, "root" | "isolation">;

const LIKELY_TEST_FILE = /test|spec|e2e|\.(cs|fsx?|rs)$/i;
const MAX_FILE_BYTES = 64 * 1024 * 1024;
const MARKER_START = /\[\s*spot\s*:|\bTrait(?:Attribute)?\s*\(\s*@?"spot"/gi;
const MAX_LOOK_BACK = 500;
const TEST_STARTS: Record<Language, RegExp> = {
  javascript: /\b[xf]?(test|it|describe|suite)(\.(?![cm]?[jt]sx?\b)\w+[(.`<]|\(\s*(["'`]|[\w.]+,)|\($)/m,
  python: /\bdef test|\bclass Test|@pytest\./,
  go: /\bfunc (Test|Fuzz|Example)|\.Run\(/,
  java: /@\w*Test\b|\bvoid \w+\(/,
  csharp: /\[(\w*(Fact|Theory)|Test\w*|Trait)[\](,]|\b(void|Task) \w+\(/,
  rust: /#\[(\w+::)*(rs)?test\b/,
  fsharp: /\[<\w|\blet (``|\w+ ?\(\) ?=)|\bmember \w+\./,
};

/** Without what .gitignore leaves out, installed packages and links. No rule hides a protected file. */
export function filesIn({ root, isolation }: ProjectContext): string[] {
  const disk = new Disk(root);
  const protectedFiles = (isolation?.fileTrust?.protectedFiles ?? []).map((path) => relative(root, path));
  const isTracked = trackedAmong(protectedFiles.filter((path) => nameSchemeOf(path)));
  return seenIn(list(disk, { isIgnored: ignoreRulesOn(disk), isTracked }));
}

/** A runner that works in api/ writes test/a.js for api/test/a.js, though the project may have a test/a.js too. */
export function endsOfOtherPaths<File extends string | undefined>(
  context: ProjectContext,
  files: File[],
): Set<File> {
  if (!files.some(Boolean)) return new Set();
  const endsOf = (path: string): string[] =>
    [...path.matchAll(/\//g)].map(({ index }) => path.slice(index + 1));
  // A file that the report names in full is not the one that it means by a shorter path.
  const reported = new Set<string | undefined>(files);
  const ends = new Set<string | undefined>(
    filesIn(context)
      .filter((path) => !reported.has(path))
      .flatMap(endsOf),
  );
  return new Set(files.filter((file) => ends.has(file)));
}

/** Those that the report names. If it has a case without a file, any other may be that case's. */
export function sourceFilesFor(
  context: ProjectContext,
  reported: Set<string | undefined>,
): { likely: string[]; others: string[] } {
  const named = [...reported].filter((file) => file !== undefined);
  const files = unique([...named, ...(reported.has(undefined) ? filesIn(context) : [])]).filter((file) =>
    nameSchemeOf(file),
  );
  const isLikely = (file: string): boolean => reported.has(file) || mayBeTestFile(file);
  return { likely: files.filter(isLikely), others: files.filter((file) => !isLikely(file)) };
}

/** A letter in an old code page costs only the name that it stands in. What cannot be read holds no marker. */
export function projectTextOf(root: string, file: string): string {
  try {
    const stats = lstatSync(join(root, file));
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return "";
    const bytes = readFileSync(join(root, file));
    return lenientDecoderFor(bytes).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    return "";
  }
}

export function mayBeTestFile(file: string): boolean {
  return LIKELY_TEST_FILE.test(file) && nameSchemeOf(file) !== undefined;
}

/** For text that is not parsed: a comment, or a file that is not named as a test. */
export function looksLikeTest(file: string, text: string): boolean {
  const language = languageOf(file);
  return language !== undefined && TEST_STARTS[language].test(text);
}

/** The project on disk, for `declarationsOf`. */
export function sourcesAt(context: ProjectContext): ProjectTexts {
  return {
    root: context.root,
    files: () => filesIn(context),
    textOf: (file) => projectTextOf(context.root, file),
  };
}

/** Avoids parsing a file whose markers are all in the names of its tests. */
export function mayHoldMarkers(text: string): boolean {
  for (const { 0: found, index } of text.matchAll(MARKER_START)) {
    const before = text.slice(Math.max(0, index - MAX_LOOK_BACK), index);
    const onItsLine = before.slice(before.lastIndexOf("\n") + 1);
    if (!found.startsWith("[") || !/["'`]/.test(onItsLine) || /\/\/|[#*]/.test(onItsLine)) return true;
  }
  return false;
}
