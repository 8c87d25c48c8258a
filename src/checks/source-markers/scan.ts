// The way in: a quick look at the sources, so that only a project with such markers loads the parsers.

import { projectFileFinder } from "../reports/files.js";
import type { TestCase } from "../reports/report.js";
import { mayHoldMarkers, sourceFilesFor, textOf, type Where } from "./files.js";
import type { Ties } from "./tie.js";

export async function sourceMarkersOf(cases: TestCase[], context: Where): Promise<Ties | undefined> {
  const { root } = context;
  const tests = cases.filter(({ isPlaceholder }) => !isPlaceholder);
  const inProject = projectFileFinder(root);
  const { likely } = sourceFilesFor(context, new Set(tests.map(({ files }) => inProject(files))));
  if (!likely.some((file) => mayHoldMarkers(textOf(root, file)))) return undefined;
  return (await import("./tie.js")).tieSourceMarkers(tests, context);
}
