// Refuses a line of a recording that cannot be replayed, and says why.

import type { z } from "zod";
import { isLackmusError, LackmusError, mistake } from "../../support/errors.js";
import { isRecord } from "../../support/objects.js";
import { parseWith } from "../../support/schema.js";
import { bodyTooLarge, checkNesting } from "../comparison/bodies.js";
import { isCallOfDependency, sourceOf } from "./events.js";
import type { EventLine, Exchange, Heading, Message } from "./format.js";
import { corruptLine } from "./large-body.js";
import type { Line } from "./lines.js";
import { eventLineSchema, exchangeSchema, headingSchema } from "./schema.js";

/** A body's JSON stands this deep in its line. */
const WRAPPING = 3;

export function headingIn(line: Line, file: string): Heading {
  if (!/"lackmus"\s*:\s*"recording"/.test(line.text)) {
    const fix = "Make one with `lackmus record`. A HAR file is converted with `lackmus record --from`.";
    throw mistake("This is no recording: its first line is not a recording's heading.", fix);
  }
  return valid(headingSchema, parsed(line), line, file) as Heading;
}

export function checkedLine(line: Line, file: string): Exchange | EventLine {
  const value = parsed(line);
  if (isRecord(value) && "lackmus" in value)
    throw mistake("A second recording starts here.", "Keep each in its own file; replay takes several.");
  const schema = isRecord(value) && "event" in value ? eventLineSchema : exchangeSchema;
  return valid(schema, value, line, file) as Exchange | EventLine;
}

function parsed({ text, isCut }: Line): unknown {
  checkNesting(text, WRAPPING);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw isCut
      ? mistake("The last line is cut off.", "Remove it. The lines above it are whole.")
      : corruptLine(error);
  }
}

function valid(schema: z.ZodType, value: unknown, { text, number }: Line, file: string): unknown {
  try {
    parseWith(schema, { text, file, value });
    return value;
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    throw new LackmusError(error.problems.map((problem) => ({ ...problem, line: number })));
  }
}

export function checkEvent({ event, back = 0, stray }: EventLine, heading: Heading, exchanges: number): void {
  if (stray && !isCallOfDependency(event)) return;
  checkBody(event);
  if ("answer" in event && event.answer) checkAnswer(event.answer);
  if (!stray && back >= exchanges)
    throw mistake("No exchange above can have caused this event.", "Remove the line.");
  const source = sourceOf(event, heading);
  if (!source.isHeard)
    throw mistake(
      `The heading has no "${source.name}", so this event would never be heard.`,
      "Restore the heading.",
    );
}

function checkAnswer(answer: Message): void {
  checkBody(answer);
  if (answer.body && "unknown" in answer.body)
    throw mistake(`The answer to this call was not captured: ${answer.body.unknown}`, "Record it again.");
}

function checkBody({ body }: Message): void {
  if (body && "tooLarge" in body) throw bodyTooLarge();
}

export function checkExchange({ request, response }: Exchange): void {
  checkBody(request);
  checkBody(response);
  if (request.body && "unknown" in request.body && !isUnsendable({ request, response }))
    throw mistake(`This request's body was not captured: ${request.body.unknown}`, "Remove the line.");
}

/** A refused request whose body never came, as after `Expect: 100-continue`, cannot be sent again and has changed nothing. */
export function isUnsendable({ request, response }: Exchange): boolean {
  return request.body !== undefined && "unknown" in request.body && response.status >= 400;
}
