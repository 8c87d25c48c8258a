// What a step may have done, once it has met an injected failure.

import { isLackmusError } from "../../support/errors.js";
import { idsIn } from "../values/model-ids.js";
import type { Branch, Delivery, StepExplanation, StepWithIds } from "./oracle.js";
import type { SequenceState } from "./sequence-state.js";
import type { World } from "./world.js";

/** `done` holds the branches of the step as it goes without a failure. The readings then choose among these. */
export function explainAfterFailure(
  state: SequenceState,
  step: StepWithIds,
  answer: unknown,
  done: Branch[],
  { isError, wasRetried, wasRestarted }: Delivery,
): StepExplanation[] {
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
  if (!isError) return oracle.explain(step, answer, survived);
  return [
    ...notDone.map((world) => anyAnswer(noEffect(world), answer, "not done")),
    ...survived.map((branch) => anyAnswer(branch, answer, "done")),
  ];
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
  const isOnRetiredId = idsIn(step.args).some((id) => world.ids.isRetired(id));
  const isBinding = ({ made, expected }: Branch): boolean =>
    made.length === 0 &&
    (!isOnRetiredId || (Object(expected).status >= 400 && !oracle.deliveryOf?.(step)?.isError));
  let predicted: Branch[] = [];
  try {
    if (oracle.allows?.(step, world) !== false) predicted = oracle.predict(step, world, options.reserved);
  } catch (error) {
    if (!isLackmusError(error)) throw error;
  }
  const branches = predicted.filter(isBinding).map(({ expected }) => ({ ...noEffect(world), expected }));
  return branches.length > 0
    ? oracle.explain(step, answer, branches)
    : [anyAnswer(noEffect(world), answer, "a repeat")];
}

/** To exit on a lost connection is no fault, and a process may take a moment for it. */
export function mayHaveExitedOnCut({ steps, oracle }: SequenceState): boolean {
  return steps.some((step) => step.failure?.kind === "cut" && !oracle.deliveryOf?.(step)?.wasRestarted);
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
