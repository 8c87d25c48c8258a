// How the components compare with the code, in one line.

import { isDiverged, matchesCode } from "../../core/policy/components.js";
import type { CodeComparison } from "../../core/results/components.js";
import { count } from "../../support/text.js";

export function summaryOf({ components, orphans }: CodeComparison): string {
  const diverged = components.filter(isDiverged).length;
  const matching = components.filter(matchesCode).length;
  const pending = components.length - matching - diverged;
  return [
    `${matching} of ${count(components.length, "component")} as in the code`,
    diverged > 0 && `${diverged} Diverged`,
    pending > 0 && `${pending} Pending`,
    orphans.length > 0 && `${count(orphans.length, "package")} Orphaned`,
  ]
    .filter(Boolean)
    .join(", ");
}
