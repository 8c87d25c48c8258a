// Files the guesses about one answer under the places that a mask would name.

import type { Group } from "../../core/results/replay.js";
import { stringifyExact } from "../../support/exact-json.js";
import { groupBy } from "../../support/lists.js";
import type { Played } from "../replay/played.js";
import { Tally } from "../replay/tally.js";
import { pathText } from "../rules/paths.js";
import { leavesOf } from "../shrink/mentions.js";
import type { Guess } from "./claims.js";
import type { Evidence, Spot } from "./evidence.js";
import type { Finding } from "./findings.js";
import type { Lesson } from "./learner.js";
import type { Claim, Sighting } from "./variation.js";

/** With this share of an array's elements varying, a mask names them all. */
const MOST = 0.8;

export function sightingOf({ key, played }: Lesson, guesses: Guess[], unclear: string[]): Sighting {
  const { url, body } = played.turn.request;
  const claims = guesses.flatMap((guess): [string, Claim][] => {
    const { as, finding, isRefuted } = guess;
    if (as === undefined) return [];
    // Few values or two elements often agree by chance, so the same question counts wherever it is asked.
    const question =
      as === "unordered"
        ? played.occasion.call.query
        : `${finding.key} ${url} ${stringifyExact(body)?.slice(0, 200)}`;
    const name = as === "id" || as === "timestamp" || isRefuted ? `${key} ${finding.key}` : question;
    const recorded = as === "unordered" ? "" : String(finding.recorded);
    return [
      [
        finding.key,
        { as, spot: spotKeyOf(played, guess), name, ways: finding.ways, recorded, value: finding.value },
      ],
    ];
  });
  return { claims: Object.fromEntries(claims), unclear: [...new Set(unclear)] };
}

/** Counts the guess there. */
export function spotOf(evidence: Evidence, { file, played }: Lesson, guess: Guess): Spot | undefined {
  const { finding, as, id, details } = guess;
  const groupOf = (): Group => {
    const tally = new Tally();
    tally.add(file, {
      ...played,
      comparison: { ...played.comparison, differences: [finding.difference], unjudged: [] },
    });
    return [...tally.groups.values()][0] as Group;
  };
  const { route, call } = played.occasion;
  const place = { route, call, path: pathText(finding.location), pattern: patternOf(guess) };
  const spot = evidence.spotAt(spotKeyOf(played, guess), () => ({ ...place, group: groupOf() }));
  if (!spot) return undefined;
  spot.count++;
  spot.kind ??= id?.kind;
  if (spot.details?.moment !== "any" && (details?.moment ?? details?.key)) spot.details = details;
  if (as === undefined && !spot.isFixed) [spot.isFixed, spot.group] = [true, groupOf()];
  return spot;
}

/** Notes whether all elements of an array vary, or only some. */
export function elementNoter(
  evidence: Evidence,
  { recorded }: Played,
  guesses: Guess[],
): (spot: Spot, finding: Finding) => void {
  let shares: Map<string, number> | undefined;
  const sharesOf = (): Map<string, number> => {
    const all = groupBy(leavesOf(recorded), ([location]) => pathText(location));
    const differing = groupBy(guesses, ({ finding }) => pathText(finding.location));
    return new Map([...differing].map(([path, { length }]) => [path, length / (all.get(path)?.length ?? 1)]));
  };
  return (spot, { location }) => {
    shares ??= sharesOf();
    evidence.noteExactPath(spot, (shares.get(spot.path) ?? 1) >= MOST ? undefined : pathText(location, true));
  };
}

function patternOf({ finding, id }: Guess): string | undefined {
  return id?.isInUrl ? undefined : finding.pattern;
}

export function spotKeyOf({ occasion }: Played, guess: Guess): string {
  return [occasion.route, pathText(guess.finding.location), patternOf(guess)].join("\n");
}
