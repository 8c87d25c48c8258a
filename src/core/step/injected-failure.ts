// What a step may have done, once it has met an injected failure.

import { isLackmusError } from "../../support/errors.js";
import { idsIn } from "../values/model-ids.js";
import type { Branch, Delivery, StepExplanation, StepWithIds } from "./oracle.js";
import { NO_ANSWER, type SequenceState } from "./sequence-state.js";
import type { World } from "./world.js";

/** What a repeat is held to where the model cannot say. */
export const NO_SERVER_ERROR = "any answer but a server error";
const CONFLICTS: unknown[] = [409, 503];

/** `done` holds the branches of the step as it goes without a failure. The readings then choose among these. */
export function explainAfterFailure(
  state: SequenceState,
  step: StepWithIds,
  answer: unknown,
  done: Branch[],
  delivery: Delivery,
): StepExplanation[] {
  const { wasRetried, wasRestarted } = delivery;
  const { oracle, options } = state;
  const restart = state.parts.operations.find(({ isRestart }) => isRestart);
  const afterFailure = (world: World): World[] =>
    wasRestarted && restart
      ? oracle
          .predict({ operation: restart.name, args: {}, makes: [] }, world, options.reserved)
          .map((each) => each.world)
      : [world];
  const notDone = state.worlds.flatMap(afterFailure);

  // Exactly once: the last attempt was the first to take effect, or repeated one that had.
  if (wasRetried) {
    const first = notDone.flatMap((world) => oracle.predict(step, world, options.reserved));
    const repeats = done.flatMap(({ world, made }) =>
      afterFailure(world)
        .flatMap((later) => explainRepeat(state, step, answer, later))
        .map((each) => ({ ...each, branch: { ...each.branch, made } })),
    );
    return [...oracle.explain(step, answer, first), ...repeats];
  }
  const survived = done.flatMap((branch) =>
    afterFailure(branch.world).map((world) => ({ ...branch, world })),
  );
  if (!isServerError(delivery)) {
    const asModel = oracle.explain(step, answer, survived);
    // A refusal that the model expects is an answer like any other, and may have an effect, such as counting a failed login.
    const isExpected = asModel.some(({ answer }) => answer.mismatches.length === 0 && answer.compared > 0);
    if (isExpected || !isError(delivery)) return asModel;
  }
  return [
    ...survived.map((branch) => anyAnswer(branch, answer, "done")),
    ...notDone.map((world) => anyAnswer(noEffect(world), answer, "not done")),
  ];
}

export function isError(delivery: Delivery | undefined): boolean {
  return delivery?.status === "no answer" || Number(delivery?.status) >= 400;
}

/** As opposed to a refusal, which is an answer. */
export function isServerError(delivery: Delivery | undefined): boolean {
  return delivery?.status === "no answer" || Number(delivery?.status) >= 500;
}

/**
 * A step that comes a second time has no effect. It answers as the model does in that state, as far as the model can say:
 * no twin has to handle a step that its `when` rules out, or an id that is retired, though it may refuse the latter.
 */
export function explainRepeat(
  state: SequenceState,
  step: StepWithIds,
  answer: unknown,
  world: World,
): StepExplanation[] {
  const { oracle, options } = state;
  const delivery = oracle.deliveryOf?.(step);
  const isOnRetiredId = idsIn(step.args).some((id) => world.ids.isRetired(id));
  // Any refusal will do, but a server error is one only where the model refuses with it.
  const holdsToRefusal = (status: number): boolean =>
    isServerError(delivery) ? status === delivery?.status : status >= 400 && !isError(delivery);
  const isBinding = ({ made, expected }: Branch): boolean =>
    made.length === 0 && (!isOnRetiredId || holdsToRefusal(Object(expected).status));
  let predicted: Branch[] = [];
  try {
    if (oracle.allows?.(step, world) !== false) predicted = oracle.predict(step, world, options.reserved);
  } catch (error) {
    if (!isLackmusError(error)) throw error;
  }
  const branches = predicted.filter(isBinding).map(({ expected }) => ({ ...noEffect(world), expected }));
  if (branches.length > 0) return oracle.explain(step, answer, branches);
  if (!isServerError(delivery)) return [anyAnswer(noEffect(world), answer, "a repeat")];
  return oracle.explain(step, answer, [{ ...noEffect(world), expected: NO_SERVER_ERROR }]);
}

/** Optimistic locking and serializable transactions let one of two callers give way, with 409 or 503 and no effect. Not both. */
export function explainGivingWay(
  { oracle }: SequenceState,
  call: { step: StepWithIds; answer: unknown },
  overlapping: StepWithIds[],
  world: World,
): StepExplanation[] {
  const isConflict = (step: StepWithIds): boolean => CONFLICTS.includes(oracle.deliveryOf?.(step)?.status);
  const givesWay = isConflict(call.step) && !overlapping.every(isConflict);
  return givesWay ? [anyAnswer(noEffect(world), call.answer, "gave way in an overlap")] : [];
}

/**
 * To exit on a lost connection is no fault. A process may take a moment for it, or notice the loss at its next request.
 * Gives the step whose connection was cut, if no later one has been answered.
 */
export function cutBeforeCrash({ steps, answers, oracle }: SequenceState): StepWithIds | undefined {
  const index = steps.findLastIndex(({ failure }) => failure?.kind === "cut");
  const step = steps[index];
  const isLast = answers.slice(index + 1).every((answer) => answer === NO_ANSWER);
  return step && isLast && !oracle.deliveryOf?.(step)?.wasRestarted ? step : undefined;
}

function noEffect(world: World): Branch {
  return { from: world, world, expected: undefined, hits: [], made: [] };
}

function anyAnswer(branch: Branch, answer: unknown, outcome: string): StepExplanation {
  const { world } = branch;
  const seen = world.ids.toModel(answer);
  const check = {
    mismatches: [],
    world,
    seen,
    compared: 0,
    unchecked: [],
    mayHoldRealIds: true,
    alternatives: () => [],
  };
  return { branch, answer: check, outcome };
}
