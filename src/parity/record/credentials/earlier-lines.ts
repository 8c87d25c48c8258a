// Takes a credential out of a line that was written before the value was known to be one.

import type { SearchedText } from "../../../secrets/find.js";
import type { Side } from "../../../secrets/names.js";
import { parseExact, stringifyExact } from "../../../support/exact-json.js";
import type { Annotations, Body, Headers } from "../../recording/format.js";
import { storedBodyOf } from "../stored-body.js";

import { fingerprintsOfAnswer, fingerprintsOfEvent } from "./fingerprinting.js";
import type { Redactor } from "./redactor.js";

interface StoredMessage {
  url?: string;
  subject?: string;
  headers: Headers;
  body?: Body;
  answer?: StoredMessage;
}

type Line = Annotations &
  ({ request: StoredMessage & { method: string }; response: StoredMessage } | { event: StoredMessage });

const BYTES = /"body":\{"base64":"([^"]*)"/g;

/** Much quicker than `redactLine`, and wrong only where it says yes. */
export function mayHoldCredential(line: string, redactor: Redactor): boolean {
  if (redactor.knownInWritten({ text: line, syntax: "json", side: "answer" }, 1).length > 0) return true;
  for (const [, base64 = ""] of line.matchAll(BYTES))
    for (const syntax of ["text", "utf-16"] as const) {
      const text = Buffer.from(base64, "base64").toString("latin1");
      if (redactor.knownInWritten({ text, syntax, side: "answer" }).length > 0) return true;
    }
  return false;
}

export function redactLine(text: string, redactor: Redactor): string {
  const line = parseExact(text) as unknown as Line;
  let fingerprints: Annotations["fingerprints"];
  if ("event" in line) {
    redactMessage(line.event, "answer", redactor);
    fingerprints = fingerprintsOfEvent(redactor);
    if (line.event.answer) redactMessage(line.event.answer, "answer", redactor);
    redactor.given.length = 0;
  } else {
    redactMessage(line.request, "request", redactor);
    redactMessage(line.response, "answer", redactor);
    fingerprints = fingerprintsOfAnswer(redactor, line.request.method, line.response.headers);
  }
  if (fingerprints) line.fingerprints = { ...line.fingerprints, ...fingerprints };
  return stringifyExact(line);
}

function redactMessage(message: StoredMessage, side: Side, redactor: Redactor): void {
  const { url, subject, headers, body } = message;
  if (url) message.url = redactor.rewrite({ text: url, syntax: "url", side, isBytes: true });
  if (subject) message.subject = redactor.rewrite({ text: subject, syntax: "text", side });
  for (const [name, given] of Object.entries(headers)) {
    const values = [given]
      .flat()
      .map((text) => redactor.rewrite({ text, syntax: "text", side, header: name, isBytes: true }));
    headers[name] = Array.isArray(given) ? values : (values[0] as string);
  }
  if (!body) return;
  if ("json" in body)
    body.json = parseExact(redactor.rewrite({ text: stringifyExact(body.json), syntax: "json", side }));
  else if ("text" in body)
    body.text = redactor.rewrite(sourceOf(Buffer.from(body.text), "utf8", headers, side));
  else if ("base64" in body) {
    const source = sourceOf(Buffer.from(body.base64, "base64"), "latin1", headers, side);
    body.base64 = Buffer.from(redactor.rewrite(source), "latin1").toString("base64");
  }
}

function sourceOf(body: Buffer, encoding: "utf8" | "latin1", headers: Headers, side: Side): SearchedText {
  const stored = storedBodyOf({ headers, body, isDecoded: true }, side);
  const syntax = stored && "source" in stored ? stored.source.syntax : "text";
  return { text: body.toString(encoding), syntax, side, isBytes: encoding === "latin1" };
}
