// The engine of Hegel's stateful tests, with its default settings and a rule for each operation of a twin.
// Hegel makes every choice that the twin's arbitraries ask for, so it draws, varies and shrinks the same inputs.

import * as hegel from "@hegeldev/hegel";
import { fc } from "lackmus";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import type { Operation } from "../../dist/twin/definition.js";
import type { Chooser } from "./arguments.ts";
import type { Attempt } from "./attempt.ts";
import type { Engine } from "./run.ts";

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

export const hegelEngine: Engine = async ({ opening, operations, seed, attempt }) => {
  const rules = Object.fromEntries(operations.map((operation) => [operation.name, ruleOf(operation)]));
  let isOver = false;
  const test = async (testCase: hegel.TestCase): Promise<void> => {
    const outcome = await attempt(async (state) => {
      if (opening) await ruleOf(opening)(testCase, state);
      await hegel.stateful.runAsync(testCase, { rules }, state);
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

function ruleOf(operation: Operation): (testCase: hegel.TestCase, attempt: Attempt) => Promise<void> {
  return (testCase, attempt) => {
    const chooser = new HegelChooser(testCase);
    const drawn = attempt.draw(operation, undefined, (draw) => draw(chooser)) ?? testCase.reject();
    return attempt.send(operation, drawn);
  };
}

class HegelChooser extends fc.Random implements Chooser {
  readonly #testCase: hegel.TestCase;

  constructor(testCase: hegel.TestCase) {
    super(xoroshiro128plus(0));
    this.#testCase = testCase;
  }

  chance(probability: number): boolean {
    return this.#testCase.drawSilent(weightedBooleans(probability));
  }

  index(count: number): number {
    return this.nextInt(0, Math.max(count - 1, 0));
  }

  /** Within a span, so that Hegel can copy one argument to another, or delete it whole. */
  generate(arbitrary: fc.Arbitrary<unknown>): fc.Value<unknown> {
    return this.#testCase.drawSilent(hegel.generators.composite(() => arbitrary.generate(this, undefined)));
  }

  override nextInt(minValue = -(2 ** 31), maxValue = 2 ** 31 - 1): number {
    return this.#testCase.drawSilent(integers({ minValue, maxValue }));
  }

  override nextBigInt(minValue: bigint, maxValue: bigint): bigint {
    return this.#testCase.drawSilent(bigIntegers({ minValue, maxValue }));
  }
}
