// What the checks' `needs` say: whether they can be met.

import { findCycles } from "../spec/cycles.js";
import type { Place, Problem } from "../support/errors.js";
import type { JsonPath } from "../support/json.js";
import { didYouMean, quote, quoteAll } from "../support/text.js";
import type { CheckConfig, Config } from "./schema.js";

export type NamedCheck = [name: string, check: CheckConfig];

export function problemsInNeeds({ checks }: Config, placeOf: (path: JsonPath) => Place): Problem[] {
  const needs = new Map(Object.entries(checks).map(([name, check]) => [name, check.needs ?? []]));
  const placeOfNeed = (name: string, need: string): Place =>
    placeOf(["checks", name, "needs", needs.get(name)?.indexOf(need) ?? 0]);
  const unknown = [...needs].flatMap(([name, list]) => {
    const others = [...needs.keys()].filter((other) => other !== name);
    const choice = others.length > 0 ? `The other checks are: ${quoteAll(others)}.` : "Remove it.";
    return list
      .filter((need) => !needs.has(need))
      .map((need) => ({
        ...placeOfNeed(name, need),
        message: `The check ${quote(name)} needs ${quote(need)}, and no check has that name.`,
        fix: `${didYouMean(need, others)}${choice}`,
      }));
  });
  const cycles = findCycles(needs).map(([first = "", ...rest]) => ({
    ...placeOfNeed(first, rest[0] ?? first),
    message:
      rest.length === 0
        ? `The check ${quote(first)} needs itself.`
        : `These checks wait for each other: ${[first, ...rest, first].map(quote).join(" needs ")}.`,
    fix: rest.length === 0 ? 'Remove it from its own "needs".' : "Remove one of these needs.",
  }));
  return [...unknown, ...cycles];
}
