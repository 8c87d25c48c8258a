// Words a counterexample for a person.

import { types } from "node:util";
import type { IdCause } from "../core/compare/id-text.js";
import type { Counterexample, Transcript } from "../core/results/twin.js";
import type { Mismatch, SystemFailure } from "../core/step/failure.js";
import { NO_SERVER_ERROR } from "../core/step/injected-failure.js";
import { NO_ANSWER } from "../core/step/sequence-state.js";
import { isHttpAnswer } from "../core/values/http-answer.js";
import { ABSENT, ruleOf } from "../core/values/markers.js";
import { show, showPath } from "../core/values/show.js";
import { count, indent, quoteAll, shorten } from "../support/text.js";
import {
  describeAfterFailure,
  describeRoundTrips,
  describeStepConditions,
  roundTripsOf,
} from "./conditions/describe.js";
import { timeline } from "./overlap/timeline.js";
import { overlapsFreely, unitsOf } from "./steps.js";
import type { Diagnosis, Trace } from "./trace.js";

const MAX_SHOWN_MISMATCHES = 8;
const MAX_ANSWER_LENGTH = 160;
const MAX_PATTERN_DEPTH = 4;
/** By a step's outcome: what it was held to, where that was not an answer of the model. */
const ALLOWED_ANSWERS = new Map([
  ["a repeat", `${NO_SERVER_ERROR}, and no effect, since it is a repeat`],
  ["gave way in an overlap", "a conflict, and no effect, since it gave way to another step"],
  ["done", "any error, with the step wholly done"],
  ["not done", "any error, with the step not done"],
]);

export function headline({ kind, steps, flaky }: Counterexample): string {
  const what = { divergence: "divergence", crash: "the system crashed", hang: "the system hung" }[kind];
  const last = unitsOf(steps).at(-1)?.length ?? 0;
  const place =
    last > 1
      ? `in the overlapping steps ${steps.length - last + 1} to ${steps.length}`
      : `at step ${steps.length}`;
  return `${what} ${last === 0 ? "after a reset" : place}${flaky ? " (flaky)" : ""}`;
}

export function describeCounterexample(counterexample: Counterexample, diagnosis: Diagnosis): string {
  const { trace } = diagnosis;
  const { invariants, criteria } = counterexample;
  const { failure } = trace;
  const isLive = trace.oldAnswers !== undefined;
  const roundTrips = roundTripsOf(trace.steps, trace.logs);
  const shown = telling(failure.mismatches).slice(0, MAX_SHOWN_MISMATCHES);
  const hidden = failure.mismatches.length - shown.length;
  const paragraphs = [
    [describeSteps(trace)],
    [roundTrips && describeRoundTrips(trace.steps, roundTrips)],
    [
      failure.afterFailure && failure.mismatches.length > 0 && describeAfterFailure(failure.afterFailure),
      failure.order && describeOrder(failure.order),
      ...shown.map((each) => describeMismatch(each)),
      hidden > 0 && `  … and ${count(hidden, "more difference")}`,
    ],
    [failure.detail],
    [failure.output && `The ${isLive ? "new " : ""}system's last output:\n${indent(failure.output, 4)}`],
    [
      invariants.length > 0 && `Breaks the invariants: ${quoteAll(invariants)}`,
      criteria.length > 0 && `Breaks the criteria: ${criteria.join(", ")}`,
    ],
    [
      failure.ambiguousStep &&
        `The ids of step ${failure.ambiguousStep} could be paired in several ways, and the pairing taken may be wrong. Make its answer, or an observer, tell them apart.`,
    ],
    advice(counterexample, diagnosis, isLive),
  ];
  return paragraphs
    .map((lines) => lines.filter(Boolean).join("\n"))
    .filter(Boolean)
    .join("\n\n");
}

/** An answer with another status has another body, whose many fields would bury that. The step shows it. */
function telling(mismatches: Mismatch[]): Mismatch[] {
  const otherStatus = mismatches.find(({ path }) => path.length === 1 && path[0] === "status");
  return mismatches.filter(
    ({ where, path, expected }) => where !== otherStatus?.where || path[0] !== "body" || expected !== ABSENT,
  );
}

function describeOrder({ steps, explainsAnswers }: NonNullable<SystemFailure["order"]>): string {
  const what = explainsAnswers ? "the state after them" : "their answers";
  const order = steps.map((step) => `step ${step}`).join(", then ") || "none of them done";
  return [
    `No order of the overlapping steps explains ${what}.`,
    `They must act as if they ran one at a time. The model tried each order, and came nearest with ${order}:`,
  ].join("\n");
}

function advice(
  { kind, steps, differences, flaky, observersMatter, originalLength }: Counterexample,
  {
    shrinking,
    trace: {
      failure: { mismatches },
    },
    legend,
  }: Diagnosis,
  isLive: boolean,
): (string | false)[] {
  return [
    legend ?? false,
    steps.length < originalLength && `Shrunk from ${count(originalLength, "step")}.`,
    shrinking === "cut short" && "Shrinking reached its limit, so a shorter sequence may exist.",
    shrinking === "unfinished" &&
      "The run was stopped before this was fully shrunk and confirmed, so a shorter sequence may exist.",
    shrinking === "impossible" &&
      !flaky &&
      "It could not be shrunk, because the system could not be reset or started again.",
    flaky &&
      `Flaky: it did not fail each time that it was repeated. ${overlapsFreely(steps) ? "That is usual for a race." : "Look for timing, randomness, or state that a reset keeps."}`,
    observersMatter &&
      "The failure vanishes when the observers run only at the end: reading the system seems to change it.",
    isLive && steps.length > 0 && "The answers shown with the steps are the new system's.",
    kind === "divergence" &&
      isLive &&
      differences.length > 0 &&
      "If the difference is intended, add a delta to the rules.",
    kind === "divergence" &&
      !isLive &&
      "Investigate both sides: the system may be wrong, or the model may be the one at fault.",
    kind === "divergence" &&
      steps.slice(0, -1).some(({ failure }) => failure) &&
      "A step that fails may use up a serial id. If the model counts ids, take them from fresh().",
    mismatches.some(({ expected }) => expected === NO_SERVER_ERROR) &&
      "That step repeats one that has taken effect. If a server error is the right answer to that, make the model give it.",
    mismatches.some(({ cause }) => cause?.kind === "taken") &&
      "If the system may give one id twice, as it does a token within a second, use fresh(kind, { mayRepeat: true }).",
    kind === "hang" && "If the system is only slow, raise stepTimeoutMs in the twin's options.",
  ];
}

export function describeSteps({
  steps,
  answers,
  spans,
  logs,
}: Pick<Trace, "steps" | "answers" | "spans" | "logs">): string {
  const width = String(steps.length).length + 2;
  const bars = timeline(steps, spans);
  const lines = steps.map((step, index) => {
    const { operation, args } = step;
    const lead = `${String(index + 1).padStart(width)}. ${bars.get(index) ?? ""}`;
    const call = `${lead}${operation}(${show(args).replace(/^\{\}$/, "")})`;
    const answer =
      answers[index] !== NO_ANSWER ? showAnswer(answers[index]) : spans.has(index) && "no answer";
    const conditions = describeStepConditions(step, logs[index], steps[index - 1]);
    return [call, conditions && `! ${conditions}`, answer !== false && `→ ${answer}`]
      .filter(Boolean)
      .join(`\n${" ".repeat(lead.length + 2)}`);
  });
  return lines.join("\n");
}

export function transcriptOf(counterexample: Counterexample, diagnosis: Diagnosis): Transcript {
  const { trace } = diagnosis;
  const { steps, answers, expectations, oldAnswers, failure, logs } = trace;
  const { order, afterFailure, detail, output } = failure;
  const roundTrips = roundTripsOf(steps, logs);
  const conditions = steps.map((step, index) => describeStepConditions(step, logs[index], steps[index - 1]));
  const isLive = oldAnswers !== undefined;
  return {
    steps: steps.map(({ args }, index) => ({
      args: show(args).replace(/^\{\}$/, ""),
      ...(conditions[index] && { conditions: conditions[index] }),
      ...(!isLive && expectations[index] && { model: showExpected(expectations[index], answers[index]) }),
      ...(answers[index] !== NO_ANSWER && { system: showAnswer(answers[index]) }),
    })),
    isLive,
    ...(roundTrips && { roundTrips }),
    ...(order && { order: describeOrder(order) }),
    ...(afterFailure && { order: describeAfterFailure(afterFailure) }),
    ...(detail && { detail }),
    ...(output && { output }),
    remarks: advice(counterexample, diagnosis, isLive).filter((remark) => remark !== false),
  };
}

/** In the form of the answer, so that the two can be read side by side. */
function showExpected(
  { expected, outcome = "" }: NonNullable<Trace["expectations"][number]>,
  answer: unknown,
): string {
  const allowed = ALLOWED_ANSWERS.get(outcome);
  if (allowed) return allowed;
  const { status, body } = Object(expected);
  if (!isHttpAnswer(answer, true) || typeof status !== "number") return showAnswer(expected);
  return shorten(body === undefined ? String(status) : `${status} ${show(body)}`, MAX_ANSWER_LENGTH);
}

/** Without headers, which hold dates; one that differs is listed on its own. */
function showAnswer(answer: unknown): string {
  const text = isHttpAnswer(answer, true)
    ? `${answer.status} ${answer.body === undefined ? "" : show(answer.body)}`
    : show(answer);
  return shorten(text.trimEnd(), MAX_ANSWER_LENGTH);
}

export function toDifference({
  where,
  path,
  shownPath,
  expected,
  actual,
}: Mismatch): Counterexample["differences"][number] {
  const values =
    expected === NO_SERVER_ERROR
      ? { expected, actual: showAnswer(actual) }
      : { expected: show(expected), actual: show(actual) };
  return { where: where + (shownPath ?? showPath(path)), ...values };
}

export function describeMismatch(
  mismatch: Mismatch,
  [first, second] = mismatch.mask === undefined
    ? ["expected (model): ", "actual (system):  "]
    : ["old:", "new:"],
): string {
  const { where, expected, actual } = toDifference(mismatch);
  const note = mismatch.cause ? noteOn(mismatch.cause) : (mismatch.note ?? hintOn(mismatch));
  return `  ${where}\n    ${first} ${expected}\n    ${second} ${actual}${note ? ` (${note})` : ""}`;
}

function hintOn({ expected, actual }: Mismatch): string | undefined {
  const bare = barePatternIn(expected);
  if (!bare || types.isRegExp(actual) || actual === ABSENT) return undefined;
  return types.isRegExp(bare)
    ? `a RegExp is compared as a value; to test a string, write matching(${show(bare)})`
    : "a function is compared as a value; to test with it, put it in matching()";
}

/** Also as an alternative, or as a field of an error. `matching` and `throws` take one themselves. */
function barePatternIn(expected: unknown, depth = 0): unknown {
  const isPattern = (value: unknown): boolean => types.isRegExp(value) || typeof value === "function";
  const rule = ruleOf(expected);
  if (!rule && isPattern(expected)) return expected;
  if (depth === MAX_PATTERN_DEPTH || typeof expected !== "object" || expected === null) return undefined;
  const parts =
    rule?.args.filter((part) => rule.kind === "oneOf" || !isPattern(part)) ?? Object.values(expected);
  return parts.map((part) => barePatternIn(part, depth + 1)).find(Boolean);
}

function noteOn(cause: IdCause): string {
  switch (cause.kind) {
    case "no-id":
      return "an id is a string or a number";
    case "taken":
      return `that is already the id of ${cause.owner}`;
    case "bound":
      return `${cause.id} stands for ${typeof cause.real === "string" ? JSON.stringify(cause.real) : cause.real}`;
    case "other-text":
      return `with real ids, ${JSON.stringify(cause.text)} was expected`;
  }
}
