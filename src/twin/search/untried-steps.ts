// Sends steps without trying them first. The model is then changed in place, so a step costs only what it touches.

import type { World } from "../../core/step/world.js";
import { copy, leavesOf } from "../../core/values/copy.js";
import { fingerprint } from "../../core/values/encode.js";
import type { Definition, Operation } from "../definition.js";
import { type PlannedStep, withDraws } from "../draws.js";
import { rehearsal } from "../replay.js";
import type { Trace } from "../trace.js";
import type { SequenceContext } from "./sequence-context.js";

/** A model that has grown by more is being multiplied, as when all of a text is pasted again and again. */
const RUNAWAY = { items: 5000, letters: 100_000 };
/** The whole model is weighed after so many steps, and a large one less often. */
const WEIGHING = { steps: 6, itemsPerStep: 20 };

export class UntriedSteps {
  readonly #context: SequenceContext;
  readonly #firstSize: number;
  /** Takes the same steps in the model's probed copy, which shows their branches. */
  #shadow: World;
  #weighedAt: number;
  #lightest = Infinity;
  #isLost = false;

  constructor(context: SequenceContext) {
    const { world, size, sent } = context;
    this.#context = context;
    this.#shadow = { ...world, model: copy(world.model), isMutable: true };
    [this.#firstSize, this.#weighedAt] = [size, sent];
  }

  /** Nothing if the step may not be sent. */
  send(operation: Operation, drawn: PlannedStep): PlannedStep[] | undefined {
    const context = this.#context;
    // An `args` function can put parts of the model into the step, and the step is about to change them.
    const step =
      typeof operation.args === "function"
        ? withDraws(
            drawn,
            (drawn.draws ?? []).map((each) => ({ ...each, value: copy(each.value) })),
          )
        : drawn;
    if (!context.maySend({ operation, step })) return undefined;
    const { path, branch } = context.memory.modelRunner.follow(operation, step, this.#shadow);
    this.#isLost = !branch;
    if (!branch) return [step];
    this.#shadow = branch.world;
    context.noteUntried({ operation, step, path }, branch);
    return [step];
  }

  hasRunAway(): boolean {
    const { size, sent, world } = this.#context;
    if (this.#isLost || size > 2 * this.#firstSize + RUNAWAY.items) return true;
    if (sent - this.#weighedAt < WEIGHING.steps + size / WEIGHING.itemsPerStep) return false;
    const lengthOf = (leaf: unknown): number =>
      (typeof leaf === "bigint" ? leaf.toString(16) : Object(leaf)).length ?? 1;
    const weight = leavesOf(world.model).reduce(
      (sum: number, leaf) => sum + (typeof leaf === "number" ? 1 : lengthOf(leaf)),
      0,
    );
    [this.#weighedAt, this.#lightest] = [sent, Math.min(this.#lightest, weight)];
    return weight > RUNAWAY.letters + 2 * Math.min(this.#lightest, 100 * this.#firstSize);
  }
}

/** Whether a failed sequence ended with another model than it has when every function gets a copy. Then the failure is void. */
export function wasSpoiledBySharing(definition: Definition, { steps, world, expectations }: Trace): boolean {
  if (!world?.isMutable) return false;
  try {
    // As they stand, since an argument may have been drawn from the spoiled model.
    const careful = rehearsal(
      definition,
      steps.map(({ draws: _, ...step }) => step),
    );
    // A restart has no expectation.
    const own = [world.model, expectations[steps.length - 1]?.expected];
    return (
      careful?.steps.length !== steps.length ||
      fingerprint([careful.world.model, careful.expected]) !== fingerprint(own)
    );
  } catch {
    return true;
  }
}
