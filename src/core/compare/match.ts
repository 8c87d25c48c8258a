// Compares what a model expects with an actual value, and searches for a way to bind the ids that are new.

import { mistake } from "../../support/errors.js";
import { groupBy } from "../../support/lists.js";
import type { Difference, Unchecked } from "./difference.js";
import { IdTable, type Proposal } from "./id-table.js";
import type { IdCause } from "./id-text.js";
import { MODEL_HOOKS } from "./model-hooks.js";
import { Walk } from "./walk.js";

const MAX_BINDING_ATTEMPTS = 2000;

export interface Match {
  /** Those that are `unseen` are listed only if there is no other. */
  differences: Difference<IdCause>[];
  /** The given table plus the new bindings. The given one is not changed. */
  ids: IdTable;
  /** The actual value with the model's ids in place of the system's. */
  seen: unknown;
  /** How many values were really held against each other. */
  compared: number;
  unchecked: Unchecked[];
  /** A part of `seen` had no expected value, and something in it equals one of the system's ids. */
  mayHoldRealIds: boolean;
  /** Further ways to bind the new ids that fit as well. */
  alternatives(): Generator<Match>;
}

export function match(expected: unknown, actual: unknown, known: IdTable = new IdTable()): Match {
  const walk = new Walk(known, MODEL_HOOKS);
  const seen = walk.visit(expected, actual);
  // Most answers show no new id, and the search below costs more than the comparison.
  return walk.proposals.length === 0 ? matchOf(walk, seen, noAlternatives) : bind(expected, actual, known);
}

function matchOf(walk: Walk<IdCause>, seen: unknown, alternatives: Match["alternatives"]): Match {
  const { ids, fields } = walk;
  const differences = walk.fits ? walk.differences : walk.differences.filter(({ unseen }) => !unseen);
  // Dates and lengths in headers are full of small numbers.
  const mayHoldRealIds = walk.unchecked.some(({ path, seen }) => path[0] !== "headers" && ids.occurIn(seen));
  const unchecked = walk.unchecked.filter(({ isTested }) => !isTested);
  return { differences, ids, seen, compared: fields.compared, unchecked, mayHoldRealIds, alternatives };
}

function* noAlternatives(): Generator<Match> {}

function bind(expected: unknown, actual: unknown, known: IdTable): Match {
  let attempts = 0;
  /** Every way to bind the ids that was tried to its end, whether it fits or not. */
  function* search(ids: IdTable): Generator<Match> {
    if (++attempts > MAX_BINDING_ATTEMPTS) {
      const fix = "Give the items of unordered() or of the set a field that tells them apart.";
      throw mistake("There are too many ways to pair the new ids with the system's.", fix);
    }
    const walk = new Walk(ids, MODEL_HOOKS);
    const seen = walk.visit(expected, actual);
    const choices = choicesAmong(walk.proposals);
    const forced = choices.filter((options) => options.length === 1).flat();
    if (forced.length > 0) yield* search(withBindings(ids, forced));
    else if (!choices[0] || walk.differences.length > 0) yield matchOf(walk, seen, alternatives);
    else for (const option of choices[0]) yield* search(withBindings(ids, [option]));
  }
  const tried = search(known);
  function* alternatives(): Generator<Match> {
    for (let next = tried.next(); !next.done; next = tried.next())
      if (next.value.differences.length === 0) yield next.value;
  }
  const first: Match = tried.next().value;
  return first.differences.length === 0 ? first : (alternatives().next().value ?? first);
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
  // A value that two ids want goes to the first; the next pass reports the second.
  for (const { id, real, textual } of proposals) extended.bind(id, { real, textual });
  return extended;
}
