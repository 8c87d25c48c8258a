// Tests the twin itself: replays sequences that passed, each time with one fault planted at the system's boundary.

import type { PlantedFault } from "../../core/results/twin.js";
import { LackmusError, mistake } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { quote } from "../../support/text.js";
import type { SearchSetup } from "../search/setup.js";
import { isSystemFailure, type SequenceFailure, type Trace } from "../trace.js";
import { type FieldLocator, type Misbehaviour, removingField } from "./faults.js";
import { type FaultPlan, flakyFailure, plansFor } from "./plans.js";
import { replayTampered } from "./tamper.js";

/** The first sequences of a run reach nearly all that it will; later ones are kept only for what is rare. */
const KEPT = { first: 20, forEachOperation: 4, maxSteps: 60 };
/** A wrong field shows at once or soon, so few and short replays do. */
const REPLAYS = { ofAField: 3, stepsAfterAField: 8, ofOthers: 12 };

type FaultResult = Pick<PlantedFault, "fate" | "advice">;

export class Litmus {
  readonly #setup: SearchSetup;
  readonly #kept: Trace[] = [];
  /** How many outcomes and unchecked fields the run has met. */
  #variety = 0;

  constructor(setup: SearchSetup) {
    this.#setup = setup;
  }

  keep(trace: Trace): void {
    const { operations, observers } = this.#setup.coverage.tally;
    const variety =
      operations.flatMap(({ outcomes }) => outcomes).length +
      [...operations, ...observers].flatMap(({ unchecked }) => unchecked).length;
    const isNew = variety > this.#variety;
    this.#variety = variety;
    // What is new may lie deep in the sequence.
    const steps = isNew ? trace.steps : trace.steps.slice(0, KEPT.maxSteps);
    const isRare = (name: string): boolean =>
      this.#kept.filter((kept) => kept.steps.some(({ operation }) => operation === name)).length <
      KEPT.forEachOperation;
    if (
      isNew ||
      this.#kept.length < KEPT.first ||
      unique(steps.map(({ operation }) => operation)).some(isRare)
    )
      this.#kept.push({ ...trace, steps });
  }

  async run(note: (text: string) => void): Promise<PlantedFault[]> {
    const faults: PlantedFault[] = [];
    for (const plan of await plansFor(this.#setup, this.#kept)) {
      const { kind, field } = plan;
      const target = plan.part.name;
      const fields = faults.filter((fault) => fault.field && fault.target === target);
      const { failure, wasPlanted } = await this.#plant(plan, plan.misbehave);
      if (!failure && !wasPlanted) {
        note(`Not tested, since it never took hold: ${kind} in ${quote(target)}${field ? `: ${field}` : ""}`);
        continue;
      }
      const fate: FaultResult = failure ? { fate: "caught" } : await this.#survivalOf(plan, fields);
      faults.push({ kind, target, ...(field && { field }), ...fate });
    }
    if (faults.length > 0) return faults;
    const fix = "Have an operation change the model, or return what the system answers.";
    throw mistake("No fault can be planted: nothing writes, and no answer has a field.", fix);
  }

  /** Replays until the twin notices. */
  async #plant(
    { part, locator, occurrences }: FaultPlan,
    misbehave: (honest: Trace) => Misbehaviour,
  ): Promise<{ failure?: SequenceFailure; wasPlanted: boolean }> {
    let timesPlanted = 0;
    for (const [honest, first] of [...occurrences].slice(0, locator ? REPLAYS.ofAField : REPLAYS.ofOthers)) {
      const steps = locator ? honest.steps.slice(0, first + 1 + REPLAYS.stepsAfterAField) : honest.steps;
      const play = async (): Promise<SequenceFailure | undefined> => {
        const misbehaviour = misbehave(honest);
        const { failure } = await replayTampered(this.#setup, steps, (systemCall) =>
          systemCall.part === part ? misbehaviour(systemCall, () => timesPlanted++) : systemCall.call(),
        );
        if (failure?.kind === "reset") throw new LackmusError(failure.problems);
        return failure;
      };
      const before = timesPlanted;
      const failure = await play();
      if (!failure) continue;
      // A hang, a crash, or a failure that came before the fault may be the system's own. Then it does not repeat.
      const mayBeOwn = ["hang", "crash"].includes(failure.kind) || timesPlanted === before;
      if (mayBeOwn && (await play())?.kind !== failure.kind) throw flakyFailure();
      return { failure, wasPlanted: timesPlanted > 0 };
    }
    return { wasPlanted: timesPlanted > 0 };
  }

  /** `fields` are those of the same operation or observer. */
  async #survivalOf(plan: FaultPlan, fields: PlantedFault[]): Promise<FaultResult> {
    const { kind, part } = plan;
    const name = quote(part.name);
    const survived = (advice: string): FaultResult => ({ fate: "survived", advice });
    if (kind === "dropped write") return survived(`Add an observer that reads what ${name} changes.`);
    if (kind === "doubled write")
      return survived(`Add an observer that counts, sums or lists what ${name} adds.`);
    if (!part.model) return survived(`Give the observer ${name} a "model", or an invariant that reads this.`);
    if (kind === "stale read" && fields.some(({ fate }) => fate === "survived"))
      return survived(`Have the model of ${name} give the values that change.`);
    if (plan.locator && !(await this.#isNamed(plan, plan.locator)))
      return survived(
        `Name this very field in what the model of ${name} returns; as anything(), if it may be any value.`,
      );
    return {
      fate: "waived",
      advice: "If the model can know this value, give it in place of the matcher or the new id.",
    };
  }

  /** A model that misses the field when it is gone has named it, and left its value free on purpose. */
  async #isNamed(plan: FaultPlan, locator: FieldLocator): Promise<boolean> {
    if (locator.path.length === 0) return true;
    const { failure } = await this.#plant(plan, () => removingField(locator));
    return isSystemFailure(failure) && failure.mismatches.length > 0;
  }
}
