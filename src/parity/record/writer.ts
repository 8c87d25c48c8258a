// Writes a recording line by line, with placeholders in place of credentials.

import type { NameOptions, Side } from "../../secrets/names.js";
import type { Problem } from "../../support/errors.js";
import { namedTextsOf, operationOf } from "../operations/operation.js";
import { type Heading, RECORDING_FORMAT_VERSION, type RecordedResponse } from "../recording/format.js";
import { lastLineOf, NO_LAST_LINE } from "../recording/last-line.js";
import type { WireEvent, WireMessage } from "../wire.js";
import { mayHoldCredential, redactLine } from "./credentials/earlier-lines.js";
import { fingerprintsOfAnswer, fingerprintsOfEvent } from "./credentials/fingerprinting.js";
import { Redactor, type ScannedText } from "./credentials/redactor.js";
import { LineFile } from "./line-file.js";
import { RecordingProblems } from "./problems.js";
import { bodyJson, type Loss, type StoredBody, storedBodyOf } from "./stored-body.js";
import { type StoredHeader, StoredHeaders } from "./stored-headers.js";
import { type Period, RecordingClock } from "./timing.js";

export interface WriterOptions extends NameOptions {
  force?: boolean;
  /** Also a line that shows no moment gets its time. */
  timesEachLine?: boolean;
}

export interface WireExchange {
  request: WireMessage & { method: string; url: string } & Loss;
  response: WireMessage & Pick<RecordedResponse, "status" | "open" | "endUnknown" | "quietMs"> & Loss;
  during?: number;
  period?: Period;
}

/** An event with its cause: `back` exchanges before the last, over `period`. Without one, it is a stray. */
export interface CorrelatedEvent {
  event: WireEvent & Loss;
  cause?: { back: number; period?: Period };
  /** Its cause is left out, and so is it. */
  isExcluded?: true;
}

export interface Written {
  exchanges: number;
  events: number;
  /** The environment variables that replay will need. */
  variables: string[];
  warnings: string[];
  problems: Problem[];
}

interface ReadMessage {
  headers: StoredHeader[];
  body: StoredBody | undefined;
  scanned: ScannedText | undefined;
}

export class RecordingWriter {
  readonly #lines: LineFile;
  readonly #problems: RecordingProblems;
  readonly #redactor: Redactor;
  readonly #headers: StoredHeaders;
  readonly #heading: Omit<Heading, "lackmus" | "version">;
  readonly #clock: RecordingClock;
  /** The lines of the events whose cause is not known yet. They stand at the file's end as strays. */
  readonly #provisional = new Map<WireEvent, string>();
  readonly #unsaved: string[] = [];
  #lastText: string | undefined;
  #exchanges = 0;
  #events = 0;
  /** The length of the file when a credential was last learned, and the version of the known values since. */
  #learned = { lines: 0, version: 0 };
  #written: Written | undefined;

  /** `file` is the name that messages use. */
  constructor(
    path: string,
    file: string,
    heading: Omit<Heading, "lackmus" | "version">,
    options: WriterOptions = {},
  ) {
    const { origins, webhooks = [], dependencies = {} } = heading;
    this.#clock = new RecordingClock(options.timesEachLine);
    this.#problems = new RecordingProblems(file);
    this.#redactor = new Redactor(options);
    this.#headers = new StoredHeaders(this.#redactor, origins.concat(webhooks, Object.values(dependencies)));
    this.#lines = new LineFile(path, file, options.force ?? false);
    const ended = this.#lines.isRegular ? heading.ended : undefined;
    this.#heading = { ...heading, ended, lastLine: ended && NO_LAST_LINE };
    this.#lines.append([headingLine(this.#heading)]);
  }

  /** `events` follow it in the same write. */
  exchange({ request, response, during, period }: WireExchange, events: CorrelatedEvent[] = []): void {
    const { url, sent } = this.#readRequest(request);
    const answer = this.#read(response, response.status < 400 ? "answer" : "refusal");
    const { status, headers, open, endUnknown, quietMs } = response;
    const asked = `"method":${JSON.stringify(request.method)},"url":${this.#quoted(url)},${this.#fields(sent, "The request")}`;
    const answered = `"status":${status},${this.#fields(answer, "The response")}${more({ open, endUnknown, quietMs })}`;
    if (period) this.#clock.note(period, headers);
    const time = period && this.#clock.timingOf(period, answered);
    const fingerprints = fingerprintsOfAnswer(this.#redactor, request.method, headers);
    this.#unsaved.push(
      `{"request":{${asked}},"response":{${answered}}${more({ during: during || undefined, time, fingerprints })}}`,
    );
    this.events(events);
    this.#exchanges++;
  }

  events(events: CorrelatedEvent[]): void {
    const kept = events.filter(({ isExcluded }) => !isExcluded);
    for (const { event } of events) this.#provisional.delete(event);
    for (const { event, cause } of kept) {
      const fields = this.#eventFields(event, false);
      const time = cause?.period && this.#clock.timingOf(cause.period, fields);
      const fingerprints = fingerprintsOfEvent(this.#redactor);
      const answer = this.#answerField(event);
      const tie = cause ? { back: cause.back || undefined } : { stray: true };
      this.#unsaved.push(`{"event":{${fields}${answer}}${more({ ...tie, time, fingerprints })}}`);
    }
    if (this.#unsaved.length + events.length > 0) this.#save();
    this.#events += kept.length;
  }

  /**
   * Writes an event whose cause is not known yet, so that a kill does not lose it.
   * It may repeat the credentials of the requests under way, so those are read first.
   */
  provisionalEvent(event: WireEvent, underWay: WireExchange["request"][]): void {
    for (const request of underWay) this.#readRequest(request);
    const line = `{"event":{${this.#eventFields(event, true)}},"stray":true}`;
    this.#provisional.set(event, line);
    this.#lines.appendToTail(line);
  }

  /** A URL or a message as it may be shown. */
  redacted(text: string): string {
    return this.#redactor.write(this.#redactor.read({ text, syntax: "text", side: "answer" }), true);
  }

  /** Nothing that was heard is missing. */
  markWhole(): void {
    if (!this.#heading.ended) return;
    const lastLine = this.#lastText ? lastLineOf(this.#lines.lines, this.#lastText) : NO_LAST_LINE;
    this.#lines.replaceFirst(headingLine({ ...this.#heading, ended: "cleanly", lastLine }));
  }

  close(): Written {
    if (this.#written) return this.#written;
    this.#redactEarlierLines();
    this.#written = {
      exchanges: this.#exchanges,
      events: this.#events,
      variables: [...this.#redactor.variables],
      warnings: this.#problems.warnings(this.#redactor.known),
      problems: this.#problems.problems(),
    };
    this.#lines.close();
    return this.#written;
  }

  #read(message: WireMessage & Loss, side: Side): ReadMessage {
    const headers = this.#headers.read(message.headers, side);
    const body = storedBodyOf(message, side);
    return {
      headers,
      body,
      scanned: body && "source" in body ? this.#redactor.read(body.source) : undefined,
    };
  }

  #readRequest(request: WireExchange["request"]): { url: ScannedText; sent: ReadMessage } {
    const url = this.#redactor.read({ text: request.url, syntax: "url", side: "request", isBytes: true });
    const sent = this.#read(request, "request");
    const text =
      sent.body?.form === "json" || sent.body?.form === "text" ? sent.scanned?.source.text : undefined;
    const operation = operationOf({ ...request, body: text === undefined ? undefined : { text } });
    // A value that is known for a credential is then replaced wherever it stands.
    if (operation)
      this.#redactor.read({ text: JSON.stringify(namedTextsOf(operation)), syntax: "json", side: "request" });
    return { url, sent };
  }

  #quoted(scanned: ScannedText, isProvisional = false): string {
    return JSON.stringify(this.#redactor.write(scanned, isProvisional));
  }

  #eventFields(event: WireEvent & Loss, isProvisional: boolean): string {
    if ("database" in event)
      return `"database":"postgres"${more({ lateMs: event.lateMs })},${this.#fields(this.#read(event, "answer"), "The change of rows", isProvisional)}`;
    const [text, syntax] =
      "subject" in event ? [event.subject, "text" as const] : [event.url, "url" as const];
    const address = this.#redactor.read({ text, syntax, side: "answer" });
    const message = this.#read(event, "answer");
    const quoted = this.#quoted(address, isProvisional);
    const rest = this.#fields(message, "The event", isProvisional);
    if ("subject" in event) return `"subject":${quoted},${rest}`;
    const { dependency, method, status, abandoned, length } = event;
    return `${more({ dependency, method }).slice(1)},"url":${quoted}${more({ status, abandoned, length })},${rest}`;
  }

  /** Replay gives this answer itself, so its credentials need no fingerprints. */
  #answerField(event: WireEvent): string {
    if (!("answer" in event && event.answer)) return "";
    const fields = this.#fields(this.#read(event.answer, "answer"), "The answer to a call");
    this.#redactor.given.length = 0;
    return `,"answer":{${fields}}`;
  }

  #fields({ headers, body, scanned }: ReadMessage, what: string, isProvisional = false): string {
    const start = `"headers":${this.#headers.write(headers, isProvisional)}`;
    if (!body) return start;
    if (!isProvisional) this.#problems.noteBody(body, what, this.#lines.lines + this.#unsaved.length + 1);
    if (body.form === "tooLarge") return `${start},"body":{"tooLarge":${body.bytes}}`;
    return `${start},"body":${bodyJson(body.form, this.#redactor.write(scanned as ScannedText, isProvisional))}`;
  }

  #save(): void {
    const { known } = this.#redactor;
    this.#lastText = this.#unsaved.at(-1) ?? this.#lastText;
    this.#lines.append(this.#unsaved.splice(0), [...this.#provisional.values()]);
    if (known.version !== this.#learned.version)
      this.#learned = { lines: this.#lines.lines, version: known.version };
    known.trim();
  }

  /** A value may stand in clear on the lines that were written before it turned out to be a credential. */
  #redactEarlierLines(): void {
    const suspects = new Set<number>();
    try {
      for (const [number, line] of this.#lines.read()) {
        if (number > this.#learned.lines) break;
        if (number > 1 && mayHoldCredential(line, this.#redactor)) suspects.add(number);
      }
      if (suspects.size > 0)
        this.#lines.rewrite((line, number) =>
          suspects.has(number) ? redactLine(line, this.#redactor) : line,
        );
    } catch (error) {
      this.#problems.noteLeftInClear([...suspects][0], error);
    }
  }
}

function headingLine(heading: Omit<Heading, "lackmus" | "version">): string {
  return JSON.stringify({ lackmus: "recording", version: RECORDING_FORMAT_VERSION, ...heading });
}

/** Those of the fields that are set, each after a comma. */
function more(fields: object): string {
  const text = JSON.stringify(fields);
  return text === "{}" ? "" : `,${text.slice(1, -1)}`;
}
