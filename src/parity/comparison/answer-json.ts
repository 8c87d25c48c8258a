// An answer as one JSON value, { status, headers, body, events, calls, rows }: what rules address and what is compared.

import type { Json, JsonObject } from "../../support/exact-json.js";
import type { Headers, RecordedEvent, RecordedResponse } from "../recording/format.js";
import type { WireEvent, WireMessage } from "../wire.js";
import { liveBody, recordedBody } from "./bodies.js";
import { effectsJson } from "./effects.js";
import { meaningfulHeaders } from "./headers.js";

export type AnswerJson = JsonObject;

/** `events` is absent where none were listened for. `named` holds the headers that the rules add. */
export function recordedJson(
  { status, headers, body }: RecordedResponse,
  events: RecordedEvent[] | undefined,
  named: ReadonlySet<string>,
): AnswerJson {
  const json = jsonOf({ status }, headers, recordedBody(body, headers), named);
  return events ? Object.assign(json, recordedEffects(events, named)) : json;
}

export function recordedEffects(events: RecordedEvent[], named: ReadonlySet<string>): AnswerJson {
  return effectsJson(events, ({ headers, body }) => jsonOf({}, headers, recordedBody(body, headers), named));
}

export function liveJson(
  answer: WireMessage & { status: number; isPart?: boolean },
  events: WireEvent[] | undefined,
  named: ReadonlySet<string>,
): AnswerJson {
  const json = jsonOf({ status: answer.status }, answer.headers, liveBody(answer, answer.isPart), named);
  return events ? Object.assign(json, liveEffects(events, named)) : json;
}

export function liveEffects(events: WireEvent[], named: ReadonlySet<string>): AnswerJson {
  return effectsJson(events, (event) => jsonOf({}, event.headers, liveBody(event), named));
}

function jsonOf(
  json: AnswerJson,
  headers: Headers,
  body: Json | undefined,
  named: ReadonlySet<string>,
): AnswerJson {
  json.headers = meaningfulHeaders(headers, named);
  if (body !== undefined) json.body = body;
  return json;
}
