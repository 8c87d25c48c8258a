// A state as a shape, a colour and a word, so that none of the three has to carry it alone.

import type { VNode } from "preact";

export type Tone = "good" | "passed" | "bad" | "open" | "person" | "none";

const TONES = new Map<string, Tone>(
  Object.entries({
    good: ["green", "Aligned", "passed", "caught"],
    passed: ["Passed"],
    bad: ["red", "Diverged", "failed", "error", "survived"],
    open: ["unknown", "Pending", "skipped", "unreached", "warning"],
    person: ["needs-person", "Orphaned"],
  }).flatMap(([tone, states]) => states.map((state) => [state, tone as Tone] as const)),
);

const CIRCLE = "M8 1a7 7 0 1 0 0 14A7 7 0 0 0 8 1z";
const TICK = "M5 8.3l2.1 2.1L11 6";
const SHAPES: Record<Tone, [outline: string, sign: string]> = {
  good: [CIRCLE, TICK],
  passed: [CIRCLE, TICK],
  bad: [
    "M3 1.5h10A1.5 1.5 0 0 1 14.5 3v10a1.5 1.5 0 0 1-1.5 1.5H3A1.5 1.5 0 0 1 1.5 13V3A1.5 1.5 0 0 1 3 1.5z",
    "M5.5 5.5l5 5m0-5l-5 5",
  ],
  open: [CIRCLE, "M8 4.8V8l2.2 1.5"],
  person: ["M8 .6L15.4 8 8 15.4.6 8z", "M8 4.8v3.6m0 2.7v.1"],
  none: ["", "M5 8h6"],
};

export const toneOf = (state: string): Tone => TONES.get(state) ?? "none";

export const wordFor = (state: string): string => (state === "Passed" ? "Pending, passed" : state);

export function Glyph({ tone }: { tone: Tone }): VNode {
  const [outline, sign] = SHAPES[tone];
  return (
    <svg class={`glyph ${tone}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={outline} />
      <path d={sign} />
    </svg>
  );
}

export function Status({ of, word = wordFor(of) }: { of: string; word?: string }): VNode {
  return (
    <span class={`status ${toneOf(of)}`}>
      <Glyph tone={toneOf(of)} />
      {word}
    </span>
  );
}
