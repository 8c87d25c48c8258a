// The old and the new expectation of a test, for a person to compare: its assertion, or else its row, fixture or snapshot.

import { structuredPatch } from "diff";
import { withoutSecrets } from "../../output/in-files.js";
import { stemOf } from "./classify-changes.js";
import { assertionKey } from "./rewording.js";
import type { BaseTest } from "./runs.js";
import type { TestText, TreeSources } from "./sources.js";
import { sharedPart, subtract, wordsIn } from "./words.js";

const MAX_LINES = 8;
const MAX_LINE_LENGTH = 200;
const MAX_FILES = 50;
const DIFF_TIMEOUT_MS = 1000;

export interface Excerpt {
  /** From the top of the repository. */
  path: string;
  /** In the new version, from 1. */
  line: number;
  before: string;
  after: string;
}

/** Some lines of two versions of a file. A range is its first line, from 1, and how many. */
interface Hunk {
  paths: [string, string];
  ranges: [[number, number][], [number, number][]];
  /** With the lines around it. */
  words: Set<string>;
}

/** `changed` are the files that hold tests or what they use. */
export function excerpter(
  versions: [TreeSources, TreeSources],
  changed: string[],
): (test: BaseTest) => Excerpt | undefined {
  const [base, now] = versions;
  const [hunks, concealed] = [new Map<string, Hunk[]>(), new Map<string, string[][]>()];
  const hunksOf = (path: string): Hunk[] => {
    const [before, after] = versions.map((version) => ({ path, line: 1, text: version.textOf(path) }));
    if (!hunks.has(path) && before && after) hunks.set(path, hunksBetween(before, after));
    return hunks.get(path) ?? [];
  };
  const shown = ({ paths, ranges }: Hunk): Excerpt => {
    const key = paths.join("\0");
    if (!concealed.has(key))
      concealed.set(
        key,
        withoutSecrets([base.textOf(paths[0]), now.textOf(paths[1])]).map((text) => text.split("\n")),
      );
    const [before = "", after = ""] = ranges.map((some, side) =>
      tidied(
        some.flatMap(
          ([line, amount]) => concealed.get(key)?.[side]?.slice(line - 1, line - 1 + amount) ?? [],
        ),
      ),
    );
    return { path: paths[1], line: ranges[1][0]?.[0] ?? 1, before, after };
  };

  return ({ result, successor, failure, fate }) => {
    const [before] = base.originsOf(result);
    const [after] = successor ? now.originsOf(successor) : [];
    const clues = wordsIn(`${result.name} ${failure ?? ""}`);
    const likeliest = (some: Hunk[]): Hunk | undefined =>
      some.toSorted((a, b) => sharedPart(clues, b.words) - sharedPart(clues, a.words))[0];
    const own = base.pathOf(result);
    const support = changed.filter(
      (path) => path === own || base.declarationsIn(path).every(({ kind }) => kind !== "test"),
    );
    const isNamed = (path: string): boolean => path === own || base.textOf(own ?? "").includes(stemOf(path));
    const elsewhere = (): Hunk[] =>
      (support.length > 0 ? support : changed)
        .toSorted((a, b) => Number(isNamed(b)) - Number(isNamed(a)))
        .slice(0, MAX_FILES)
        .flatMap(hunksOf)
        .filter(({ ranges }) => fate === "unrun" || ranges[0].length > 0);
    const isEdited = before && after && before.rest !== after.rest;
    const hunk =
      (isEdited ? (assertionsBetween(before, after) ?? likeliest(hunksBetween(before, after))) : undefined) ??
      likeliest(elsewhere()) ??
      likeliest(changed.slice(0, MAX_FILES).flatMap(hunksOf));
    return hunk && shown(hunk);
  };
}

function assertionsBetween(before: TestText, after: TestText): Hunk | undefined {
  const [old = [], current = []] = [before, after].map(({ declaration }) => declaration?.assertions ?? []);
  const [lost, gained] = [subtract(old, current, assertionKey), subtract(current, old, assertionKey)];
  if (lost.length === 0) return undefined;
  const rangesOf = (some: typeof old): [number, number][] => [
    ...new Map(some.map(({ line, text }) => [line, text.split("\n").length])),
  ];
  return {
    paths: [before.path, after.path],
    ranges: [rangesOf(lost), gained.length > 0 ? rangesOf(gained) : [[after.line, 0]]],
    words: new Set(),
  };
}

type Text = Pick<TestText, "path" | "line" | "text">;

function hunksBetween(before: Text, after: Text): Hunk[] {
  const options = { context: 0, ignoreWhitespace: true, timeout: DIFF_TIMEOUT_MS };
  const patch = structuredPatch("", "", `${before.text}\n`, `${after.text}\n`, undefined, undefined, options);
  const lines = before.text.split("\n");
  return (patch?.hunks ?? []).map(({ oldStart, oldLines, newStart, newLines, lines: changed }) => {
    // A snapshot has its test's name above it.
    const above = lines.slice(0, oldStart).findLast((line) => /^\S.*\w/.test(line)) ?? "";
    return {
      paths: [before.path, after.path],
      ranges: [
        oldLines > 0 ? [[before.line + oldStart - 1, oldLines]] : [],
        [[after.line + newStart - 1, newLines]],
      ],
      words: wordsIn([above, ...changed].join("\n")),
    };
  });
}

function tidied(lines: string[]): string {
  const margin = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  const kept = lines.slice(0, MAX_LINES).map((line) => line.slice(margin).trimEnd());
  return [
    ...kept.map((line) => (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line)),
    ...(lines.length > MAX_LINES ? ["…"] : []),
  ].join("\n");
}
