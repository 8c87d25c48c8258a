// The way in: a quick look at the sources, so that only a project with such markers loads the parsers.

import { projectFileFinder } from "../reports/files.js";
import type { TestCase } from "../reports/report.js";
import { mayHoldMarkers, type ProjectContext, projectTextOf, sourceFilesFor } from "./files.js";
import type { MarkerMatches } from "./match-markers.js";

export async function sourceMarkersOf(
  cases: TestCase[],
  context: ProjectContext,
): Promise<MarkerMatches | undefined> {
  const { root } = context;
  const tests = cases.filter(({ isPlaceholder }) => !isPlaceholder);
  const inProject = projectFileFinder(root);
  const { likely } = sourceFilesFor(context, new Set(tests.map(({ files }) => inProject(files))));
  if (!likely.some((file) => mayHoldMarkers(projectTextOf(root, file)))) return undefined;
  return (await import("./match-markers.js")).matchSourceMarkers(tests, context);
}
