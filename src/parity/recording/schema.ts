// The shapes of a recording's lines, for validation and for the published JSON Schema.

import { z } from "zod";
import { closedObject } from "../../support/schema.js";
import { FINGERPRINT } from "./fingerprints.js";
import { HTTP_TOKEN, MAX_BACK, RECORDING_FORMAT_VERSION, VARIABLE } from "./format.js";
import { LAST_LINE } from "./last-line.js";

const ISO_DATE = String.raw`\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])`;
const ISO_TIME = new RegExp(String.raw`^${ISO_DATE}T([01]\d|2[0-3])(:[0-5]\d){2}(\.\d+)?Z$`);

const headers = z.record(z.string(), z.union([z.string(), z.array(z.string())], "Give a string."));
const body = z.union(
  [
    closedObject({ json: z.unknown().refine((value) => value !== undefined) }),
    closedObject({ text: z.string() }),
    closedObject({ base64: z.string().regex(/^[A-Za-z\d+/]*={0,2}$/), encoded: z.literal(true).optional() }),
    closedObject({ unknown: z.string() }),
    closedObject({ tooLarge: z.number() }),
  ],
  'Give one of "json", "text" and "base64".',
);
const message = { headers, body: body.optional() };
const status = z.int().min(200, "Give a final status, from 200 on.").max(999, "Give three digits.");
const request = {
  method: z.string().regex(HTTP_TOKEN, "Give an HTTP method."),
  url: z
    .string()
    .regex(/^(\/|\*$)/, 'Give a path that starts with "/": a recording goes to the target alone.'),
  ...message,
};

const count = z.int().min(0, "Give a count.");
const annotations = {
  time: closedObject({
    start: z.string().regex(ISO_TIME, "Give a time such as 2026-01-02T03:04:05.678Z."),
    tookMs: count,
    sinceFirstMs: count,
  }).optional(),
  fingerprints: z.record(z.string(), z.string().regex(FINGERPRINT, "Restore it, or remove it.")).optional(),
};
const laterVersion = `This Lackmus reads format versions 1 and ${RECORDING_FORMAT_VERSION}. Upgrade Lackmus.`;

export const headingSchema = closedObject({
  lackmus: z.literal("recording"),
  version: z
    .literal([1, RECORDING_FORMAT_VERSION], { error: laterVersion })
    .optional()
    .describe("The version of this file format."),
  origins: z.array(z.string().regex(/^https?:\/\/[^/\s]+$/, "Give a scheme and a host.")),
  webhooks: z
    .string()
    .regex(/^https?:\/\/[^/\s]+$/, "Give a scheme and a host.")
    .optional(),
  dependencies: z
    .record(z.string().regex(VARIABLE), z.string().regex(/^http:\/\/[\w.]+:\d{1,5}(\/\S*)?$/, "Restore it."))
    .optional(),
  database: z.literal("postgres").optional(),
  excluded: z.array(z.string()).optional(),
  day: z
    .string()
    .regex(new RegExp(`^${ISO_DATE}$`), "Give a date such as 2026-01-02.")
    .optional(),
  subjects: z.array(z.string()).optional(),
  shrunkFrom: z.string().optional(),
  ended: z.enum(["cut off", "cleanly"], 'Give "cleanly", or remove the field.').optional(),
  lastLine: z.string().regex(LAST_LINE, "Restore it, or remove the field.").optional(),
});

export const exchangeSchema = closedObject({
  request: closedObject(request),
  response: closedObject({
    status,
    ...message,
    open: z.literal(true).optional(),
    endUnknown: z.literal(true).optional(),
    quietMs: count.optional(),
  }),
  during: count.optional(),
  ...annotations,
});

export const eventLineSchema = closedObject({
  event: z.union(
    [
      closedObject({
        dependency: z.string().optional(),
        ...request,
        status,
        answer: closedObject(message).optional(),
        abandoned: z.literal(true).optional(),
        length: count.optional(),
      }),
      closedObject({ subject: z.string(), ...message }),
      closedObject({ database: z.literal("postgres"), lateMs: count.optional(), ...message }),
    ],
    "Give a call, a webhook, a NATS message or changed rows.",
  ),
  back: count.max(MAX_BACK, `Give at most ${MAX_BACK}.`).optional(),
  stray: z.literal(true).optional(),
  ...annotations,
});

export const lineSchema = z.union([headingSchema, exchangeSchema, eventLineSchema]);
