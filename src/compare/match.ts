// Compares an expected value with an actual one, and binds the ids that appear for the first time.

import { mistake } from "../support/errors.js";
import { groupBy } from "../support/lists.js";
import { Diff, type Difference } from "./diff.js";
import type { Proposal } from "./id-text.js";
import { IdTable } from "./ids.js";

const MAX_BINDING_ATTEMPTS = 2000;

export interface Match {
  differences: Difference[];
  /** The given table plus the new bindings. The given one is not changed. */
  ids: IdTable;
  /** The actual value with the model's ids in place of the system's. */
  seen: unknown;
  /** How many values were really held against each other. */
  compared: number;
}

export function match(expected: unknown, actual: unknown, known: IdTable = new IdTable()): Match {
  let attempts = 0;
  const search = (ids: IdTable): Match => {
    if (++attempts > MAX_BINDING_ATTEMPTS) {
      const fix = "Give the items of unordered() or of the set a field that tells them apart.";
      throw mistake("There are too many ways to pair the new ids with the system's.", fix);
    }
    const diff = new Diff(ids);
    const seen = diff.visit(expected, actual, []);
    const result = { differences: diff.differences, ids, seen, compared: diff.compared };
    const choices = choicesAmong(diff.proposals);
    const forced = choices.filter((options) => options.length === 1).flat();
    if (forced.length > 0) return search(withBindings(ids, forced));
    if (!choices[0] || result.differences.length > 0) return result;
    let firstFailure: Match | undefined;
    for (const option of choices[0]) {
      const attempt = search(withBindings(ids, [option]));
      if (attempt.differences.length === 0) return attempt;
      firstFailure ??= attempt;
    }
    return firstFailure as Match;
  };
  return search(known);
}

/** The distinct values proposed for each id. Whole values go first, since text can be cut in several ways. */
function choicesAmong(proposals: Proposal[]): Proposal[][] {
  const whole = proposals.filter(({ textual }) => !textual);
  const byId = groupBy(whole.length > 0 ? whole : proposals, ({ id }) => id);
  return [...byId.values()].map((options) => [
    ...new Map(options.map((option) => [option.real, option])).values(),
  ]);
}

function withBindings(ids: IdTable, proposals: Proposal[]): IdTable {
  const extended = ids.clone();
  for (const { id, real, textual } of proposals) {
    // A value that two ids want goes to the first; the next pass reports the second.
    if (ids.bindingOf(id) || !extended.rivalOf(id, real)) extended.bind(id, { real, textual });
  }
  return extended;
}
