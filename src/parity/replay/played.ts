// Holds what came back for one turn against the recording.

import { isObject, type Json } from "../../support/exact-json.js";
import {
  type AnswerJson,
  liveEffects,
  liveJson,
  recordedEffects,
  recordedJson,
} from "../comparison/answer-json.js";
import { BYTES, LATIN1 } from "../comparison/bodies.js";
import type { Comparer, Comparison } from "../comparison/comparer.js";
import type { ExchangeContext } from "../comparison/context.js";
import { markCredentialsInClear } from "../comparison/credentials/in-clear.js";
import { alignEffects } from "../comparison/effects.js";
import { addRemainder, remainderOf } from "../comparison/large-bodies.js";
import { markLifetimes } from "../comparison/time/cookie-lifetimes.js";
import type { Span } from "../comparison/time/follows-clock.js";
import { skewOf } from "../comparison/time/timestamps.js";
import { inOrderOf } from "../operations/operation.js";
import { variablesIn } from "../recording/credentials.js";
import { isCallOfDependency, isSameCall } from "../recording/events.js";
import type { RecordedCall, RecordedResponse } from "../recording/format.js";
import { withWholeBody } from "../recording/large-body.js";
import { OPENING } from "../recording/placeholders.js";
import type { Turn } from "../recording/reader.js";
import { maskLine } from "../rules/mask-line.js";
import { leavesUnder } from "../rules/paths.js";
import { decompress, headerOf, isEventStream, type WireEvent } from "../wire.js";
import type { Answer, NoAnswer } from "./client.js";
import { ignores } from "./gaps.js";
import { addStreamEnds, explainStreamEnd } from "./stream-ends.js";

export interface Fetched {
  turn: Turn;
  context: ExchangeContext;
  answer: Answer | NoAnswer;
  heard: WireEvent[] | undefined;
  /** Whether webhooks or NATS messages are listened for, and whether the new system's rows are watched. */
  hears: { messages: boolean; rows: boolean };
  /** Of the first turn after a start: the calls that came before it. */
  startup?: { recorded: RecordedCall[]; heard: WireEvent[] };
  /** From the request to the last event, by the system's clock. */
  span: Span;
  /** Given if that clock was set: how far it is behind the real one. */
  lagMs: number | undefined;
}

export interface Played extends Pick<Fetched, "turn" | "context"> {
  recorded: AnswerJson;
  /** Absent if the system gave no answer. */
  actual: AnswerJson | undefined;
  comparison: Comparison;
  /** This is not the turn's own answer, but events that came after the last one. */
  isLate?: boolean;
}

export function compared(comparer: Comparer, fetched: Fetched): Played {
  const { turn, context, answer } = fetched;
  readClocks(comparer, fetched);
  if (!turn.largeBody || "failure" in answer) return comparedWith(comparer, fetched);
  const remainder = remainderOf(comparer, context, [turn.largeBody, turn.response.headers], answer);
  if (!remainder) return comparedWith(comparer, { ...fetched, turn: withWholeBody(turn) });
  const played = comparedWith(comparer, fetched, remainder.bodies);
  addRemainder(played.comparison, remainder);
  return played;
}

/** `bodies` stand in for those of the two answers. */
function comparedWith(comparer: Comparer, fetched: Fetched, bodies?: (Json | undefined)[]): Played {
  const { turn, context, answer, heard, span, lagMs } = fetched;
  const { response, events } = turn;
  const { headers } = comparer.rules;
  const recorded = recordedJson(response, events, headers);
  if ("failure" in answer)
    return { turn, context, recorded, actual: undefined, comparison: unanswered(turn, answer) };
  context.messages = [answer, ...(heard ?? [])];
  const actual = liveJson(bodies ? { ...answer, body: Buffer.alloc(0) } : answer, heard, headers);
  for (const [side, json] of [recorded, actual].entries())
    if (bodies?.[side] !== undefined) json.body = bodies[side];
  const { operation } = context.call;
  if (operation && Array.isArray(actual.body)) actual.body = inOrderOf(recorded.body, actual.body, operation);
  if (lagMs !== undefined) for (const message of context.messages) message.atMs = span.to;
  if (heard) fitEffects(recorded, actual, fetched, headers);
  if (turn.time) {
    // A server keeps its Date for a second, in which a clock that is set may leap.
    const dateMs = lagMs === undefined ? Date.parse(String(answer.headers.date)) : undefined;
    markLifetimes(actual, response.headers, answer.headers, turn.time, dateMs || span.to);
  }
  const lost = !bodies && response.body && "unknown" in response.body ? response.body.unknown : undefined;
  const unseen = lost === undefined ? 0 : Math.max(1, leavesUnder(actual.body).length);
  if (lost !== undefined) delete actual.body;
  showBytes(response, answer, recorded, actual);
  const isStream = lost === undefined && isEventStream(response) && isEventStream(answer);
  const doubt = isStream ? addStreamEnds(response, answer, recorded, actual) : undefined;
  const comparison = comparer.compare(context, recorded, actual);
  comparison.fields.ignored += unseen;
  if (lost !== undefined) excuseBody(context, comparison, lost);
  if (isStream) explainStreamEnd(context.route, comparison, doubt);
  return { turn, context, recorded, actual, comparison, ...comparison.opened };
}

function fitEffects(
  recorded: AnswerJson,
  actual: AnswerJson,
  fetched: Fetched,
  named: ReadonlySet<string>,
): void {
  const { turn, context, hears, startup } = fetched;
  if (!hears.messages) for (const side of [recorded, actual]) delete side.events;
  // Unless a rule lets them go, `gapsInRecording` reports that.
  if (!hears.rows && !ignores(context, "rows")) delete recorded.rows;
  if (startup) {
    const calls = startup.heard.filter(isCallOfDependency);
    const distinct = calls.filter((call, at) => calls.findIndex((other) => isSameCall(call, other)) === at);
    const [old, now] = [recordedEffects(startup.recorded, named).calls, liveEffects(distinct, named).calls];
    if (old ?? now) [recorded.startup, actual.startup] = [old ?? {}, now ?? {}];
    context.messages?.push(...distinct);
  }
  if (actual.rows) {
    const { secrets } = context;
    const own = variablesIn(turn.request).filter((variable) => !secrets.source.factsOf(variable));
    const sent = own.map((variable) => {
      const value = secrets.fill(`{{${variable}}}`);
      return {
        name: variable.replace(/_\d+$/, ""),
        old: [`{{${variable}}}`, `{{${variable}:`, value],
        now: value,
      };
    });
    markCredentialsInClear(recorded, actual, sent);
  }
  alignEffects(recorded, actual, (text, location) => context.carrier.value(text, location));
}

function readClocks({ clocks, rules }: Comparer, { turn, context, answer, span, lagMs }: Fetched): void {
  const { time, request } = turn;
  const from = time && Date.parse(time.start);
  const recorded =
    time && from ? { from, to: from + time.tookMs, firstMs: from - time.sinceFirstMs } : undefined;
  const hasMask = rules.masks.some(({ data }) => data.as === "timestamp");
  const date =
    hasMask && lagMs === undefined && "headers" in answer ? headerOf(answer.headers, "date") : undefined;
  clocks.read({
    recorded,
    replayed: span,
    skewMs: skewOf(date, span.from, span.to),
    lagMs,
    request: hasMask ? request : undefined,
    isWrite: context.isWrite,
  });
}

/** A body that is no text is compared by its hash, which a placeholder in it would change. */
function showBytes(
  { body }: RecordedResponse,
  answer: Answer,
  recorded: AnswerJson,
  actual: AnswerJson,
): void {
  if (!body || !("base64" in body) || !isObject(recorded.body) || !(BYTES in recorded.body)) return;
  const old = Buffer.from(body.base64, "base64");
  const now = old.includes(OPENING) && (body.encoded ? answer.body : decompress(answer));
  if (!Buffer.isBuffer(now)) return;
  recorded.body = { [LATIN1]: old.toString("latin1") };
  actual.body = { [LATIN1]: now.toString("latin1") };
}

function excuseBody(context: ExchangeContext, comparison: Comparison, reason: string): void {
  const mask = ignores(context, "body");
  if (mask) comparison.used = [...comparison.used, mask];
  else {
    const rule = maskLine({ route: context.route, path: "$.body", as: "ignored" });
    const note = `The recording has no body for this answer, since ${reason}.`;
    const fix = `Record it with its body, or add the mask ${rule}.`;
    comparison.unjudged.push({ location: ["body"], note, fix });
  }
}

export function comparedLate(comparer: Comparer, { turn, context }: Played, events: WireEvent[]): Played {
  const [recorded, actual] = [{ events: [] }, liveEffects(events, comparer.rules.headers)];
  alignEffects(recorded, actual);
  const { differences, unjudged, used } = comparer.compare(context, recorded, actual);
  for (const difference of differences) difference.note = "It came after the last request.";
  const comparison = { differences, unjudged, used, fields: { compared: 0, masked: 0, ignored: 0 } };
  return { turn, context, recorded, actual, comparison, isLate: true };
}

function unanswered({ response }: Turn, { failure }: NoAnswer): Comparison {
  const note = `No whole answer: ${failure}.`;
  const difference = { location: ["status"], expected: response.status, actual: undefined, note };
  return {
    differences: [difference],
    unjudged: [],
    fields: { compared: 1, masked: 0, ignored: 0 },
    used: [],
  };
}
