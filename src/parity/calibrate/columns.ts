// A column that follows the clock does so whichever request writes it, so one mask stands for all routes.

import type { MaskData } from "../rules/schema.js";

const TABLE_AND_CHANGE = /^(\$\.rows(?:\.\w+|\['(?:[^'\\]|\\.)*'\]))\.(?:inserted|updated|deleted)(?=\[\*\])/;

export function withColumnsJoined(masks: MaskData[]): MaskData[] {
  const columns = new Set<string>();
  return masks.flatMap((mask) => {
    if (mask.as !== "timestamp" || mask.moment || !TABLE_AND_CHANGE.test(mask.path)) return mask;
    const { route: _, ...everywhere } = { ...mask, path: mask.path.replace(TABLE_AND_CHANGE, "$1.*") };
    const column = `${everywhere.path} ${mask.pattern}`;
    if (columns.has(column)) return [];
    columns.add(column);
    return everywhere;
  });
}
