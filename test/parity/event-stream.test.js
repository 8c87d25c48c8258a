import { expect, test } from "vitest";
import { parseEventStream } from "../../src/parity/event-stream.js";

test.each([
  [
    "all fields",
    "id: 7\nretry: 30\nevent: a\ndata: b\n\n",
    [{ id: "7", retry: "30", event: "a", data: "b" }],
  ],
  ["data on several lines", "data: a\ndata:\ndata:  b\n\n", [{ data: "a\n\n b" }]],
  ["empty data", "data\n\ndata:\n\n", [{ data: "" }, { data: "" }]],
  [
    "events without data",
    "retry: 5\n\nevent: done\n\nid: 1\n\ndata: a\n\n",
    [{ retry: "5" }, { event: "done" }, { id: "1" }, { data: "a" }],
  ],
  ["comments and blank lines", "\n: hi\n\n\n\ndata: a\n: hi\n\n\n", [{ data: "a" }]],
  ["a BOM, CRLF and CR", "\ufeffdata: a\r\n\r\ndata: b\r\r", [{ data: "a" }, { data: "b" }]],
  ["an unfinished event", "data: a\n\ndata: b\n", [{ data: "a" }]],
])("a stream with %s", (_, text, events) => {
  expect(parseEventStream(text)).toStrictEqual(events);
});
