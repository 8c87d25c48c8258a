// Colour for terminals. Every state is also a word, so nothing depends on it.

import { styleText } from "node:util";
import type { Convergence } from "../core/judge/convergence.js";
import type { Verdict } from "../core/results/verdict.js";

type State = Verdict | Convergence | "error" | "warning";

const COLOURS = {
  green: "green",
  Aligned: "green",
  red: "red",
  Diverged: "red",
  error: "red",
  unknown: "yellow",
  Pending: "yellow",
  warning: "yellow",
  "needs-person": "magenta",
  Orphaned: "magenta",
} as const;

export function badge(state: State, width = 0): string {
  const padding = " ".repeat(Math.max(0, width - state.length));
  const usesColour = process.stdout.isTTY && process.stdout.hasColors();
  return (usesColour ? styleText(COLOURS[state], state) : state) + padding;
}

const MAX_COLUMN_WIDTH = 40;

/** The width of a column. A very long text sticks out, so that it does not widen every row. */
export function widthOf(texts: string[]): number {
  return texts.reduce(
    (widest, { length }) => (length > widest && length <= MAX_COLUMN_WIDTH ? length : widest),
    0,
  );
}
