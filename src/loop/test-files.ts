// Tells the tests from the code, and finds where a test is written.

import type { Declared } from "../checks/tests/source-markers/declaration-index.js";
import { declarationsOf } from "../checks/tests/source-markers/declarations.js";
import { sourcesAt } from "../checks/tests/source-markers/files.js";
import type { Evidence } from "../core/results/evidence.js";
import type { Workspace } from "../guard/base.js";
import { belongsToTests } from "../guard/protected/naming.js";
import { isWithin, seenFrom } from "../support/paths.js";

/** A test, or a helper, fixture or snapshot that lies with the tests. */
export function isTestFileIn({ prefix }: Workspace): (path: string) => boolean {
  return (path) => isWithin(prefix, path) && belongsToTests(seenFrom(prefix, path));
}

/** In the working tree. */
export function declarationsIn({ disk, prefix }: Workspace, tests: Evidence[]): Map<Evidence, Declared[]> {
  return declarationsOf(tests, sourcesAt({ root: disk.pathOf(prefix) }));
}
