// Whether an event stream is "open" or has "ended": the part `stream` of an answer.

import type { AnswerJson } from "../comparison/answer-json.js";
import type { Comparison } from "../comparison/comparer.js";
import type { RecordedResponse } from "../recording/format.js";
import type { Answer } from "./client.js";

/** Drops the events that came after the recorded client had left. Gives the reason, if the old system may have ended it too. */
export function addStreamEnds(
  { open, endUnknown }: RecordedResponse,
  answer: Answer,
  recorded: AnswerJson,
  actual: AnswerJson,
): string | undefined {
  const [old, now] = [recorded.body ?? [], actual.body ?? []];
  if (!Array.isArray(old) || !Array.isArray(now)) return undefined;
  const isPastRecording = open && now.length > old.length && !answer.isTailKnown;
  Object.assign(recorded, { body: old, stream: open ? "open" : "ended" });
  Object.assign(actual, {
    body: isPastRecording ? now.slice(0, old.length) : now,
    stream: answer.isPart ? "open" : "ended",
  });
  if (endUnknown) return "the HAR file did not say whether the old one did";
  return isPastRecording ? "the recorded client had left before its last events" : undefined;
}

export function explainStreamEnd(route: string, comparison: Comparison, doubt: string | undefined): void {
  const { differences, unjudged, fields } = comparison;
  const end = differences.find(({ location }) => location[0] === "stream");
  if (!end) return;
  const delta = JSON.stringify({ route, path: "$.stream", was: end.expected, now: end.actual, reason: "…" });
  const found =
    end.actual === "open"
      ? "The old system ended this stream, and the new one holds it open"
      : `The new system ends this stream, and ${doubt ?? "the old one held it open"}`;
  if (end.note === undefined)
    [end.note, end.fix] = [`${found}.`, `If that is right, add the delta ${delta}.`];
  if (doubt === undefined) return;
  unjudged.push(...differences.splice(differences.indexOf(end), 1));
  fields.compared--;
  fields.ignored++;
}
