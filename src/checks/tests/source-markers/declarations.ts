// Says which declarations the tests of a report came from, also where the report names no file.

import { markersIn } from "../../../core/judge/markers.js";
import type { Evidence, ReportedName } from "../../../core/results/evidence.js";
import { addTo, groupBy } from "../../../support/lists.js";
import { DeclarationIndex, type Declared } from "./declaration-index.js";
import { looksLikeTest, mayBeTestFile } from "./files.js";
import { nameSchemeOf, type ProjectTexts } from "./naming.js";
import { readSource } from "./source.js";

const WORD = /[\p{L}\p{N}_]+/gu;

/**
 * Each test's declarations: none if it was not found, and several if the report does not tell them apart.
 * Only the files that may hold one of these tests are parsed, so ask for no more tests than you need.
 */
export function declarationsOf<Test extends Pick<Evidence, "name" | "file" | "reported">>(
  tests: Test[],
  { root, files, textOf }: ProjectTexts,
): Map<Test, Declared[]> {
  const found = new Map<Test, Declared[]>();
  const search = (among: Test[], paths: () => string[], isLoose: boolean): void => {
    const open = among.filter((test) => !found.has(test));
    const sources = (open.length > 0 ? paths() : []).flatMap((file) => {
      const scheme = isLoose ? nameSchemeOf(file)?.loose : nameSchemeOf(file);
      return scheme ? readSource({ root, file, textOf }, scheme) : [];
    });
    for (const [scheme, own] of groupBy(sources, ({ scheme }) => scheme)) {
      const index = new DeclarationIndex(own, scheme);
      for (const test of open)
        for (const origin of index.originsOf(nameOf(test), test.file)) addTo(found, test, origin);
    }
  };

  for (const [file, own] of groupBy(tests, ({ file }) => file)) {
    const choices =
      file === undefined ? filesFor(own.map(nameOf), { files: files(), textOf }) : [() => [file]];
    for (const isLoose of [false, true]) for (const paths of choices) search(own, paths, isLoose);
  }
  return new Map(tests.map((test) => [test, found.get(test) ?? []]));
}

/** Without its outcome, so that a suite is found too. */
function nameOf({ name, reported }: Pick<Evidence, "name" | "reported">): ReportedName {
  const { suites = [], className, method, files } = reported ?? {};
  return { name: reported?.name ?? name, suites, className, method, files };
}

/** Where to look for tests that have no file, the likeliest and cheapest first. */
function filesFor(
  tests: ReportedName[],
  { files, textOf }: Pick<ProjectTexts, "textOf"> & { files: string[] },
): (() => string[])[] {
  const searchWords = new Set(tests.flatMap(searchWordsOf));
  const hasSearchWord = (file: string): boolean =>
    textOf(file)
      ?.match(WORD)
      ?.some((word) => searchWords.has(word)) ?? false;
  const likely = files.filter(mayBeTestFile);
  const others = files.filter((file) => nameSchemeOf(file) && !mayBeTestFile(file));
  return [
    () => likely.filter(hasSearchWord),
    () => others.filter((file) => looksLikeTest(file, textOf(file) ?? "") && hasSearchWord(file)),
    // Only a title can be computed as a whole.
    () => likely.filter((file) => nameSchemeOf(file)?.isByTitle),
  ];
}

/** Words that the file of a test holds: its name, or of a title the id in its marker, or else the longest. */
function searchWordsOf({ method, name }: ReportedName): string[] {
  const own = (method ?? name).split(" > ").at(-1) ?? "";
  if (/^\w+(::\w+)+$/.test(own)) return own.split("::");
  if (/^(Test|Fuzz)\S*\/\S*$/.test(own)) return own.split("/").filter((part) => /^(Test|Fuzz)/.test(part));
  const start = own.split(/(?<=\S)[([]/)[0] ?? "";
  const text = start.includes(" ")
    ? (markersIn([own]).claims[0] ?? start)
    : start.slice(start.lastIndexOf(".") + 1);
  return [...(text.match(WORD) ?? [])].sort((a, b) => b.length - a.length).slice(0, 1);
}
