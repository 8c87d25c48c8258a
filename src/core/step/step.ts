// Checks one step on its own: sends it, compares the answer, reads the observers, and checks the invariants.

import { isLackmusError } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import type { SystemFailure } from "./failure.js";
import { explainAfterFailure } from "./injected-failure.js";
import { checkInvariants } from "./invariants.js";
import type { Observation, ObserverRound } from "./observers.js";
import type { Branch, StepExplanation, StepWithIds } from "./oracle.js";
import { NO_ANSWER, type SequenceState } from "./sequence-state.js";
import type { World } from "./world.js";

interface CandidateBranch extends StepExplanation {
  observation?: Observation;
}

type CandidateBranches = [best: CandidateBranch, ...CandidateBranch[]];

/** Begins a sequence. */
export async function checkReset(state: SequenceState): Promise<SystemFailure | undefined> {
  const world = await state.oracle.reset();
  const observation = await state.observerRound(state.options.clock)?.check(world);
  state.moveTo([{ world, observation }]);
  return observation?.mismatches.length ? state.divergence([], observation, []) : undefined;
}

/** A step passes if some branch of some world explains its answer and all readings, and no invariant is broken. */
export async function checkStep(
  state: SequenceState,
  planned: StepWithIds,
): Promise<SystemFailure | undefined> {
  if (state.oracle.mayHoldUnboundIds && state.unboundIdOf(planned)) {
    state.isOver = true;
    return undefined;
  }
  const step = { ...planned };
  const operation = state.operationOf(step);
  const explained = await send(state, step);
  const delivery = state.oracle.deliveryOf?.(step);
  // Only `onRestart` says what a process may lose.
  if (delivery?.wasRestarted && !state.parts.operations.some(({ isRestart }) => isRestart)) {
    state.isOver = true;
    return undefined;
  }
  const candidates = await observe(state, explained);
  const [best] = candidates;
  const { branch, answer, observation } = best;
  const isExplained = mismatchCount(best) === 0;
  const hits = noteBranches(
    state,
    step,
    candidates.map((each) => each.branch),
    best.outcome,
  );

  // `real` got the model of the first world, which need not be the true one.
  if (state.worlds.slice(1).some((world) => state.oracle.isRequestStaleIn?.(step, world))) {
    state.isOver = true;
    if (!isExplained) {
      state.undecided = { reason: "open-state", operation: operation.name };
      return undefined;
    }
  }
  // An invariant about one step counts on its answer to tell whether it was done.
  const taken = delivery?.metFailure
    ? undefined
    : { ...step, answer: operation.isRestart ? undefined : answer };
  const before = state.observationIn(delivery?.metFailure ? (state.worlds[0] as World) : branch.from);
  const invariants = checkInvariants(state.parts, before, observation, taken);
  if (!isExplained || invariants.some(({ isBroken }) => isBroken)) {
    const { ids } = observation?.world ?? answer.world;
    const failure = { ...state.divergence(answer.mismatches, observation, invariants), ids };
    return delivery?.metFailure
      ? { ...failure, afterFailure: { wasRetried: delivery.wasRetried, nearest: best.outcome } }
      : failure;
  }
  const error = observation?.unbound ?? invariants.find((check) => check.error)?.error;
  if (error) throw error;

  const [otherPairing] = answer.alternatives();
  if (otherPairing) state.ambiguousStep ??= state.steps.length;
  state.moveTo(candidates.map((each) => ({ world: each.answer.world, observation: each.observation })));
  if (delivery?.metFailure) state.options.coverage?.noteFailure(step);
  else state.options.coverage?.noteAgreed({ ...best, operation, args: step.args, hits, invariants });
  return undefined;
}

async function send(state: SequenceState, step: StepWithIds): Promise<CandidateBranches> {
  const { oracle, options } = state;
  const number = state.steps.push(step);
  state.answers[number - 1] = NO_ANSWER;
  const branches = state.worlds.flatMap((world) => oracle.predict(step, world, options.reserved));
  // Before sending, so that a crash or a hang has its criteria too.
  noteBranches(state, step, branches);
  const answer = await state.send(step);
  const delivery = oracle.deliveryOf?.(step);
  let explanations = delivery?.metFailure
    ? explainAfterFailure(state, step, answer, branches, delivery)
    : oracle.explain(step, answer, branches);
  const skips = options.otherPairing?.step === number ? options.otherPairing.skips : 0;
  for (let skipped = 0; skipped < skips; skipped++) explanations = explanations.map(withNextPairing);
  const candidates = fittingOrClosest(explanations);
  if (!state.operationOf(step).isRestart) state.answers[number - 1] = candidates[0].answer.seen;
  if (candidates[0].isAmbiguous) state.ambiguousStep ??= number;
  return candidates;
}

function withNextPairing(explanation: StepExplanation): StepExplanation {
  const [answer = explanation.answer] = explanation.answer.alternatives();
  return { ...explanation, answer };
}

/** The observers are read after a wrong answer too, to name the invariants that it breaks. */
async function observe(state: SequenceState, candidates: CandidateBranches): Promise<CandidateBranches> {
  const round = state.observerRound(state.options.clock, candidates.length > 1);
  if (!round) return candidates;
  try {
    const observed: CandidateBranch[] = [];
    for (const candidate of candidates) {
      // What has been seen done does not become undone by waiting.
      if (observed.some((each) => each.outcome === "done" && mismatchCount(each) === 0)) round.stopWaiting();
      observed.push(await withReadings(candidate, round));
    }
    return fittingOrClosest(observed);
  } catch (error) {
    // A wrong answer stays red, whatever goes wrong with the twin after it.
    if (mismatchCount(candidates[0]) > 0 && isLackmusError(error)) return candidates;
    throw error;
  }
}

/** Where an answer lets its new ids be paired in several ways, the readings decide. */
async function withReadings(candidate: CandidateBranch, round: ObserverRound): Promise<CandidateBranch> {
  const observation = await round.check(candidate.answer.world, candidate.gone);
  for (const answer of observation.mismatches.length > 0 ? candidate.answer.alternatives() : []) {
    const other = await round.check(answer.world);
    if (other.mismatches.length === 0) return { ...candidate, answer, observation: other };
  }
  return { ...candidate, observation };
}

/** Gives the criteria that every possible branch hits, since only those are known to have been met. */
function noteBranches(
  state: SequenceState,
  step: StepWithIds,
  possible: Branch[],
  outcome?: string,
): string[] {
  const { made, expected, hits } = possible[0] as Branch;
  const { covers, isRestart } = state.operationOf(step);
  const commonHits = hits.filter((id) => possible.every((branch) => branch.hits.includes(id)));
  step.makes = made;
  if (!isRestart) state.expectations[state.steps.length - 1] = { expected, outcome };
  state.criteria = unique([...covers, ...commonHits]);
  return commonHits;
}

function fittingOrClosest(candidates: CandidateBranch[]): CandidateBranches {
  const closest = candidates.reduce((best, next) =>
    mismatchCount(next) < mismatchCount(best) ? next : best,
  );
  return [closest, ...candidates.filter((each) => each !== closest && mismatchCount(each) === 0)];
}

function mismatchCount({ answer, observation }: CandidateBranch): number {
  return answer.mismatches.length + (observation?.mismatches.length ?? 0);
}
