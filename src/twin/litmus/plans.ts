// Finds the faults that would make a difference, by watching honest replays.

import { match } from "../../core/compare/match.js";
import type { PlantedFault } from "../../core/results/twin.js";
import { Thrown } from "../../core/values/markers.js";
import { LackmusError, mistake } from "../../support/errors.js";
import { fieldName, fieldsUnder, generalPath, nameOfPath } from "../fields.js";
import type { SearchSetup } from "../search/setup.js";
import { isSystemFailure, type Trace } from "../trace.js";
import {
  alteringField,
  doublingWrites,
  droppingWrites,
  type FieldLocator,
  type Misbehaviour,
  readingStale,
} from "./faults.js";
import { answerOf, deliver, replayTampered, type SystemCall } from "./tamper.js";

export interface FaultPlan extends Pick<PlantedFault, "kind" | "field"> {
  part: SystemCall["part"];
  misbehave(honest: Trace): Misbehaviour;
  /** Of an altered field. */
  locator?: FieldLocator;
  /** The sequences that it makes a difference in, each with the first step where it does. */
  occurrences: Map<Trace, number>;
}

type FaultCandidate = Omit<FaultPlan, "part" | "occurrences">;

/** Stale reads come last, since what became of the fields tells why one survives. */
export async function plansFor(setup: SearchSetup, kept: Trace[]): Promise<FaultPlan[]> {
  const plans = new Map<string, FaultPlan>();
  for (const trace of kept) {
    const { calls, ids } = await callsIn(setup, trace);
    const firstAnswers = new Map<string, unknown>();
    for (const [systemCall, answer] of calls) {
      const { part, isReading, question, current } = systemCall;
      const candidates = [...writeFaults(systemCall, answer), ...fieldFaults(setup, systemCall, answer, ids)];
      const asked = JSON.stringify([isReading, part.name, question]);
      if (!firstAnswers.has(asked) && !(answer instanceof Thrown)) firstAnswers.set(asked, answer);
      if (firstAnswers.has(asked) && differs(firstAnswers.get(asked), answer))
        candidates.push({ kind: "stale read", misbehave: readingStale });
      for (const candidate of candidates) {
        const key = JSON.stringify([isReading, part.name, candidate.kind, candidate.field]);
        const plan = plans.get(key) ?? { ...candidate, part, occurrences: new Map() };
        if (!plan.occurrences.has(trace)) plan.occurrences.set(trace, current?.index ?? 0);
        plans.set(key, plan);
      }
    }
  }
  const ofKind = (wanted: FaultPlan["kind"]): FaultPlan[] =>
    [...plans.values()].filter(({ kind }) => kind === wanted);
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
async function callsIn(
  setup: SearchSetup,
  kept: Trace,
): Promise<{ calls: [SystemCall, unknown][]; ids: Set<string> }> {
  const calls: [SystemCall, unknown][] = [];
  const { failure, world } = await replayTampered(setup, kept.steps, async (systemCall) => {
    // In the order of the calls, since readings are answered in any order.
    const entry: [SystemCall, unknown] = [systemCall, undefined];
    calls.push(entry);
    entry[1] = await answerOf(systemCall);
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

function writeFaults({ isReading, current }: SystemCall, answer: unknown): FaultCandidate[] {
  const meaning = isReading ? undefined : current?.meaningOf(answer);
  if (!meaning?.changesModel) return [];
  const dropped: FaultCandidate = { kind: "dropped write", misbehave: droppingWrites };
  return meaning.again ? [dropped, { kind: "doubled write", misbehave: doublingWrites }] : [dropped];
}

function fieldFaults(
  setup: SearchSetup,
  systemCall: SystemCall,
  answer: unknown,
  ids: Set<string>,
): FaultCandidate[] {
  // After a reset, a wrong reading says that the reset leaks, which is another verdict.
  if (!systemCall.current || answer instanceof Thrown) return [];
  const outcome = outcomeAt(setup, systemCall, answer);
  const applies: FieldLocator["applies"] = (other, its) =>
    other.current !== undefined && outcomeAt(setup, other, its) === outcome;
  const paths = fieldsUnder(answer).map(({ path }) => generalPath(path, (key) => ids.has(key)));
  const names = new Set(paths.flat());
  return paths.map((path) => {
    const locator = { path, names, applies };
    const field = fieldName(nameOfPath(path), outcome);
    return { kind: "altered field", field, locator, misbehave: () => alteringField(locator) };
  });
}

function outcomeAt(
  { coverage }: SearchSetup,
  { part, isReading, current }: SystemCall,
  answer: unknown,
): string | undefined {
  return isReading ? undefined : coverage.echoes.outcomeOf(part.name, current?.meaningOf(answer).expected);
}

/** Headers aside, which hold the date. */
function differs(first: unknown, now: unknown): boolean {
  return match(first, now).differences.some(({ path, unseen }) => !unseen && path[0] !== "headers");
}
