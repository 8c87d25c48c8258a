// Reads a body of server-sent events.

import { createParser } from "eventsource-parser";

/** The fields of each event. Comments, which keep a connection open, and an unfinished event are left out. */
export function parseEventStream(text: string): Record<string, string>[] {
  const events: Record<string, string>[] = [];
  let retry: string | undefined;
  const parser = createParser({
    onRetry(ms) {
      retry = String(ms);
    },
    onEvent({ event, id, data }) {
      const all = { event, id, data: data === "" ? undefined : data.slice(1), retry };
      const fields = Object.entries(all).filter((field): field is [string, string] => field[1] !== undefined);
      if (fields.length > 0) events.push(Object.fromEntries(fields));
      retry = undefined;
    },
  });
  // The parser drops an event without data, which has to be compared too. So each starts with an empty line of data.
  const lines = text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");
  parser.feed(`data\n${lines.replace(/\n{2,}/g, "\n\ndata\n")}`);
  return events;
}
