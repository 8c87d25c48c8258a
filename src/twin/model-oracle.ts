// The oracle of an ordinary twin: the system must answer as the model does.

import { checkAnswer } from "../core/step/answer.js";
import { nameOfReading } from "../core/step/observers.js";
import type {
  AnswerCheck,
  Branch,
  Delivery,
  Oracle,
  ReadRequest,
  StepExplanation,
  StepWithIds,
} from "../core/step/oracle.js";
import type { World } from "../core/step/world.js";
import { isApplicable } from "./applicable.js";
import type { StepSender } from "./conditions/step-sender.js";
import type { Definition } from "./definition.js";
import { CALLS_SIDE_BY_SIDE, type Driver } from "./driver.js";
import { argumentsOfReal, expectedReading, initialWorld, operationNamed, stepModel } from "./model.js";
import { ModelReads } from "./overlap/reads.js";

export class ModelOracle implements Oracle {
  readonly #definition: Definition;
  readonly #driver: Driver;
  readonly #sender: StepSender | undefined;
  /** Of the steps that may belong to another world than the one whose model `real` got. */
  readonly #modelReads = new Map<StepWithIds, ModelReads>();

  constructor(definition: Definition, driver: Driver, sender?: StepSender) {
    this.#definition = definition;
    this.#driver = driver;
    this.#sender = sender;
  }

  get mayHoldUnboundIds(): boolean {
    return this.#sender?.hasMetFailure ?? false;
  }

  deliveryOf(step: StepWithIds): Delivery | undefined {
    return this.#sender?.logs.get(step);
  }

  allows(step: StepWithIds, world: World): boolean {
    return isApplicable(operationNamed(this.#definition, step.operation), step, [world]);
  }

  async reset(): Promise<World> {
    const world = initialWorld(this.#definition);
    await this.#driver.reset();
    return world;
  }

  predict(step: StepWithIds, from: World, reserved: ReadonlySet<string>): Branch[] {
    return stepModel(operationNamed(this.#definition, step.operation), step, from, reserved);
  }

  send(step: StepWithIds, [world, ...others]: [World, ...World[]]): Promise<unknown> {
    const operation = operationNamed(this.#definition, step.operation);
    if (operation.isRestart) return this.#driver.restart();
    const args = argumentsOfReal(operation, [step.args], world.model, world.ids);
    if (operation.takesModel && (step.overlap || others.length > 0))
      this.#modelReads.set(step, new ModelReads(args[1], world, step));
    const call = (): Promise<unknown> => this.#driver.call((handle) => operation.real(handle, ...args));
    return this.#sender ? this.#sender.send(step, operation, call) : call();
  }

  explain(_step: StepWithIds, answer: unknown, branches: Branch[]): StepExplanation[] {
    return branches.map((branch) => ({
      branch,
      answer: checkAnswer(branch.expected, answer, branch.world, "answer"),
    }));
  }

  /** Each lane takes one reading after the other, so a reading is compared while later ones are under way. */
  read(requests: ReadRequest[], { model, ids }: World): Promise<unknown>[] {
    const readings: Promise<unknown>[] = [];
    for (const { observer, id } of requests) {
      const take = (): Promise<unknown> => {
        const args = argumentsOfReal(observer, id === undefined ? [] : [id], model, ids);
        const call = (): Promise<unknown> => this.#driver.call((handle) => observer.real(handle, ...args));
        return this.#sender ? this.#sender.read(observer.name, call) : call();
      };
      readings.push(readings.at(-CALLS_SIDE_BY_SIDE)?.then(take) ?? take());
    }
    return readings;
  }

  checkReading(request: ReadRequest, reading: unknown, world: World): AnswerCheck {
    return checkAnswer(expectedReading(request, world), reading, world, nameOfReading(request));
  }

  isRequestStaleIn(step: StepWithIds, world: World): boolean {
    return this.#modelReads.get(step)?.differIn(world) ?? false;
  }
}
