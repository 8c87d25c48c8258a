// Replays saved counterexamples, so that a fault which was found once is never missed again.

import { type Problem, problemsIn } from "../../support/errors.js";
import { unique } from "../../support/lists.js";
import { count, quote } from "../../support/text.js";
import { failureAtOtherPoints, whyNotReplayable } from "../conditions/saved.js";
import { worldsAt } from "../conditions/time/tell.js";
import type { Definition } from "../definition.js";
import type { PlannedStep } from "../draws.js";
import { findOperation, operationNamed } from "../model.js";
import { ReplaySource } from "../replay.js";
import type { Findings } from "../search/findings.js";
import type { SearchResult } from "../search/setup.js";
import { type DrivenTwin, runSequence, type StepSource } from "../sequence.js";
import { overlaps, overlapsFreely, unitsOf } from "../steps.js";
import type { Trace } from "../trace.js";
import { misfitOfArgs } from "./fit.js";

/** A race, or whatever else was flaky, can pass by luck. */
const ATTEMPTS_IF_UNSTEADY = 20;

export interface Saved {
  file: string;
  steps: PlannedStep[];
  flaky: boolean;
}

export interface SavedResults {
  /** Of the first that fails, unless the run keeps going. */
  result?: SearchResult;
  /** Why the others, up to that one, say nothing about the system. */
  problems: Problem[];
}

/** `serial` says why the system cannot show a race. */
export async function replaySaved(
  findings: Findings,
  saved: Saved[],
  serial: Problem[],
  note: (text: string) => void,
): Promise<SavedResults> {
  const problems: Problem[] = [];
  let passed = 0;
  for (const each of saved) {
    const { file, steps } = each;
    const ending = await replay(findings.twin, each).catch((error) => misfit(messageIn(problemsIn(error))));
    if (ending && "steps" in ending) {
      const result = await findings.add(ending, [], { runs: 1, replayed: file });
      if (result) return { result, problems };
      continue;
    }
    const unjudged = ending ? [ending] : overlaps(steps) ? serial.map(raceNotShown) : [];
    problems.push(...unjudged.map((problem) => ({ ...problem, file })));
    if (unjudged.length === 0) passed++;
  }
  if (passed > 0)
    note(`${count(passed, "saved counterexample")} no longer ${passed === 1 ? "fails" : "fail"}.`);
  return { problems };
}

/** The trace if it fails, a problem if it could not be judged, and nothing if it passes. */
async function replay(twin: DrivenTwin, saved: Saved): Promise<Trace | Problem | undefined> {
  const { definition } = twin;
  const { steps, flaky } = saved;
  const obvious = misfitBeforeRunning(definition, steps);
  if (obvious) return misfit(obvious);
  const lack = whyNotReplayable(steps, definition, twin.driver.control);
  if (lack) return lack;
  const shortfalls: (string | undefined)[] = [];
  while (shortfalls.length < (flaky || overlapsFreely(steps) ? ATTEMPTS_IF_UNSTEADY : 1)) {
    const source = new FittingReplay(definition, steps);
    const trace = await runSequence(twin, source);
    const { failure } = trace;
    if (failure?.kind === "mistake" && source.hasBegun) return misfit(messageIn(failure.problems));
    if (failure) return trace;
    if (source.misfit) return misfit(source.misfit);
    if (trace.undecided) return trace.undecided;
    shortfalls.push(shortfallOf(trace.steps, steps));
    const moved = shortfalls.length === 1 && (await failureAtOtherPoints(twin, steps, trace));
    if (moved) return moved;
  }
  return shortfalls.includes(undefined) ? undefined : misfit(shortfalls[0] as string);
}

function misfitBeforeRunning(definition: Definition, steps: PlannedStep[]): string | undefined {
  if (definition.oracle && overlaps(steps))
    return "its steps overlap, and two systems may take such steps in different orders";
  for (const step of steps) {
    const operation = findOperation(definition, step.operation);
    if (!operation) return `there is no operation ${quote(step.operation)}`;
    const misfit = typeof operation.args === "function" ? undefined : misfitOfArgs(operation, step.args);
    if (misfit) return misfit;
  }
  return undefined;
}

/** Ends at a step whose `args`, as a function of the model, now give other fields. */
class FittingReplay extends ReplaySource implements StepSource {
  hasBegun = false;
  misfit: string | undefined;
  readonly #definition: Definition;

  constructor(definition: Definition, steps: PlannedStep[]) {
    super(definition, steps);
    this.#definition = definition;
  }

  override next(progress: Parameters<ReplaySource["next"]>[0]): PlannedStep[] {
    this.hasBegun = true;
    const unit = super.next(progress);
    for (const step of unit) {
      const operation = operationNamed(this.#definition, step.operation);
      if (typeof operation.args === "function")
        this.misfit ??= misfitOfArgs(
          operation,
          step.args,
          worldsAt(this.#definition, progress.worlds, step.time)[0]?.model,
        );
    }
    return this.misfit ? [] : unit;
  }
}

function shortfallOf(sent: PlannedStep[], saved: PlannedStep[]): string | undefined {
  if (sent.length < saved.length)
    return `the model allows only ${sent.length} of its ${count(saved.length, "step")}`;
  const overlapping = (steps: PlannedStep[]): number =>
    unitsOf(steps)
      .filter((unit) => unique(unit.map(({ overlap }) => overlap?.client)).length > 1)
      .flat().length;
  return overlapping(sent) < overlapping(saved) ? "the model no longer lets its steps overlap" : undefined;
}

function messageIn([problem]: Problem[]): string {
  return problem?.message.replace(/\.$/, "") ?? "";
}

function misfit(why: string): Problem {
  return {
    message: `This saved counterexample no longer fits the twin: ${why}.`,
    fix: "Edit its steps or correct the twin, so that it can be replayed. If it no longer matters, delete it.",
  };
}

function raceNotShown({ message, fix }: Problem): Problem {
  return { message: `This saved counterexample is a race, which cannot show here. ${message}`, fix };
}
