// Finds the faults that would make a difference, by watching honest replays.

import { match } from "../../core/compare/match.js";
import { Thrown } from "../../core/compare/matchers.js";
import { LackmusError, mistake } from "../../support/errors.js";
import { isSystemFailure } from "../failure.js";
import { fieldName, fieldsUnder, generalPath, nameOfPath } from "../fields.js";
import { outcomeOf } from "../outcome.js";
import type { PlantedFault } from "../result.js";
import type { Search } from "../search/search.js";
import type { Trace } from "../sequence.js";
import {
  alteringField,
  doublingWrites,
  droppingWrites,
  type Misbehaviour,
  readingStale,
  type Spot,
} from "./faults.js";
import { answerOf, type Crossing, deliver, replayTampered } from "./tamper.js";

export interface Plan extends Pick<PlantedFault, "kind" | "field"> {
  part: Crossing["part"];
  misbehave(honest: Trace): Misbehaviour;
  /** Of an altered field. */
  spot?: Spot;
  /** The sequences that it makes a difference in, each with the first step where it does. */
  chances: Map<Trace, number>;
}

type Idea = Omit<Plan, "part" | "chances">;

/** Stale reads come last, since what became of the fields tells why one survives. */
export async function plansFor(setup: Search, kept: Trace[]): Promise<Plan[]> {
  const plans = new Map<string, Plan>();
  for (const trace of kept) {
    const { calls, ids } = await scout(setup, trace);
    const firstAnswers = new Map<string, unknown>();
    for (const [crossing, answer] of calls) {
      const { part, isReading, question, current } = crossing;
      const ideas = [...writeFaults(crossing, answer), ...fieldFaults(setup, crossing, answer, ids)];
      const asked = JSON.stringify([isReading, part.name, question]);
      if (!firstAnswers.has(asked) && !(answer instanceof Thrown)) firstAnswers.set(asked, answer);
      if (firstAnswers.has(asked) && differs(firstAnswers.get(asked), answer))
        ideas.push({ kind: "stale read", misbehave: readingStale });
      for (const idea of ideas) {
        const key = JSON.stringify([isReading, part.name, idea.kind, idea.field]);
        const plan = plans.get(key) ?? { ...idea, part, chances: new Map() };
        if (!plan.chances.has(trace)) plan.chances.set(trace, current?.index ?? 0);
        plans.set(key, plan);
      }
    }
  }
  const ofKind = (wanted: Plan["kind"]): Plan[] => [...plans.values()].filter(({ kind }) => kind === wanted);
  const writers = ofKind("dropped write").map(({ part }) => part);
  return [
    ...ofKind("dropped write"),
    ...ofKind("doubled write"),
    ...ofKind("altered field"),
    // What an operation that writes answers is no read.
    ...ofKind("stale read").filter(({ part }) => !writers.includes(part)),
  ];
}

/** Each call with its answer, and the ids that the system chose. */
async function scout(
  { definition, driver }: Search,
  kept: Trace,
): Promise<{ calls: [Crossing, unknown][]; ids: Set<string> }> {
  const calls: [Crossing, unknown][] = [];
  const { failure, world } = await replayTampered(definition, driver, kept.steps, async (crossing) => {
    // In the order of the calls, since readings are answered in any order.
    const entry: [Crossing, unknown] = [crossing, undefined];
    calls.push(entry);
    entry[1] = await answerOf(crossing);
    return deliver(entry[1]);
  });
  if (failure && !isSystemFailure(failure)) throw new LackmusError(failure.problems);
  if (failure) throw flakyFailure();
  return { calls, ids: new Set(world?.ids.entries().map(([, { binding }]) => String(binding?.real))) };
}

export function flakyFailure(): LackmusError {
  return mistake(
    "A sequence that had passed failed when it was repeated, so planted faults would prove nothing.",
    "Run the twin for longer, without the litmus test, to find the flaky failure.",
  );
}

function writeFaults({ isReading, current }: Crossing, answer: unknown): Idea[] {
  const meaning = isReading ? undefined : current?.meaningOf(answer);
  if (!meaning?.changesModel) return [];
  const dropped: Idea = { kind: "dropped write", misbehave: droppingWrites };
  return meaning.again ? [dropped, { kind: "doubled write", misbehave: doublingWrites }] : [dropped];
}

function fieldFaults(setup: Search, crossing: Crossing, answer: unknown, ids: Set<string>): Idea[] {
  // After a reset, a wrong reading says that the reset leaks, which is another verdict.
  if (!crossing.current || answer instanceof Thrown) return [];
  const outcome = outcomeAt(setup, crossing, answer);
  const applies: Spot["applies"] = (other, its) =>
    other.current !== undefined && outcomeAt(setup, other, its) === outcome;
  const paths = fieldsUnder(answer).map(({ path }) => generalPath(path, (key) => ids.has(key)));
  const names = new Set(paths.flat());
  return paths.map((path) => {
    const spot = { path, names, applies };
    const field = fieldName(nameOfPath(path), outcome);
    return { kind: "altered field", field, spot, misbehave: () => alteringField(spot) };
  });
}

function outcomeAt(
  { coverage }: Search,
  { isReading, current }: Crossing,
  answer: unknown,
): string | undefined {
  return isReading ? undefined : outcomeOf(current?.meaningOf(answer).expected, coverage.vocabulary);
}

/** Headers aside, which hold the date. */
function differs(first: unknown, now: unknown): boolean {
  return match(first, now).differences.some(({ path, unseen }) => !unseen && path[0] !== "headers");
}
