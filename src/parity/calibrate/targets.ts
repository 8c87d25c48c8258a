// Files the guesses about one answer under the places that a mask would name.

import type { Group } from "../../core/results/replay.js";
import { stringifyExact } from "../../support/exact-json.js";
import { groupBy } from "../../support/lists.js";
import type { Played } from "../replay/played.js";
import { Tally } from "../replay/tally.js";
import { isDocumentKey } from "../rules/document-keys.js";
import { leavesUnder, pathText } from "../rules/paths.js";
import type { VaryingField } from "./findings.js";
import type { Guess } from "./guesses.js";
import type { MaskCases, MaskTarget } from "./mask-cases.js";
import type { Candidate, Sample } from "./variation.js";

/** With this share of an array's elements varying, a mask names them all. */
const MOST = 0.8;

export interface PlayedAnswer {
  /** The same in each run. */
  key: string;
  file: string;
  played: Played;
}

export function sampleOf({ key, played }: PlayedAnswer, guesses: Guess[], unclear: string[]): Sample {
  const { url, body } = played.turn.request;
  const candidates = guesses.flatMap((guess): [string, Candidate][] => {
    const { as, finding, isRefuted } = guess;
    if (as === undefined) return [];
    // Few values or two elements often agree by chance, so the same question counts wherever it is asked.
    const question =
      as === "unordered"
        ? played.context.call.query
        : `${finding.key} ${url} ${stringifyExact(body)?.slice(0, 200)}`;
    const name = as === "id" || as === "timestamp" || isRefuted ? `${key} ${finding.key}` : question;
    const recorded = as === "unordered" ? "" : String(finding.recorded);
    return [
      [
        finding.key,
        {
          as,
          target: targetKeyOf(played, guess),
          name,
          paths: finding.paths,
          recorded,
          value: finding.value,
        },
      ],
    ];
  });
  return { candidates: Object.fromEntries(candidates), unclear: [...new Set(unclear)] };
}

/** Counts the guess there. */
export function targetOf(
  cases: MaskCases,
  { file, played }: PlayedAnswer,
  guess: Guess,
): MaskTarget | undefined {
  const { finding, as, id, details } = guess;
  const groupOf = (): Group => {
    const tally = new Tally();
    tally.add(file, {
      ...played,
      comparison: { ...played.comparison, differences: [finding.difference], unjudged: [] },
    });
    return [...tally.groups.values()][0] as Group;
  };
  const { route, call } = played.context;
  const place = { route, call, path: finding.path, pattern: patternOf(guess) };
  const target = cases.targetAt(targetKeyOf(played, guess), () => ({ ...place, group: groupOf() }));
  if (!target) return undefined;
  target.count++;
  target.kind ??= id?.kind;
  if (target.details?.moment !== "any" && (details?.moment ?? details?.key)) target.details = details;
  if (as === undefined && !target.isFixed) [target.isFixed, target.group] = [true, groupOf()];
  return target;
}

/** Notes whether all elements of an array vary, or only some. */
export function exactPathNoter(
  cases: MaskCases,
  { recorded }: Played,
  guesses: Guess[],
): (target: MaskTarget, finding: VaryingField) => void {
  let shares: Map<string, number> | undefined;
  const sharesOf = (): Map<string, number> => {
    const all = groupBy(leavesUnder(recorded), ([location]) => pathText(location));
    const differing = groupBy(guesses, ({ finding }) => pathText(finding.location));
    return new Map([...differing].map(([path, { length }]) => [path, length / (all.get(path)?.length ?? 1)]));
  };
  return (target, { location }) => {
    // Its path is as narrow as it has to be.
    if (isDocumentKey(location.at(-1))) return cases.noteExactPath(target, undefined);
    shares ??= sharesOf();
    cases.noteExactPath(
      target,
      (shares.get(target.path) ?? 1) >= MOST ? undefined : pathText(location, true),
    );
  };
}

function patternOf({ finding, id }: Guess): string | undefined {
  return id?.isInUrl ? undefined : finding.pattern;
}

export function targetKeyOf({ context }: Played, guess: Guess): string {
  return [context.route, guess.finding.path, patternOf(guess)].join("\n");
}
