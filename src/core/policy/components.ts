// When components match the code.

import type { CodeComparison, ComparedComponent } from "../results/components.js";
import { type Fault, faultsWhere } from "../results/faults.js";

/** A component that has no code yet is a plan, and no fault. */
export function faultsOfComponents({ components, orphans }: CodeComparison, readAll: boolean): Fault[] {
  return faultsWhere({
    "components-differ": orphans.length > 0 || components.some(isDiverged),
    "not-all-judged": !readAll,
  });
}

export function isDiverged({ missing, extra, isSolePackage, fileAtBase }: ComparedComponent): boolean {
  return fileAtBase !== undefined || extra.length > 0 || (missing.length > 0 && !isSolePackage);
}

export function matchesCode(compared: ComparedComponent): boolean {
  const { package: code, isUnresolved, missing } = compared;
  return code !== undefined && !isUnresolved && missing.length === 0 && !isDiverged(compared);
}
