// A recording is JSON Lines: one heading, then exchanges and events in the order in which they ended.
// No line holds its own number, nor a time unless its content has one, so that a change shows in a diff as itself alone.

import type { Json } from "../../support/exact-json.js";

export const RECORDING_FORMAT_VERSION = 2;
/** As sent, and again once it is decompressed. */
export const MAX_BODY_BYTES = 64 * 1024 * 1024;

export interface Heading {
  lackmus: "recording";
  version: number;
  /** What the legacy system was called. In a URL, one of these equals the replay's target. Never sent to. */
  origins: string[];
  /** The origin at which webhooks were heard. */
  webhooks?: string;
  /** By variable, the URL that the system got for each dependency: that of its proxy. */
  dependencies?: Record<string, string>;
  /** The rows that it changed were recorded. */
  database?: "postgres";
  /** When the recording began, in UTC, such as "2026-01-02". */
  day?: string;
  /** The NATS subjects that were heard. */
  subjects?: string[];
  /** The routes that were not recorded. */
  excluded?: string[];
  /** Marks the output of `replay --shrunk`, which the next one may replace. */
  shrunkFrom?: string;
  /** The proxy writes "cut off" first, and the other word, which is as long, over it once all is written. */
  ended?: "cut off" | "cleanly";
  /** It stands beside `ended`. See last-line.ts. */
  lastLine?: string;
}

/** What the variable of a dependency may be called. */
export const VARIABLE = /^(?!PORT$)[A-Za-z_]\w*$/;

/** What a method or the name of a header may be (RFC 9110, 5.6.2). */
export const HTTP_TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

/** Names are in lower case, and a repeated header is an array. A character of a value stands for one byte. */
export type Headers = Record<string, string | string[]>;

/** Decompressed, unless `encoded` says that the Content-Encoding could not be undone. */
export type Body =
  | { json: Json }
  | { text: string }
  | { base64: string; encoded?: true }
  /** It was not captured, for this reason. */
  | { unknown: string }
  /** It had at least this many bytes. */
  | { tooLarge: number };

export interface Message {
  headers: Headers;
  /** Absent if it was empty. */
  body?: Body;
}

export interface RecordedRequest extends Message {
  method: string;
  /** The path and the query, as they were sent. */
  url: string;
}

export interface RecordedResponse extends Message {
  status: number;
  /** An event stream that the system had not ended. */
  open?: true;
  /** With `open`: the source does not say who ended it. */
  endUnknown?: true;
  /** Of an event stream: how long it went on after its last event, rounded down. */
  quietMs?: number;
}

/** When an exchange took place. For an event it reaches from the start of its cause to the event. */
export interface Timing {
  start: string;
  tookMs: number;
  /** How long before `start` the recording's first request began. */
  sinceFirstMs: number;
}

/** What version 2 adds to an exchange or an event. */
export interface Annotations {
  time?: Timing;
  /** By variable, for the credentials that are first given here and have to stay the same. */
  fingerprints?: Record<string, string>;
}

export interface Exchange extends Annotations {
  request: RecordedRequest;
  response: RecordedResponse;
  /** Of an event stream: this many of the exchanges above ended after its headers came. */
  during?: number;
}

/** What the system asked of a dependency. Without `dependency`, it is a webhook. */
export interface RecordedCall extends RecordedRequest {
  dependency?: string;
  /** What it was answered with. */
  status: number;
  answer?: Message;
  /** The system hung up before there was an answer. */
  abandoned?: true;
  /** The Content-Length of the answer to a HEAD. */
  length?: number;
}

/** The rows that one request changed are its body. */
export interface ChangedRows extends Message {
  database: "postgres";
  /** Some were seen only so long after the answer. */
  lateMs?: number;
}

export type RecordedEvent = RecordedCall | ChangedRows | (Message & { subject: string });

export interface EventLine extends Annotations {
  event: RecordedEvent;
  /** It was caused by the exchange that stands this many before the last one above. The default is 0. */
  back?: number;
  /** No exchange of the recording is known to have caused it. */
  stray?: true;
}

/** The most that `back` can be. A reader holds that many exchanges while it looks for their events. */
export const MAX_BACK = 32;
