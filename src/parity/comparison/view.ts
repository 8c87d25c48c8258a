// An answer as one JSON value, { status, headers, body, events }: what rules address and what is compared.

import type { Json, JsonObject } from "../../support/exact-json.js";
import type { Headers, RecordedEvent, RecordedResponse } from "../recording/format.js";
import { callOf, routeName, templateOf } from "../rules/routes.js";
import type { WireEvent, WireMessage } from "../wire.js";
import { liveBody, recordedBody } from "./bodies.js";
import { meaningfulHeaders } from "./headers.js";

export type View = JsonObject;

/** `events` is absent where none were listened for. `named` holds the headers that the rules add. */
export function recordedView(
  { status, headers, body }: RecordedResponse,
  events: RecordedEvent[] | undefined,
  named: ReadonlySet<string>,
): View {
  const view = viewOf({ status }, headers, recordedBody(body, headers), named);
  if (events) view.events = eventsView(events, (event) => recordedBody(event.body, event.headers), named);
  return view;
}

export function liveView(
  answer: WireMessage & { status: number; isPart?: boolean },
  events: WireEvent[] | undefined,
  named: ReadonlySet<string>,
): View {
  const view = viewOf({ status: answer.status }, answer.headers, liveBody(answer, answer.isPart), named);
  if (events) view.events = liveEvents(events, named);
  return view;
}

export function liveEvents(events: WireEvent[], named: ReadonlySet<string>): Json[] {
  return eventsView(events, (event) => liveBody(event), named);
}

function viewOf(view: View, headers: Headers, body: Json | undefined, named: ReadonlySet<string>): View {
  view.headers = meaningfulHeaders(headers, named);
  if (body !== undefined) view.body = body;
  return view;
}

/** Messages keep their order. Webhooks race with them and with each other, so they follow, by route. */
function eventsView<Event extends RecordedEvent | WireEvent>(
  events: Event[],
  bodyOf: (event: Event) => Json | undefined,
  named: ReadonlySet<string>,
): Json[] {
  const viewed = events.map((event) => {
    const source: View =
      "subject" in event ? { subject: event.subject } : { webhook: `${event.method} ${event.url}` };
    return { channel: channelOf(event), view: viewOf(source, event.headers, bodyOf(event), named) };
  });
  viewed.sort((a, b) => Number(a.channel > b.channel) - Number(a.channel < b.channel));
  return viewed.map(({ view }) => view);
}

export function channelOf(event: { subject: string } | { method: string; url: string }): string {
  if ("subject" in event) return "";
  const call = callOf(event.method, event.url);
  return routeName(call, templateOf(call, []));
}
