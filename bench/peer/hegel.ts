// The engine of Hegel's stateful tests, with a rule for each operation of a twin.
// Hegel makes every choice that the twin's arbitraries ask for, so it draws, varies and shrinks the same inputs.

import * as hegel from "@hegeldev/hegel";
import type { fc } from "lackmus";
import type { Operation } from "../../dist/twin/definition.js";
import type { Attempt } from "./attempt.ts";
import { Chooser } from "./chooser.ts";
import type { Engine } from "./run.ts";
import type { Tuning } from "./tuning.ts";

const { bigIntegers, integers, weightedBooleans } = hegel.generators;

const SETTINGS: hegel.Settings = {
  profile: "base",
  // The search is limited in steps or in time, never in sequences.
  testCases: 2 ** 31,
  database: hegel.Database.disabled,
  verbosity: hegel.Verbosity.Quiet,
  suppressHealthCheck: Object.values(hegel.HealthCheck),
  reportMultipleFailures: false,
  printBlob: false,
};

export function hegelRules(tuning: Tuning): Engine {
  return async ({ opening, operations, seed, attempt }) => {
    const rules = Object.fromEntries(
      operations.map((operation) => [operation.name, ruleOf(operation, tuning)]),
    );
    let isOver = false;
    const test = async (testCase: hegel.TestCase): Promise<void> => {
      const outcome = await attempt(async (state) => {
        if (opening) await ruleOf(opening, tuning)(testCase, state);
        await hegel.stateful.runAsync(testCase, { rules }, state, { stepCount: tuning.maxCommands });
      });
      isOver ||= outcome !== "passed";
      // Only an error of this class ends a run at once.
      if (outcome === "out of budget") throw new hegel.EngineError(outcome);
      if (outcome === "failed") throw new Error(outcome);
    };
    await hegel.testAsync(test, { ...SETTINGS, seed }).catch((error) => {
      if (!isOver) throw error;
    });
  };
}

function ruleOf(
  operation: Operation,
  tuning: Tuning,
): (testCase: hegel.TestCase, attempt: Attempt) => Promise<void> {
  return (testCase, attempt) => {
    const chooser = new HegelChooser(testCase, tuning);
    const drawn = attempt.draw(operation, tuning, (draw) => draw(chooser)) ?? testCase.reject();
    testCase.assume(attempt.isWorthSending(operation, drawn, tuning, (chance) => chooser.chance(chance)));
    return attempt.send(operation, drawn);
  };
}

class HegelChooser extends Chooser {
  readonly #testCase: hegel.TestCase;

  constructor(testCase: hegel.TestCase, tuning: Tuning) {
    super(0, tuning);
    this.#testCase = testCase;
  }

  override chance(probability: number): boolean {
    return this.#testCase.drawSilent(weightedBooleans(probability));
  }

  override index(count: number): number {
    return this.between(0, Math.max(count - 1, 0));
  }

  /** Within a span, so that Hegel can copy one argument to another, or delete it whole. */
  override generate(arbitrary: fc.Arbitrary<unknown>): fc.Value<unknown> {
    return this.#testCase.drawSilent(hegel.generators.composite(() => super.generate(arbitrary)));
  }

  override between(minValue: number, maxValue: number): number {
    return this.#testCase.drawSilent(integers({ minValue, maxValue }));
  }

  override nextBigInt(minValue: bigint, maxValue: bigint): bigint {
    return this.#testCase.drawSilent(bigIntegers({ minValue, maxValue }));
  }
}
