// Draws when the steps of each overlapping group were under way, one bar for each.

import type { Step } from "../../core/results/twin.js";
import type { CallSpan } from "../../core/step/linearize.js";
import { unitsOf } from "../steps.js";

const MAX_WIDTH = 36;
const MAX_COLUMNS_PER_EVENT = 4;

/** By the index of the step. A bar that ends in dots got no answer. */
export function timeline(steps: Step[], spans: ReadonlyMap<number, CallSpan>): Map<number, string> {
  const bars = new Map<number, string>();
  for (const unit of unitsOf(steps.map((step, index) => ({ ...step, span: spans.get(index), index })))) {
    const events = 1 + Math.max(...unit.map(({ span }) => span?.ended ?? span?.began ?? 0));
    const scale = Math.max(1, Math.min(MAX_COLUMNS_PER_EVENT, Math.floor(MAX_WIDTH / events)));
    const clientWidth = Math.max(...unit.map(({ overlap }) => String(overlap?.client).length));
    for (const { span, overlap, index } of unit) {
      if (!span) continue;
      const { began, ended = events } = span;
      const length = (ended - began) * scale;
      const bar = span.ended === undefined ? `├${"┄".repeat(length)}` : `├${"─".repeat(length - 1)}┤`;
      const client = String(overlap?.client).padEnd(clientWidth);
      bars.set(index, `client ${client} ${(" ".repeat(began * scale) + bar).padEnd(events * scale + 1)} `);
    }
  }
  return bars;
}
