// What the twin's process and the module's say to each other: one JSON message a line.
//
// A value is written with the tags of core/values/encode.ts, and with these:
//   $handle, $promise   an object that the module's process holds: its id, and perhaps a snapshot of it
//   $remote             in an argument, such an object's RemotePath
//   $fields             a value and its further fields: those of an instance, under a symbol, or beside an array's items
//   $error, $thrown     an error's class and fields; what a getter threw
//   $bytes, $symbol     a class and base64; the key of a registered symbol
//   $opaque             the name of what cannot be copied
//   $same               in an argument, the number of an object that came before

export const CHANNEL_FD = 3;
/** The id of the module itself, among the objects that the child holds. */
export const MODULE = 0;

/** A property, or a property of one, of an object that the child holds. */
export interface RemotePath {
  object: number;
  path: string[];
}

export type Request =
  | { action: "load" | "ping" | "release" }
  | ({ action: "read" } & RemotePath)
  | ({ action: "call" | "construct"; args: unknown } & RemotePath);

export type Reply = [id: number, ending: "returned" | "threw" | "unsendable", value: unknown];

export const ERROR_CLASSES = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

/** Beside the views of bytes, these have content and no parts. */
export const ATOM_CLASSES = [Date, RegExp, URL, URLSearchParams, ArrayBuffer];
