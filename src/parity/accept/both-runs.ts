// Joins two runs of `--accept`. What is another in each may keep its form, unless it has only changed places.

import { sameJson, stringifyExact } from "../../support/exact-json.js";
import { groupBy, unique } from "../../support/lists.js";
import { POSITION } from "../rules/document-keys.js";
import { leavesUnder, pathText } from "../rules/paths.js";
import type { Change } from "./changes.js";
import { isLeaf, leavesIn, merged } from "./new-values.js";
import type { PlayedExchange } from "./plan.js";
import { type Run, refusedAt } from "./run.js";

const UNSTEADY = "It is not the same from one run to the next. If it may vary, mask it.";
const SHUFFLED =
  'Its order is not the same from one run to the next. If that may vary, mask its list as "unordered".';

/** The changes that came in both runs, with the samples of both. */
export function bothRuns(first: Run, second: Run): Run {
  const refused = [...first.refused, ...second.refused];
  // The key of a new element holds its attributes, which may vary.
  const keyOf = ({ from }: Change): string => pathText(from, true);
  const exchanges = first.exchanges.map((exchange, at) => {
    const again = second.exchanges[at] ?? { ...exchange, changes: [] };
    const [others, isShuffled] = [groupBy(again.changes, keyOf), shufflingIn(exchange, again)];
    const isBroken = exchange.isBroken || again.isBroken;
    const refuse = ({ from }: Change, why: string): [] => {
      if (!isBroken) refused.push(refusedAt(exchange, from, why));
      return [];
    };
    const changes = exchange.changes.flatMap((change) => {
      const other = others.get(keyOf(change))?.shift();
      const both = other && mergedChange(change, other);
      if (!both) return refuse(change, UNSTEADY);
      return isShuffled(both) ? refuse(change, SHUFFLED) : both;
    });
    for (const change of [...others.values()].flat()) refuse(change, UNSTEADY);
    return { ...exchange, changes, isBroken };
  });
  return { ...first, exchanges, refused };
}

function mergedChange(first: Change, second: Change): Change | undefined {
  if (!sameJson(first.old, second.old) || first.convertsTo !== second.convertsTo) return undefined;
  if (!first.now || !second.now) return first.now === second.now ? first : undefined;
  const now = merged(first.now, second.now);
  const mustStay = first.from[0] === "status" || first.from.at(-1) === POSITION;
  if (!now || (mustStay && isLeaf(now) && now.varies)) return undefined;
  const parts = stringifyExact(first.parts) === stringifyExact(second.parts) ? first.parts : undefined;
  return { ...first, now, parts };
}

/** Gives the test whether a value of a change is another, though both answers have the same values at its path. */
function shufflingIn(...runs: PlayedExchange[]): (change: Change) => boolean {
  let byPath: Map<string, string>[] | undefined;
  return ({ now, from }) =>
    leavesIn(now, from).some(({ path, leaf }) => {
      if (!leaf.varies || unique(leaf.samples).length === 1) return false;
      byPath ??= runs.map(valuesByPath);
      const [one, other] = byPath.map((values) => values.get(path));
      return one !== undefined && one === other;
    });
}

function valuesByPath({ views }: PlayedExchange): Map<string, string> {
  const groups = groupBy(leavesUnder(views[0]?.[1]), ([location]) => pathText(location));
  return new Map(
    [...groups].map(([path, leaves]) => [
      path,
      leaves
        .map(([, value]) => stringifyExact(value))
        .sort()
        .join(),
    ]),
  );
}
