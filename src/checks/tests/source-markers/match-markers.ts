// Matches the markers in comments and traits with the cases that ran. A marker whose case is not certain counts for nothing.

import { isAbsolute } from "node:path";
import type { TiedMarker, UntiedMarker } from "../../../core/results/evidence.js";
import { ANY, isComputed } from "../../../source/computed-names.js";
import { type Declaration, withParents } from "../../../source/tests.js";
import { addTo, groupBy, unique } from "../../../support/lists.js";
import { oneLine, quote, shorten } from "../../../support/text.js";
import { projectFileFinder } from "../reports/files.js";
import type { TestCase } from "../reports/report.js";
import { DeclarationIndex, type Declared } from "./declaration-index.js";
import {
  endsOfOtherPaths,
  looksLikeTest,
  mayHoldMarkers,
  type ProjectContext,
  projectTextOf,
  sourceFilesFor,
} from "./files.js";
import { type ImpersonationCheck, impersonationCheck } from "./impersonation.js";
import { type NameScheme, nameSchemeOf } from "./naming.js";
import { type MarkedSource, readSource } from "./source.js";

const SKIPPED = "Its test was skipped, in whole or in part.";

interface MarkerMatches {
  tied: Map<TestCase, TiedMarker[]>;
  untied: UntiedMarker[];
}

/** A case that may have come from a marked declaration, or from inside it. */
interface Candidate {
  testCase: TestCase;
  file: string | undefined;
  origins: Declared[];
}

/** Nothing if a quick look finds no such marker, as in most projects. */
export function matchSourceMarkers(cases: TestCase[], context: ProjectContext): MarkerMatches | undefined {
  const tests = cases.filter(({ isPlaceholder }) => !isPlaceholder);
  const inProject = projectFileFinder(context.root);
  const { likely } = sourceFilesFor(context, new Set(tests.map(({ files }) => inProject(files))));
  if (!likely.some((file) => mayHoldMarkers(projectTextOf(context.root, file)))) return undefined;

  const fileOf = certainFileFinder(context, tests);
  const matches: MarkerMatches = { tied: new Map(), untied: [] };
  for (const [scheme, sources] of sourcesFor(context, new Set(tests.map(fileOf)))) {
    const candidates = candidatesAmong(tests, fileOf, sources, scheme);
    const impersonation = impersonationCheck(context, sources);
    for (const { file, markers } of sources) {
      for (const { on, isTrait, ...marker } of markers) {
        const own = (typeof on !== "string" && candidates.get(on)) || [];
        const result = typeof on === "string" ? on : casesOf(on, own, impersonation);
        // An uncertain skip counts too, or else a second test of that name would lift it.
        if (isSkipped(own)) {
          const reason =
            typeof result === "string" ? `${result} One of its possible cases was skipped.` : SKIPPED;
          matches.untied.push({ ...marker, file, reason, isSkipped: true });
        } else if (typeof result === "string") matches.untied.push({ ...marker, file, reason: result });
        else for (const testCase of result) addTo(matches.tied, testCase, { ...marker, file, isTrait });
      }
    }
  }
  return matches;
}

function certainFileFinder(
  where: ProjectContext,
  tests: TestCase[],
): (testCase: TestCase) => string | undefined {
  const inProject = projectFileFinder(where.root);
  const unsure = endsOfOtherPaths(where, unique(tests.map(({ files }) => inProject(files))));
  return ({ files }) => {
    const file = inProject(files);
    return unsure.has(file) && !files?.some((path) => isAbsolute(path)) ? undefined : file;
  };
}

/** The files with markers, and those that may declare a test of the same name. */
function sourcesFor(
  where: ProjectContext,
  reported: Set<string | undefined>,
): Map<NameScheme, MarkedSource[]> {
  const { root } = where;
  const { likely, others } = sourceFilesFor(where, reported);
  const read = (file: string, scheme: NameScheme): MarkedSource =>
    readSource({ root, file, textOf: (path) => projectTextOf(root, path) }, scheme);
  const marked = likely.flatMap((file) => {
    const scheme = nameSchemeOf(file);
    return scheme && mayHoldMarkers(projectTextOf(root, file)) ? read(file, scheme) : [];
  });
  const sources = groupBy(marked, ({ scheme }) => scheme);
  const [done, unlikely] = [new Set(marked.map(({ file }) => file)), new Set(others)];
  for (const file of reported.has(undefined) ? [...likely, ...others] : []) {
    const scheme = nameSchemeOf(file);
    if (!scheme || done.has(file) || !sources.has(scheme)) continue;
    if (!unlikely.has(file) || looksLikeTest(file, projectTextOf(root, file)))
      addTo(sources, scheme, { ...read(file, scheme), markers: [] });
  }
  return sources;
}

function candidatesAmong(
  tests: TestCase[],
  fileOf: (testCase: TestCase) => string | undefined,
  sources: MarkedSource[],
  scheme: NameScheme,
): Map<Declaration, Candidate[]> {
  const index = new DeclarationIndex(sources, scheme);
  const marked = new Set(sources.flatMap(({ markers }) => markers.map(({ on }) => on)));
  const candidates = new Map<Declaration, Candidate[]>();
  for (const testCase of tests) {
    const file = fileOf(testCase);
    const origins = index.originsOf(testCase, file);
    for (const declaration of unique(origins.flatMap((origin) => withParents(origin.declaration))))
      if (marked.has(declaration)) addTo(candidates, declaration, { testCase, file, origins });
  }
  return candidates;
}

/** The cases that a marker on `declaration` counts for, or why there are none. */
function casesOf(
  declaration: Declaration,
  candidates: Candidate[],
  impersonation: ImpersonationCheck,
): TestCase[] | string {
  const name = quote(shorten(oneLine(declaration.path.at(-1)?.replaceAll(ANY, "…") ?? ""), 120));
  if (isComputed(declaration.path)) return "The name of its test is computed, so any case could be meant.";
  if (candidates.length === 0) return `The report has no case for ${name}.`;
  for (const { file, origins } of candidates) {
    const rival = origins.find((origin) => !withParents(origin.declaration).includes(declaration));
    if (rival) return `The report does not tell ${name} from another test in ${rival.source.file}.`;
    const reason = file === undefined ? origins.map(impersonation).find(Boolean) : undefined;
    if (reason) return reason;
  }
  return candidates.map(({ testCase }) => testCase);
}

/** As evidence, a skip would let a forgotten comment hold back a criterion that is covered in another way. */
function isSkipped(candidates: Candidate[]): boolean {
  const has = (outcome: TestCase["outcome"]): boolean =>
    candidates.some(({ testCase }) => testCase.outcome === outcome);
  return has("skipped") && !has("failed");
}
