// Cuts out of a text what the patterns of masks match.

import type { Mask } from "./rules.js";

interface Cut {
  /** With the mask's name in place of each match. */
  rest: string;
  matches: { mask: Mask; text: string }[];
}

/** `markOf` gets the number of the match. */
export function cutOut(
  text: string,
  masks: Mask[],
  markOf = ({ data }: Mask, _at: number): string => `‹${data.as}›`,
): Cut {
  const matches: Cut["matches"] = [];
  let rest = text;
  for (const mask of masks) {
    let [kept, done] = ["", 0];
    for (const { indices } of rest.matchAll(mask.pattern as RegExp)) {
      const [start, end] = indices?.[1] ?? indices?.[0] ?? [0, 0];
      if (start < done || start === end) continue;
      matches.push({ mask, text: rest.slice(start, end) });
      kept += rest.slice(done, start) + markOf(mask, matches.length - 1);
      done = end;
    }
    rest = kept + rest.slice(done);
  }
  return { rest, matches };
}
