// What the twin's process and the module's say to each other: one JSON message a line.

import { BYTE_VIEWS } from "../../support/byte-views.js";

export const CHANNEL_FD = 3;
/** The id of the module itself, among the objects that the child holds. */
export const MODULE = 0;

/** A value: itself where JSON can carry it, else a tag and its parts. */
export type Wire = null | boolean | number | string | [tag: string, ...parts: unknown[]];

/** A property, or a property of one, of an object that the child holds. */
export interface RemotePath {
  object: number;
  path: string[];
}

export type Request =
  | { action: "load" | "ping" | "release" }
  | ({ action: "read" } & RemotePath)
  | ({ action: "call" | "construct"; args: Wire } & RemotePath);

export type Reply = [id: number, ending: "returned" | "threw" | "unsendable", value: Wire];

export const ERROR_CLASSES = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

export const VIEW_CLASSES = [...BYTE_VIEWS, DataView];
