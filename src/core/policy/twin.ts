// When a twin is green, and for what it is evidence. A run without a divergence counts only if it could have shown one.

import type { Evidence } from "../results/evidence.js";
import { type Fault, faultsWhere } from "../results/faults.js";
import type { TwinResult } from "../results/twin.js";
import type { InvariantReads, TwinPart, TwinTally } from "../results/twin-tally.js";

type Twin = Pick<TwinResult, "counterexample" | "litmus" | "problems">;

/** Why a run that found nothing has not shown enough. */
export type TwinGap =
  | { gap: "ref-never-made"; operation: string; kind: string }
  | { gap: "operation-unreached"; name: string }
  | { gap: "observer-unreached"; name: string; each?: string }
  | { gap: "only-threw"; name: string }
  | { gap: "delta-never-met"; text: string }
  | { gap: "nothing-compared" }
  | { gap: "nothing-overlapped" };

export function faultsOfTwins(twins: Twin[], ranAll: boolean): Fault[] {
  return [
    ...twins.flatMap(faultsOfTwin),
    ...faultsWhere({ "not-all-judged": !ranAll || twins.length === 0 }),
  ];
}

/** Each gap is among its `problems`, as is whatever ended the run early. */
export function faultsOfTwin({ counterexample, litmus, problems }: Twin): Fault[] {
  return faultsWhere({
    divergence: counterexample !== undefined,
    "planted-fault-survived": litmus?.some(({ fate }) => fate === "survived"),
    "not-all-judged": problems.length > 0,
  });
}

/** Those of the first kind that has any, since the later ones follow from them. */
export function gapsIn(tally: TwinTally, wasConcurrent: boolean): TwinGap[] {
  const { operations, observers, live, groups } = tally;
  const unreached = unreachedIn(tally);
  if (unreached.length > 0) return unreached;
  const parts = [...operations, ...observers];
  // A mistake in `real` throws alike on both systems.
  const threw = parts.filter(({ name }) => live && !live.answered.includes(name));
  if (threw.length > 0) return threw.map(({ name }) => ({ gap: "only-threw", name }));
  if (!parts.some(({ isProven }) => isProven)) return [{ gap: "nothing-compared" }];
  const unmet = live?.rules.filter(({ isOwn, wasMet }) => isOwn && !wasMet) ?? [];
  if (unmet.length > 0) return unmet.map(({ text }) => ({ gap: "delta-never-met", text }));
  return wasConcurrent && groups === 0 ? [{ gap: "nothing-overlapped" }] : [];
}

function unreachedIn({ operations, observers, refs, kindsMade }: TwinTally): TwinGap[] {
  return [
    ...refs
      .filter(({ kind }) => !kindsMade.includes(kind))
      .map((ref): TwinGap => ({ gap: "ref-never-made", ...ref })),
    ...operations
      .filter(({ sent }) => sent === 0)
      .map(({ name }): TwinGap => ({ gap: "operation-unreached", name })),
    ...observers
      .filter(({ wasRead }) => !wasRead)
      .map(({ name, each }): TwinGap => ({ gap: "observer-unreached", name, each })),
  ];
}

/** A part covers its criteria only if a value was compared behind it. */
export function evidenceIn({ operations, observers, hits, invariants }: TwinTally, twin: string): Evidence[] {
  const item = ({ name, covers: claims, declaredAt }: TwinPart, isReached: boolean): Evidence[] => {
    const outcome = isReached ? "passed" : "unreached";
    return claims.length === 0
      ? []
      : [{ source: "twin", name: `${twin}: ${name}`, outcome, claims, mentions: [], declaredAt }];
  };
  return [
    ...[...operations, ...observers].flatMap((part) => item(part, part.isProven)),
    ...hits.flatMap(({ id, operation }) =>
      operations
        .filter(({ name }) => name === operation)
        .flatMap((part) => item({ ...part, covers: [id] }, true)),
    ),
    ...invariants.flatMap((invariant) => item(invariant, hasReadSomething(invariant))),
  ];
}

/** An invariant that read only what was empty has shown nothing. */
export function hasReadSomething({ atAnswer, atObservation, atContent }: InvariantReads): boolean {
  return atObservation ? atContent : atAnswer;
}
