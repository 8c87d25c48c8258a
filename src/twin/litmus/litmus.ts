// Tests the twin itself: replays sequences that passed, each time with one fault planted at the system's boundary.

import { match } from "../../compare/match.js";
import { copy } from "../../compare/values.js";
import { LackmusError, mistake } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { quote } from "../../support/text.js";
import { isSystemFailure } from "../failure.js";
import { fieldName, fieldsUnder } from "../fields.js";
import { outcomeOf } from "../outcome.js";
import type { PlantedFault } from "../result.js";
import type { Search } from "../search/search.js";
import type { Trace } from "../sequence.js";
import { alteringField, doublingWrites, droppingWrites, type Misbehaviour, readingStale } from "./faults.js";
import { type Crossing, replayTampered } from "./tamper.js";

/** The first sequences of a run reach nearly all that it will; later ones are kept only for rare operations. */
const KEPT = { first: 20, forEachOperation: 4, maxSteps: 60 };
/** A wrong field shows at once or soon, so few and short replays do. */
const REPLAYS = { ofAField: 3, stepsAfterAField: 8, ofOthers: 12 };
const MAX_FIELDS_PER_PART = 60;

interface Plan extends Pick<PlantedFault, "kind" | "target" | "field"> {
  part: Crossing["part"];
  misbehave(honest: Trace): Misbehaviour;
  /** The sequences that it makes a difference in, each with the first step where it does. */
  chances: Map<Trace, number>;
}

export class Litmus {
  readonly #setup: Search;
  readonly #kept: Trace[] = [];
  readonly #plans = new Map<string, Plan>();
  readonly #writers = new Set<Crossing["part"]>();

  constructor(setup: Search) {
    this.#setup = setup;
  }

  keep(trace: Trace): void {
    const steps = trace.steps.slice(0, KEPT.maxSteps);
    const isRare = (name: string): boolean =>
      this.#kept.filter((kept) => kept.steps.some(({ operation }) => operation === name)).length <
      KEPT.forEachOperation;
    if (this.#kept.length < KEPT.first || unique(steps.map(({ operation }) => operation)).some(isRare))
      this.#kept.push({ ...trace, steps });
  }

  async run(): Promise<PlantedFault[]> {
    for (const trace of this.#kept) await this.#scout(trace);
    // What an operation that writes answers is no read.
    const plans = [...this.#plans.values()].filter(
      ({ kind, part }) => kind !== "stale read" || !this.#writers.has(part),
    );
    if (plans.length === 0) {
      const fix = "Have an operation change the model, or return what the system answers.";
      throw mistake("No fault can be planted: nothing writes, and no answer has a field.", fix);
    }
    const faults: PlantedFault[] = [];
    for (const plan of plans) {
      const { kind, target, field } = plan;
      faults.push({
        kind,
        target,
        ...(field && { field }),
        ...((await this.#isCaught(plan)) ? { fate: "caught" } : this.#survivalOf(plan)),
      });
    }
    return faults;
  }

  /** An honest replay, which notes each fault that would make a difference in it. */
  async #scout(kept: Trace): Promise<void> {
    const { definition, driver } = this.#setup;
    const firstAnswers = new Map<string, unknown>();
    const { failure } = await replayTampered(definition, driver, kept.steps, async (crossing) => {
      const { part, question, isReading, current } = crossing;
      const plan = (kind: Plan["kind"], misbehave: Plan["misbehave"], field?: string): void => {
        const key = JSON.stringify([isReading, part.name, kind, field]);
        const known = this.#plans.get(key) ?? {
          kind,
          target: part.name,
          field,
          part,
          misbehave,
          chances: new Map(),
        };
        if (!known.chances.has(kept)) known.chances.set(kept, current?.index ?? 0);
        this.#plans.set(key, known);
      };
      if (!isReading && current?.changesModel) {
        this.#writers.add(part);
        plan("dropped write", droppingWrites);
        if (current.canBeDoubled) plan("doubled write", doublingWrites);
      }
      const answer = copy(await crossing.call());
      const outcome = this.#outcomeOf(crossing);
      // After a reset, a wrong reading says that the reset leaks, which is another verdict.
      for (const { name } of current ? fieldsUnder(answer).slice(0, MAX_FIELDS_PER_PART) : []) {
        const applies = (other: Crossing): boolean =>
          other.current !== undefined && this.#outcomeOf(other) === outcome;
        plan("altered field", () => alteringField(name, applies), fieldName(name, outcome));
      }
      const asked = JSON.stringify([isReading, part.name, question]);
      if (!firstAnswers.has(asked)) firstAnswers.set(asked, answer);
      else if (this.#differsInEarnest(firstAnswers.get(asked), answer, crossing))
        plan("stale read", readingStale);
      return answer;
    });
    if (!failure) return;
    if (!isSystemFailure(failure)) throw new LackmusError(failure.problems);
    throw mistake(
      "A sequence that had passed failed when it was repeated, so planted faults would prove nothing.",
      "Run the twin for longer, without the litmus test, to find the flaky failure.",
    );
  }

  #outcomeOf({ isReading, current }: Crossing): string | undefined {
    return isReading ? undefined : outcomeOf(current?.branch.expected, this.#setup.coverage.vocabulary);
  }

  /** A clock that the model leaves free does not make a reading stale. */
  #differsInEarnest(first: unknown, now: unknown, crossing: Crossing): boolean {
    const outcome = this.#outcomeOf(crossing);
    return match(first, now).differences.some(({ path }) =>
      fieldsUnder(null, path).some(
        ({ name }) => this.#setup.coverage.loosenessOf(crossing.part, fieldName(name, outcome)) !== "marked",
      ),
    );
  }

  async #isCaught({ kind, part, misbehave, chances }: Plan): Promise<boolean> {
    const { definition, driver } = this.#setup;
    const isField = kind === "altered field";
    for (const [honest, first] of [...chances].slice(0, isField ? REPLAYS.ofAField : REPLAYS.ofOthers)) {
      const steps = isField ? honest.steps.slice(0, first + 1 + REPLAYS.stepsAfterAField) : honest.steps;
      const misbehaviour = misbehave(honest);
      const { failure } = await replayTampered(definition, driver, steps, (crossing) =>
        crossing.part === part ? misbehaviour(crossing) : crossing.call(),
      );
      if (failure?.kind === "reset") throw new LackmusError(failure.problems);
      if (failure) return true;
    }
    return false;
  }

  #survivalOf({ kind, part, target, field = "" }: Plan): Pick<PlantedFault, "fate" | "advice"> {
    const name = quote(target);
    const survived = (advice: string): Pick<PlantedFault, "fate" | "advice"> => ({
      fate: "survived",
      advice,
    });
    if (kind === "dropped write") return survived(`Add an observer that reads what ${name} changes.`);
    if (kind === "doubled write")
      return survived(`Add an observer that counts, sums or lists what ${name} adds.`);
    if (!part.model) return survived(`Give the observer ${name} a "model", or an invariant that reads this.`);
    if (kind === "stale read") return survived(`Have the model of ${name} give the values that change.`);
    if (this.#setup.coverage.loosenessOf(part, field) === "unnamed")
      return survived(`Name it in what the model of ${name} returns; as anything(), if it may be any value.`);
    return {
      fate: "waived",
      advice: "If the model can know this value, give it in place of the matcher or the new id.",
    };
  }
}
