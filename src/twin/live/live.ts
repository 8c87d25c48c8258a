// Runs a twin against two systems, with the old one as the oracle for the new. Only live twins load this.

import type { Mismatch } from "../../core/step/failure.js";
import { type Problem, problemsIn } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import type { System, SystemContext } from "../../systems/system.js";
import type { Coverage } from "../coverage.js";
import type { Definition } from "../definition.js";
import { describeMismatch } from "../describe.js";
import type { Driver, Host } from "../driver.js";
import { rerun } from "../replay.js";
import type { DrivenTwin } from "../sequence.js";
import { type Diagnosis, isSystemFailure } from "../trace.js";
import { callAgainst, callBoth, type OldAnswers } from "./calls.js";
import { breakdownOfOld, DriverPair } from "./driver-pair.js";
import { LiveOracle, type LiveSetup } from "./live-oracle.js";
import { checkProtected } from "./protection.js";
import { nameOfRule, rulesOf, withCollections } from "./rules.js";

/** An answer that varies may still come out the same by chance. */
const REPEATS = { steady: 3, flaky: 10 };
const MAX_SHOWN = 4;

export async function liveTwin(
  definition: Definition,
  coverage: Coverage,
  context: SystemContext,
  stepTimeoutMs: number,
  host?: Host,
): Promise<DrivenTwin> {
  if (host?.isOpen) await checkProtected(definition, context, host.isOpen);
  const stated = rulesOf(definition, context.root);
  const given = definition.learner ? { ...stated, deltas: [], tables: undefined } : stated;
  coverage.expectRules(
    [...given.masks, ...given.deltas].map((rule) => [
      rule.data,
      nameOfRule(rule),
      "twin" in rule.data && rule.data.twin === definition.name,
    ]),
  );
  const systems = { old: definition.oracle as System<unknown>, now: definition.system };
  const pair = new DriverPair(systems, withCollections(given), context, stepTimeoutMs, host);
  const call: LiveSetup["call"] = (calls, oldAnswers) => callBoth(pair, calls, oldAnswers);
  return withLiveOracle({ definition, driver: pair, rules: pair.rules, effects: pair.effects, call }, pair);
}

function withLiveOracle(setup: LiveSetup, pair: DriverPair): DrivenTwin {
  const { definition, driver } = setup;
  const live: DrivenTwin["live"] = {
    createOracle: (coverage) => new LiveOracle(setup, coverage),
    problemsWith: (diagnosis) => pair.onOld((old) => repeatOnOld(diagnosis, definition, old, pair)),
  };
  return { definition, driver, live };
}

/** Runs the counterexample on the old system alone, against what that answered when the two differed. */
async function repeatOnOld(
  { trace, flaky }: Diagnosis,
  twin: Definition,
  old: Driver,
  pair: DriverPair,
): Promise<Problem[]> {
  const setup: LiveSetup = {
    definition: { ...twin, invariants: [] },
    driver: old,
    rules: { ...pair.rules, deltas: [] },
    effects: pair.effects,
    call: (calls) => callAgainst(pair, calls, trace.oldAnswers as OldAnswers),
  };
  try {
    await old.renew();
  } catch (error) {
    return problemsIn(error).map((problem) => ({ ...problem, message: `Old system: ${problem.message}` }));
  }
  for (let round = 0; round < (flaky ? REPEATS.flaky : REPEATS.steady); round++) {
    const { failure } = await rerun(withLiveOracle(setup, pair), trace.steps);
    if (!failure) continue;
    if (!isSystemFailure(failure)) return failure.problems;
    return [failure.kind === "divergence" ? unsteadiness(failure.mismatches) : breakdownOfOld(failure, old)];
  }
  return [];
}

function unsteadiness(mismatches: Mismatch[]): Problem {
  const shown = mismatches
    .slice(0, MAX_SHOWN)
    .map((each) => describeMismatch(each, ["one run:", "another:"]));
  const masks = unique(mismatches.flatMap(({ mask }) => mask || [])).slice(0, MAX_SHOWN);
  return {
    message: [
      "The old system does not agree with itself on these steps, so it cannot say what is right.",
      ...shown,
    ].join("\n"),
    fix:
      masks.length > 0
        ? `If that may vary, add to "masks" in the rules:\n${masks.map((mask) => `    ${mask}`).join(",\n")}\n  Otherwise look for state that its reset keeps.`
        : "Look for randomness, timing, or state that its reset keeps.",
  };
}
