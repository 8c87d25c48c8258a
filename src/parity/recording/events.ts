// The kinds of event, and what a recording's heading says was listened for.

import type { WireEvent } from "../wire.js";
import type { Heading, RecordedCall, RecordedEvent } from "./format.js";

type Event = RecordedEvent | WireEvent;

export function isCallOfDependency<Each extends Event>(
  event: Each,
): event is Extract<Each, { method: string }> & { dependency: string } {
  return "dependency" in event && event.dependency !== undefined;
}

/** `name` is the heading's word for where such events come from. */
export function sourceOf(event: Event, heading: Heading): { name: string; isHeard: boolean } {
  if (isCallOfDependency(event))
    return { name: event.dependency, isHeard: Object.hasOwn(heading.dependencies ?? {}, event.dependency) };
  const name = "subject" in event ? "subjects" : "database" in event ? "database" : "webhooks";
  return { name, isHeard: heading[name] !== undefined };
}

/** Those that an answer has under `events`. */
export function hasMessages({ webhooks, subjects }: Heading): boolean {
  return webhooks !== undefined || subjects !== undefined;
}

export function hasEvents(heading: Heading): boolean {
  return hasMessages(heading) || heading.dependencies !== undefined || heading.database !== undefined;
}

type Call = Pick<RecordedCall, "dependency" | "method" | "url">;

/** How often a system polls as it starts is a matter of timing. */
export function isSameCall(a: Call, b: Call): boolean {
  return a.dependency === b.dependency && a.method === b.method && a.url === b.url;
}
