// Gives each sequence its strategy, and learns from what the sequence reached.

import type { Driver } from "../driver.js";
import type { Trace } from "../trace.js";
import { byRichness } from "./effort.js";
import { CodeFeedback } from "./features/code.js";
import { featuresInStatements } from "./features/reach.js";
import type { SearchMemory } from "./memory.js";
import { type Contender, Scheduler } from "./scheduler.js";
import { SequenceContext } from "./sequence-context.js";
import type { Strategy } from "./strategies/plan.js";
import { STRATEGIES } from "./strategies/strategies.js";

export class Sequences {
  readonly #memory: SearchMemory;
  readonly #scheduler: Scheduler<Strategy & Contender>;
  readonly #code: CodeFeedback;

  constructor(memory: SearchMemory, driver: Driver) {
    this.#memory = memory;
    this.#code = new CodeFeedback(memory, driver);
    const strategies = STRATEGIES.filter(({ name }) => memory.uses(name)).map((strategy) => ({
      ...strategy,
      share: byRichness(strategy.shares, memory.richness),
    }));
    this.#scheduler = new Scheduler(strategies, memory.uses("learning"));
  }

  async run(play: (context: SequenceContext) => Promise<Trace>): Promise<Trace> {
    const memory = this.#memory;
    const { coverage, modelRunner, effort, reach, corpus } = memory;
    const [strategy, plan] = this.#scheduler.next(({ begin }) => begin(memory));
    const context = new SequenceContext(memory, plan);
    const [readings, trials] = [coverage.readings, modelRunner.trials];
    const trace = await play(context);
    const { steps, failure } = trace;
    const { found, byStep, sizes } = context.reached;
    const inStatements = memory.uses("statements") ? reach.add(featuresInStatements(trace)) : 0;
    const inSystem = inStatements + (failure ? 0 : await this.#code.newIn(steps));
    if (!failure && found + inSystem > 0) corpus.add(inSystem > 0 ? steps : steps.slice(0, byStep));
    const cost = effort.costOf({
      steps: steps.length,
      readings: coverage.readings - readings,
      trials: modelRunner.trials - trials,
      size: sizes / Math.max(1, steps.length),
    });
    this.#scheduler.note(strategy, cost, found + inSystem);
    return trace;
  }
}
