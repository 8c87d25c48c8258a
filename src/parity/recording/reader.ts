// Reads a recording twice, in bounded memory: once to check all of it before anything is sent, then to replay it.

import { isLackmusError, LackmusError, mistake } from "../../support/errors.js";
import { parseExact } from "../../support/exact-json.js";
import { Exclusion } from "../rules/exclusion.js";
import { isEventStream } from "../wire.js";
import { checkEvent, checkExchange, checkedLine, headingIn, isUnsendable } from "./checks.js";
import { Credentials, hasBytes, type Need } from "./credentials.js";
import { hasEvents, isCallOfDependency, isSameCall } from "./events.js";
import {
  type EventLine,
  type Exchange,
  type Heading,
  MAX_BACK,
  type Message,
  type RecordedCall,
  type RecordedEvent,
} from "./format.js";
import { type LargeBody, wholeText, withWholeBody } from "./large-body.js";
import { hasLostItsEnd } from "./last-line.js";
import { type Line, linesOf } from "./lines.js";
import { OPENING } from "./placeholders.js";

/** An exchange with the events that it caused, if any were listened for. Its annotations cover those too. */
export interface Turn extends Exchange {
  index: number;
  line: number;
  events: RecordedEvent[] | undefined;
  /** False if neither its answer nor an event can hold a placeholder. */
  mayHoldSecrets: boolean;
  /** The body of its answer, for which `response` then has a stand-in. */
  largeBody?: LargeBody;
}

export interface Recording {
  file: string;
  heading: Heading;
  exchanges: number;
  /** Those among them that cannot be sent. */
  leftOut: { line: number; method: string; url: string }[];
  /** Those among them that are not to be sent. */
  exclusion: Exclusion;
  /** The events that no exchange caused. */
  strays: { count: number; firstLine?: number };
  /** What the system asked of its dependencies before the first request, once for each URL. */
  startup: RecordedCall[];
  /** When its first request began, if any line has a time. */
  firstMs?: number;
  /** It was whole when the recorder stopped, and its last lines are gone. */
  hasLostItsEnd?: boolean;
  credentials: Credentials;
  needs: Map<string, Need>;
  /** Some request has If-Match or the like. */
  isConditional: boolean;
  /** The event streams that must be opened before their own turn. */
  streams: Turn[];
  turns(): Generator<Turn>;
}

/** Puts the place on an error that lacks one. */
export function placed(error: unknown, file: string, line: number): unknown {
  return isLackmusError(error)
    ? new LackmusError(error.problems.map((each) => ({ file, line, ...each })))
    : error;
}

/** The exchanges on the routes in `exclude` are left out. */
export function openRecording(path: string, file: string, exclude?: string[]): Recording {
  const exclusion = new Exclusion(exclude);
  let recording: Recording | undefined;
  let [lines, last]: [number, Line | undefined] = [0, undefined];
  for (const line of linesOf(path, file)) {
    [lines, last] = [lines + 1, line];
    try {
      if (recording) scanLine(recording, line);
      else recording = startOf(path, file, headingIn(line, file), exclusion);
    } catch (error) {
      throw placed(error, file, line.number);
    }
  }
  if (recording?.heading.lastLine)
    recording.hasLostItsEnd = hasLostItsEnd(recording.heading.lastLine, lines, () => wholeText(last as Line));
  if (recording && recording.exchanges > recording.leftOut.length + exclusion.count) return recording;
  if (exclusion.count > 0)
    throw mistake("All its exchanges are excluded, so it shows nothing.", "Exclude fewer routes.", { file });
  throw mistake(
    recording?.heading.ended === "cut off"
      ? "The recording was cut off before its first exchange, so it shows nothing."
      : "The recording is empty, so it shows nothing.",
    "Record some traffic with `lackmus record`.",
    { file },
  );
}

function startOf(path: string, file: string, heading: Heading, exclusion: Exclusion): Recording {
  const turns = (): Generator<Turn> => sendable(turnsOf(path, file, heading), exclusion);
  const credentials = new Credentials();
  return {
    file,
    heading,
    exchanges: 0,
    leftOut: [],
    exclusion,
    strays: { count: 0 },
    startup: [],
    credentials,
    needs: credentials.needs,
    isConditional: false,
    streams: [],
    turns,
  };
}

function scanLine(recording: Recording, line: Line): void {
  const { file, heading, credentials } = recording;
  const value = checkedLine(line, file);
  if (value.time) recording.firstMs ??= Date.parse(value.time.start) - value.time.sinceFirstMs;
  if ("event" in value) {
    scanEvent(recording, value, line);
    return;
  }
  checkExchange(value);
  const { request, response } = value;
  if (recording.exclusion.take(request)) {
    recording.exchanges++;
    return;
  }
  recording.isConditional ||= line.text.includes('"if-');
  if (value.during) recording.streams.push(turnOf(parseExact(line.text), recording.exchanges, line, heading));
  recording.exchanges++;
  if (isUnsendable(value))
    recording.leftOut.push({ line: line.number, method: request.method, url: request.url });
  if (mayHoldSecrets(line, request)) credentials.noteRequest(value, line.number);
  if (mayHoldSecrets(line, response)) credentials.noteAnswer(response, value);
}

function scanEvent(recording: Recording, value: EventLine, line: Line): void {
  const { heading, exchanges, credentials, strays, startup } = recording;
  const { event, stray } = value;
  checkEvent(value, heading, exchanges);
  // The messages that a system sends as it starts are dropped on replay too.
  if (stray && (exchanges > 0 || heading.ended === "cut off")) {
    strays.count++;
    strays.firstLine ??= line.number;
  }
  const isStartup = stray && exchanges === 0 && isCallOfDependency(event);
  if (isStartup && !startup.some((other) => isSameCall(event, other)))
    startup.push((parseExact(line.text) as unknown as { event: RecordedCall }).event);
  if (stray && !isStartup) return;
  for (const message of "answer" in event && event.answer ? [event, event.answer] : [event])
    if (mayHoldSecrets(line, message)) credentials.noteAnswer(message, value);
}

function mayHoldSecrets({ text }: Line, message: Message): boolean {
  return text.includes(OPENING) || hasBytes(message);
}

/** With each large body read at once. */
export function withWholeBodies(recording: Recording): Recording {
  function* turns(): Generator<Turn> {
    for (const turn of recording.turns()) yield withWholeBody(turn);
  }
  return { ...recording, turns };
}

function* sendable(turns: Iterable<Turn>, exclusion: Exclusion): Generator<Turn> {
  for (const turn of turns) if (!isUnsendable(turn) && !exclusion.covers(turn.request)) yield turn;
}

function* turnsOf(path: string, file: string, heading: Heading): Generator<Turn> {
  const lines = linesOf(path, file);
  lines.next();
  const held: Turn[] = [];
  let index = 0;
  for (const line of lines) {
    const value = parseExact(line.text) as unknown as Exchange | EventLine;
    if ("event" in value) addEvent(held.at(-1 - (value.back ?? 0)), value);
    else if (held.push(turnOf(value, index++, line, heading)) > (hasEvents(heading) ? MAX_BACK + 1 : 0))
      yield held.shift() as Turn;
  }
  yield* held;
}

function addEvent(turn: Turn | undefined, { event, stray, time, fingerprints }: EventLine): void {
  if (!turn || stray) return;
  turn.events?.push(event);
  if (time && time.tookMs >= (turn.time?.tookMs ?? 0)) turn.time = time;
  if (fingerprints) turn.fingerprints = { ...turn.fingerprints, ...fingerprints };
}

function turnOf(exchange: unknown, index: number, { number, text, largeBody }: Line, heading: Heading): Turn {
  const { request, response, during, time, fingerprints } = exchange as Exchange;
  const events = hasEvents(heading) ? [] : undefined;
  const mayHoldSecrets =
    events !== undefined ||
    hasBytes(response) ||
    (text.includes(OPENING) && JSON.stringify(response).includes(OPENING));
  const turn = { request, response, during, time, fingerprints, index, line: number, events, mayHoldSecrets };
  if (!largeBody) return turn;
  return isEventStream(response) ? withWholeBody({ ...turn, largeBody }) : { ...turn, largeBody };
}
