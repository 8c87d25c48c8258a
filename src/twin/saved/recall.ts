// Replays saved counterexamples, so that a fault which was found once is never missed again.

import type { Problem } from "../../support/errors.js";
import { isRecord } from "../../support/options.js";
import { count, quote } from "../../support/text.js";
import type { Definition } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { isArbitrary } from "../fast-check.js";
import { Replay } from "../replay.js";
import { type Findings, investigate, type Search } from "../search/search.js";
import { runSequence, type Trace } from "../sequence.js";
import { overlaps } from "../steps.js";

/** A race, or whatever else was flaky, can pass by luck. */
const ATTEMPTS_IF_UNSTEADY = 20;

/** A call that times out counts as done or not done, which explains too much to be a pass. */
const MAX_TIMED_OUT = 3;

const NO_ANSWER: Problem = {
  message: "When these steps overlap, one keeps timing out.",
  fix: "Look for a deadlock. If the system is only slow, raise stepTimeoutMs in the twin's options.",
};

export interface Saved {
  file: string;
  steps: PlannedStep[];
  flaky: boolean;
}

/** Nothing if they all pass. One that no longer fits the twin is noted; if it `isAskedFor`, that is a problem. */
export async function recall(
  setup: Search,
  saved: Saved[],
  isAskedFor: boolean,
  note: (text: string) => void,
): Promise<(Findings & { replayed: string }) | undefined> {
  let passed = 0;
  for (const each of saved) {
    const { file } = each;
    const trace = misfitOf(setup.definition, each) ?? (await replay(setup, each));
    if (typeof trace !== "string" && trace.failure) {
      const findings = await investigate(setup, trace, []);
      return { runs: 1, ...findings, replayed: file };
    }
    if (typeof trace !== "string") {
      if (trace.undecided)
        return { runs: 1, problems: [{ ...trace.undecided, file }], context: trace, replayed: file };
      passed++;
      continue;
    }
    const problem: Problem = {
      file,
      message: `It no longer fits the twin: ${trace}.`,
      fix: "Edit its steps, or delete it.",
    };
    if (isAskedFor) return { runs: 0, problems: [problem], replayed: file };
    note(`${file} was not replayed. ${problem.message} ${problem.fix}`);
  }
  if (passed > 0)
    note(`${count(passed, "saved counterexample")} no longer ${passed === 1 ? "fails" : "fail"}.`);
  return undefined;
}

/** Values are not held against the arbitraries, which may have changed since. Only the names must still be there. */
function misfitOf({ operations }: Definition, { steps }: Saved): string | undefined {
  for (const step of steps) {
    const operation = operations.find(({ name }) => name === step.operation);
    if (!operation) return `there is no operation ${quote(step.operation)}`;
    const { args = {} } = operation;
    if (typeof args === "function" || isArbitrary(args)) continue;
    const [wanted, given] = [args, isRecord(step.args) ? step.args : {}].map((fields) =>
      Object.keys(fields).sort().join(", "),
    );
    if (wanted !== given) return `${quote(step.operation)} now takes { ${wanted} }, not { ${given} }`;
  }
  return undefined;
}

/** As a string, why it cannot be run. */
async function replay({ definition, driver }: Search, { steps, flaky }: Saved): Promise<Trace | string> {
  const attempts = flaky || overlaps(steps) ? ATTEMPTS_IF_UNSTEADY : 1;
  let timedOut = 0;
  for (let attempt = 1; ; attempt++) {
    const trace = await runSequence(definition, driver, new Replay(definition, steps));
    const { failure } = trace;
    if (failure?.kind === "mistake" && trace.steps.length > 0)
      return failure.problems[0]?.message.replace(/\.$/, "") ?? "";
    if (failure || trace.undecided) return trace;
    if (trace.timeouts > 0 && ++timedOut === MAX_TIMED_OUT) return { ...trace, undecided: NO_ANSWER };
    if (attempt < attempts) continue;
    return trace.steps.length < steps.length && trace.timeouts === 0
      ? `the model allows only ${trace.steps.length} of its ${count(steps.length, "step")}`
      : trace;
  }
}
