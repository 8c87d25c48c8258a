// What `--accept` has done, for a person.

import { concealData } from "../../output/conceal.js";
import { groupBy } from "../../support/lists.js";
import { count, listing, printable, shorten } from "../../support/text.js";
import { describeReplay } from "../replay/describe.js";
import { deltaLine, maskLine } from "../rules/mask-line.js";
import type { Acceptance } from "./accept.js";

const MAX_SHOWN = 40;
const MAX_LINE_LENGTH = 300;
/** So many deltas at one path pin data, rather than a change. */
const MANY = 10;

/** All but its summary and its problems. */
export function describeAcceptance(acceptance: Acceptance, file: string): string {
  const { masks, deltas, refused } = concealData(acceptance.accepted);
  const byPath = [...groupBy(deltas, ({ path }) => path.replace(/\[\d+\]/g, "[*]"))];
  const crowded = byPath.filter(([, { length }]) => length >= MANY);
  const shown = byPath.flatMap(([, same]) => (same.length >= MANY ? same.slice(0, 2) : same));
  const rules = [...masks.map(maskLine), ...shown.map(deltaLine)].map((line) =>
    shorten(line.replace(/, "reason": "(?:\\.|[^"\\])*" \}$/, " }"), MAX_LINE_LENGTH),
  );
  const paragraphs = [
    listing(`Added to ${file}. Read each, since it is now what the system has to do:`, firstOf(rules)),
    listing(
      'These paths got a delta for each value, and two of each are shown. If any value of a form will do, one with "$type" or "$pattern" is enough:',
      crowded.map(([path, { length }]) => `${path}: ${count(length, "delta")}`),
    ),
    listing("Not accepted:", firstOf(refused.map(({ route, path, why }) => `${route} ${path}: ${why}`))),
  ];
  return [printable(paragraphs.filter(Boolean).join("\n\n")), describeReplay(acceptance)]
    .filter(Boolean)
    .join("\n\n");
}

function firstOf(lines: string[]): string[] {
  const more = lines.length - MAX_SHOWN;
  return more > 0 ? [...lines.slice(0, MAX_SHOWN), `… and ${more} more, which --json lists.`] : lines;
}
