// An answer as one JSON value, { status, headers, body, events }: what rules address and what is compared.

import type { Json, JsonObject } from "../../support/exact-json.js";
import type { Headers, RecordedEvent, RecordedResponse } from "../recording/format.js";
import { callOf, routeName, templateOf } from "../rules/routes.js";
import type { WireEvent, WireMessage } from "../wire.js";
import { liveBody, recordedBody } from "./bodies.js";
import { meaningfulHeaders } from "./headers.js";

export type AnswerJson = JsonObject;

/** `events` is absent where none were listened for. `named` holds the headers that the rules add. */
export function recordedJson(
  { status, headers, body }: RecordedResponse,
  events: RecordedEvent[] | undefined,
  named: ReadonlySet<string>,
): AnswerJson {
  const json = jsonOf({ status }, headers, recordedBody(body, headers), named);
  if (events) json.events = eventsJson(events, (event) => recordedBody(event.body, event.headers), named);
  return json;
}

export function liveJson(
  answer: WireMessage & { status: number; isPart?: boolean },
  events: WireEvent[] | undefined,
  named: ReadonlySet<string>,
): AnswerJson {
  const json = jsonOf({ status: answer.status }, answer.headers, liveBody(answer, answer.isPart), named);
  if (events) json.events = liveEvents(events, named);
  return json;
}

export function liveEvents(events: WireEvent[], named: ReadonlySet<string>): Json[] {
  return eventsJson(events, (event) => liveBody(event), named);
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

/** Messages keep their order. Webhooks race with them and with each other, so they follow, by route. */
function eventsJson<Event extends RecordedEvent | WireEvent>(
  events: Event[],
  bodyOf: (event: Event) => Json | undefined,
  named: ReadonlySet<string>,
): Json[] {
  const converted = events.map((event) => {
    const source: AnswerJson =
      "subject" in event ? { subject: event.subject } : { webhook: `${event.method} ${event.url}` };
    return { channel: channelOf(event), json: jsonOf(source, event.headers, bodyOf(event), named) };
  });
  converted.sort((a, b) => Number(a.channel > b.channel) - Number(a.channel < b.channel));
  return converted.map(({ json }) => json);
}

export function channelOf(event: { subject: string } | { method: string; url: string }): string {
  if ("subject" in event) return "";
  const call = callOf(event.method, event.url);
  return routeName(call, templateOf(call, []));
}
