// Runs a twin against two systems, with the old one as the oracle for the new. Only live twins load this.

import type { Rules } from "../../parity/rules/rules.js";
import { isLackmusError, type Problem } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import type { System, SystemContext } from "../../systems/system.js";
import type { Coverage } from "../coverage.js";
import type { Definition } from "../definition.js";
import { describeMismatch } from "../describe.js";
import { Driver, type Host, type Live } from "../driver.js";
import { isSystemFailure, type Mismatch } from "../failure.js";
import { Replay } from "../replay.js";
import { runSequence, type Trace } from "../sequence.js";
import type { Diagnosis } from "../shrink/diagnose.js";
import { DriverPair } from "./driver-pair.js";
import { Duel } from "./duel.js";
import { checkProtected } from "./protection.js";
import { nameOfRule, rulesOf, withCollections } from "./rules.js";
import { type Answers, type Call, callAgainst, callBoth, type Tape } from "./sides.js";
import { beginDuel, takeLiveStep } from "./step.js";

/** An answer that varies may still come out the same by chance. */
const REPEATS = { steady: 3, flaky: 10 };
const MAX_SHOWN = 4;

export async function liveDriver(
  definition: Definition,
  coverage: Coverage,
  context: SystemContext,
  stepTimeoutMs: number,
  host?: Host,
): Promise<Driver> {
  if (host?.isOpen) await checkProtected(definition, context, host.isOpen);
  const given = rulesOf(definition, context.root);
  coverage.expectRules([...given.masks, ...given.deltas].map((rule) => [rule.data, nameOfRule(rule)]));
  const systems = { old: definition.oracle as System<unknown>, now: definition.system };
  const pair = new DriverPair(systems, withCollections(given), context, stepTimeoutMs, host);
  pair.live = {
    takerIn: takerWith(pair.rules, (calls, tape) => callBoth(pair, calls, tape)),
    doubtsAbout: (diagnosis) => doubtsAbout(diagnosis, definition, pair),
  };
  return pair;
}

function takerWith(rules: Rules, call: (calls: Call[], tape: Tape) => Promise<Answers[]>): Live["takerIn"] {
  return (scene) => {
    const tape: Tape = new Map();
    const duel = new Duel(scene, rules, (calls) => call(calls, tape));
    return {
      tape,
      begin: () => beginDuel(duel),
      take: (step) => takeLiveStep(duel, step),
      end: () => duel.comparer.close(),
    };
  };
}

/** Runs the counterexample on the old system alone, against what that answered when the two differed. */
async function doubtsAbout(
  { trace, flaky }: Diagnosis,
  twin: Definition,
  pair: DriverPair,
): Promise<Problem[]> {
  const definition = { ...twin, invariants: [] };
  const alone: System<unknown> = { start() {}, reset: () => pair.onOld((old) => old.reset()) };
  const driver = new Driver(alone, { root: "", note() {} }, pair.stepTimeoutMs);
  driver.check = () => pair.onOld((old) => old.check());
  driver.restart = () => pair.onOld((old) => old.restart());
  driver.live = {
    takerIn: takerWith({ ...pair.rules, deltas: [] }, (calls) =>
      callAgainst(pair, calls, trace.tape as Tape),
    ),
    doubtsAbout: async () => [],
  };
  const repeat = (): Promise<Trace> => runSequence(definition, driver, new Replay(definition, trace.steps));
  try {
    return await pair.onOld(async (old) => {
      await old.renew();
      for (let round = 0; round < (flaky ? REPEATS.flaky : REPEATS.steady); round++) {
        const { failure } = await repeat();
        if (failure) return isSystemFailure(failure) ? [unsteadiness(failure.mismatches)] : failure.problems;
      }
      return [];
    });
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    return error.problems.map((problem) => ({ ...problem, message: `Old system: ${problem.message}` }));
  }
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
