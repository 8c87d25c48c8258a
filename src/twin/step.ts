// Takes one step on its own: sends it, compares the answer, observes, and checks the invariants.

import type { Match } from "../core/compare/match.js";
import { Thrown } from "../core/values/markers.js";
import { isLackmusError } from "../support/errors.js";
import { unique } from "../support/lists.js";
import type { Operation } from "./definition.js";
import type { PlannedStep } from "./draws.js";
import type { SystemFailure } from "./failure.js";
import { checkInvariants, type InvariantCheck } from "./invariants.js";
import { type Branch, operationNamed, stepModel, type World } from "./model.js";
import { type Look, matchAnswer, type Observation } from "./observe.js";
import { unsettledModel } from "./overlap/doubts.js";
import { ModelReads } from "./overlap/reads.js";
import type { Scene } from "./scene.js";
import { NO_ANSWER } from "./steps.js";

interface Way {
  from: World;
  branch: Branch;
}

/** A way, held against the answer and then against the readings. */
interface Explanation extends Way {
  answer: Match;
  observation?: Observation;
}

export async function takeStep(scene: Scene, planned: PlannedStep): Promise<SystemFailure | undefined> {
  const operation = operationNamed(scene.definition, planned.operation);
  const step = { ...planned };
  const index = scene.steps.push(step) - 1;
  scene.answers[index] = NO_ANSWER;
  /** Only what every possible branch hits is known to have happened. */
  const settleOn = (possible: Way[]): void => {
    step.makes = possible[0]?.branch.made ?? [];
    if (possible[0] && !operation.isRestart)
      scene.expectations[index] = { expected: possible[0].branch.expected };
    scene.criteria = unique([...operation.covers, ...commonHits(possible)]);
  };
  const ways = scene.worlds.flatMap((from) =>
    stepModel(operation, planned, from, scene.reserved).map((branch) => ({ from, branch })),
  );
  settleOn(ways);

  // `real` gets the model of the first world, which need not be the true one.
  const [first, ...others] = scene.worlds as [World, ...World[]];
  const reads = new ModelReads(first, step);
  const actual = await scene.send(operation, step, others.length > 0 ? reads : undefined);
  const { otherPairing } = scene.options;
  const skips = otherPairing?.step === index + 1 ? otherPairing.skips : 0;
  const answered = ways.map((way): Explanation => {
    let answer = matchAnswer(way.branch.expected, actual, way.branch.world);
    for (let skipped = 0; skipped < skips; skipped++) answer = answer.alternatives().next().value ?? answer;
    return { ...way, answer };
  });
  const fitting = answered.filter(({ answer }) => answer.differences.length === 0);
  // After a wrong answer the observers still run, to name the invariants that it breaks.
  const candidates = fitting.length > 0 ? fitting : [closest(answered)];
  if (!operation.isRestart) scene.answers[index] = candidates[0]?.answer.seen;
  await observe(scene.look(), candidates, fitting.length === 0);

  const explanations = candidates.filter((candidate) => mismatchCount(candidate) === 0);
  const best = explanations[0] ?? closest(candidates);
  settleOn(explanations.length > 0 ? explanations : [best]);
  if (!others.every((world) => reads.areTheSameIn(world))) {
    scene.isOver = true;
    if (explanations.length === 0) scene.undecided = unsettledModel(operation);
    if (scene.undecided) return undefined;
  }
  const invariants = invariantsAfter(scene, operation, step, best);
  if (explanations.length === 0 || invariants.some(({ broken }) => broken)) {
    const inAnswer = best.answer.differences.map((difference) => ({ ...difference, where: "answer" }));
    return scene.divergence(inAnswer, best.observation, invariants);
  }
  const error = best.observation?.unbound ?? invariants.find((check) => check.error)?.error;
  if (error) throw error;
  advance(scene, operation, explanations, invariants);
  return undefined;
}

async function observe(
  look: Look | undefined,
  candidates: Explanation[],
  hasDiverged: boolean,
): Promise<void> {
  if (!look) return;
  try {
    for (const candidate of candidates) await observeUnderEachBinding(candidate, look);
  } catch (error) {
    // The divergence stands, whatever else goes wrong with the twin after it.
    if (!hasDiverged || !isLackmusError(error)) throw error;
  }
}

/** Where an answer lets its new ids be paired in several ways, the readings decide. */
async function observeUnderEachBinding(candidate: Explanation, look: Look): Promise<void> {
  const { model } = candidate.branch.world;
  candidate.observation = await look.from({ model, ids: candidate.answer.ids });
  if (mismatchCount(candidate) === 0) return;
  for (const answer of candidate.answer.alternatives()) {
    const observation = await look.from({ model, ids: answer.ids });
    if (observation.mismatches.length > 0) continue;
    Object.assign(candidate, { answer, observation });
    return;
  }
}

function invariantsAfter(
  scene: Scene,
  { name, isRestart }: Operation,
  { args }: PlannedStep,
  { from, answer, observation }: Explanation,
): InvariantCheck[] {
  const { seen } = answer;
  const step = { operation: name, args, answer: seen instanceof Thrown ? seen.error : seen };
  const lacks = isRestart ? "answer" : undefined;
  return checkInvariants(
    scene.definition,
    scene.observationIn(from),
    observation,
    { step, lacks },
    answer.mayHoldRealIds,
  );
}

function advance(
  scene: Scene,
  operation: Operation,
  explanations: Explanation[],
  invariants: InvariantCheck[],
): void {
  const { branch, answer, observation } = explanations[0] as Explanation;
  const standings = explanations.map((each) => ({
    world: { model: each.branch.world.model, ids: each.answer.ids },
    observation: each.observation,
  }));
  scene.moveTo(standings);
  if (!answer.alternatives().next().done) scene.ambiguousStep ??= scene.steps.length;
  const hits = commonHits(explanations);
  scene.noteAgreed({ operation, branch, answer, hits, observation, invariants });
}

function mismatchCount({ answer, observation }: Explanation): number {
  return answer.differences.length + (observation?.mismatches.length ?? 0);
}

function closest(explanations: Explanation[]): Explanation {
  return explanations.reduce((best, next) => (mismatchCount(next) < mismatchCount(best) ? next : best));
}

function commonHits(ways: Way[]): string[] {
  return (ways[0]?.branch.hits ?? []).filter((id) => ways.every(({ branch }) => branch.hits.includes(id)));
}
