// The strategies that start from sequences of the corpus: they extend one, splice two, or vary one.

import { idsIn } from "../../../core/values/model-ids.js";
import { redrawn } from "../../applicable.js";
import type { PlannedStep } from "../../draws.js";
import type { RecordedStep } from "../corpus.js";
import type { SearchMemory } from "../memory.js";
import type { Plan, SequenceSoFar, Strategy } from "./plan.js";
import { swarm } from "./random.js";

/** To repeat a known beginning costs steps, which a short run needs for new ones. */
const FIRST_AFTER_STEPS = 500;

/** A recorded step; with `redraws`, one of its arguments is drawn anew. Or any new step. */
type Instruction = (RecordedStep & { redraws?: boolean }) | "new";

export const extend: Strategy["begin"] = (memory) =>
  fromCorpus(memory, (steps) => [...steps, ...newSteps(memory.rng.between(8, 16 + steps.length / 2))]);

export const splice: Strategy["begin"] = (memory) =>
  fromCorpus(memory, (steps) => {
    const { rng, corpus } = memory;
    const other = corpus.pick(rng) ?? [];
    return [
      ...steps.slice(0, rng.between(1, steps.length)),
      ...other.slice(rng.between(0, other.length - 1)),
    ];
  });

export const vary: Strategy["begin"] = (memory) =>
  fromCorpus(memory, (steps) => {
    const { rng } = memory;
    const chance = rng.pick([2, 4, 8]) / steps.length;
    const varied = steps.flatMap((step): Instruction[] =>
      rng.chance(chance)
        ? rng.pick<Instruction[]>([
            [],
            [step, step],
            ["new", step],
            [{ ...step, redraws: true }],
            [{ ...step, redraws: true }],
          ])
        : [step],
    );
    return [...varied, ...newSteps(4)];
  });

function newSteps(count: number): Instruction[] {
  return Array.from({ length: count }, () => "new");
}

function fromCorpus(memory: SearchMemory, edit: (steps: RecordedStep[]) => Instruction[]): Plan | undefined {
  const isDue = memory.steps >= FIRST_AFTER_STEPS || memory.hasEarlierCorpus;
  const steps = isDue ? memory.corpus.pick(memory.rng) : undefined;
  if (!steps) return undefined;
  const [instructions, plan] = [edit(steps), swarm(memory)];
  let next = 0;
  const propose = (sequence: SequenceSoFar, refusals: number): PlannedStep | undefined => {
    const instruction = instructions[next++] ?? "new";
    return instruction === "new" ? plan.proposer?.propose(sequence, refusals) : follow(instruction, sequence);
  };
  return {
    ...plan,
    length: instructions.length,
    proposer: { propose },
    isRecorded: true,
    endsWithoutNews: false,
  };
}

/** Nothing where the step no longer fits. It may come from an earlier version of the twin. */
function follow(recorded: Exclude<Instruction, "new">, sequence: SequenceSoFar): PlannedStep | undefined {
  const { memory, world } = sequence;
  const operation = memory.definition.operations.find(({ name }) => name === recorded.operation);
  if (!operation || (operation.isSetUp === true) !== (sequence.sent === 0 && memory.setUp !== undefined))
    return undefined;
  const fresh = recorded.redraws ? memory.rng.pick(sequence.draft(operation)?.draws ?? []) : undefined;
  const draws = fresh ? [fresh, ...recorded.draws] : recorded.draws;
  const step = redrawn(operation, { operation: operation.name, args: {}, makes: [] }, draws, world);
  return step && !idsIn(step.args).some((id) => world.ids.isRetired(id)) ? step : undefined;
}
