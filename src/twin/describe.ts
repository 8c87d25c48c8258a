// Words a counterexample for a person.

import { isHttpAnswer } from "../compare/http-answer.js";
import { show, showPath } from "../compare/show.js";
import { count, indent, quoteAll, shorten } from "../support/text.js";
import type { Step } from "./draws.js";
import type { Mismatch, SystemFailure } from "./failure.js";
import type { Counterexample } from "./result.js";

const MAX_SHOWN_MISMATCHES = 8;
const MAX_ANSWER_LENGTH = 160;

export interface Story {
  counterexample: Counterexample;
  failure: SystemFailure;
  answers: unknown[];
  shrinking: "finished" | "cut short" | "impossible";
}

export function headline({ kind, steps, flaky }: Counterexample): string {
  const what = { divergence: "divergence", crash: "the system crashed", hang: "the system hung" }[kind];
  return `${what} ${steps.length === 0 ? "after a reset" : `at step ${steps.length}`}${flaky ? " (flaky)" : ""}`;
}

export function describeCounterexample({ counterexample, failure, answers, shrinking }: Story): string {
  const { steps, invariants, criteria } = counterexample;
  const hidden = failure.mismatches.length - MAX_SHOWN_MISMATCHES;
  const paragraphs = [
    [describeSteps(steps, answers)],
    [
      ...failure.mismatches.slice(0, MAX_SHOWN_MISMATCHES).map(describeMismatch),
      hidden > 0 && `  … and ${count(hidden, "more difference")}`,
    ],
    [failure.detail],
    [failure.output && `The system's last output:\n${indent(failure.output, 4)}`],
    [
      invariants.length > 0 && `Breaks the invariants: ${quoteAll(invariants)}`,
      criteria.length > 0 && `Breaks the criteria: ${criteria.join(", ")}`,
    ],
    [
      failure.ambiguousStep &&
        `The ids of step ${failure.ambiguousStep} could be paired in several ways, and the pairing taken may be wrong. Make its answer, or an observer, tell them apart.`,
    ],
    advice(counterexample, shrinking),
  ];
  return paragraphs
    .map((lines) => lines.filter(Boolean).join("\n"))
    .filter(Boolean)
    .join("\n\n");
}

function advice(
  { kind, steps, flaky, observersMatter, originalLength }: Counterexample,
  shrinking: Story["shrinking"],
): (string | false)[] {
  return [
    steps.length < originalLength && `Shrunk from ${count(originalLength, "step")}.`,
    shrinking === "cut short" && "Shrinking reached its limit, so a shorter sequence may exist.",
    shrinking === "impossible" &&
      !flaky &&
      "It could not be shrunk, because the system could not be reset or started again.",
    flaky &&
      "Flaky: it did not fail each time that it was repeated. Look for timing, randomness, or state that a reset keeps.",
    observersMatter &&
      "The failure vanishes when the observers run only at the end: reading the system seems to change it.",
    kind === "divergence" &&
      "Investigate both sides: the system may be wrong, or the model may be the one at fault.",
    kind === "hang" && "If the system is only slow, raise stepTimeoutMs in the twin's options.",
  ];
}

export function describeSteps(steps: Step[], answers: unknown[]): string {
  const width = String(steps.length).length + 2;
  const lines = steps.map(({ operation, args }, index) => {
    const call = `${String(index + 1).padStart(width)}. ${operation}(${show(args).replace(/^\{\}$/, "")})`;
    return index < answers.length ? `${call}\n${" ".repeat(width + 4)}→ ${showAnswer(answers[index])}` : call;
  });
  return lines.join("\n");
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
  expected,
  actual,
}: Mismatch): Counterexample["differences"][number] {
  return { where: where + showPath(path), expected: show(expected), actual: show(actual) };
}

export function describeMismatch(mismatch: Mismatch): string {
  const { where, expected, actual } = toDifference(mismatch);
  return `  ${where}\n    expected (model):  ${expected}\n    actual (system):   ${actual}${mismatch.note ? ` (${mismatch.note})` : ""}`;
}
