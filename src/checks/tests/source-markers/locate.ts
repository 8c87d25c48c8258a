// Finds where the marked tests are declared, and those that are empty or call no code, and so pass whatever the code does.

import type { Evidence } from "../../../core/results/evidence.js";
import type { CheckContext } from "../../context.js";
import { declarationsOf } from "./declarations.js";
import { sourcesAt } from "./files.js";

/** Changes `evidence`. Where a test may be one of several declarations, all must be empty. */
export function locateMarkedTests(evidence: Evidence[], context: CheckContext): void {
  const { isId = () => true } = context;
  const marked = evidence.filter(({ claims, mentions }) => claims.length > 0 || mentions.some(isId));

  for (const [test, declared] of declarationsOf(marked, sourcesAt(context))) {
    const [first] = declared;
    if (!first) continue;
    const place = { file: first.source.file, line: first.declaration.line };
    if (declared.length === 1) test.declaredAt = place;
    if (test.outcome === "passed" && declared.every(({ declaration }) => declaration.isEmpty))
      test.emptyAt = place;
  }
}
