// Finds the marked tests that are empty, or call no code. They would pass whatever the code does.

import type { Evidence } from "../../../core/results/evidence.js";
import type { CheckContext } from "../../context.js";
import { declarationsOf } from "./declarations.js";
import { sourcesAt } from "./files.js";

/** Changes `evidence`. Where a test may be one of several declarations, all must be empty. */
export function markEmptyTests(evidence: Evidence[], context: CheckContext): void {
  const { isId = () => true } = context;
  const marked = evidence.filter(
    ({ outcome, claims, mentions }) => outcome === "passed" && (claims.length > 0 || mentions.some(isId)),
  );

  for (const [test, declared] of declarationsOf(marked, sourcesAt(context))) {
    const [first] = declared;
    if (first && declared.every(({ declaration }) => declaration.isEmpty))
      test.emptyAt = { file: first.source.file, line: first.declaration.line };
  }
}
