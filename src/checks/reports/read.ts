// Reads a test report in the format that its content shows.

import { createReadStream } from "node:fs";
import { TextDecoder } from "node:util";
import { encodingOf } from "../../support/files.js";
import { readJestJson } from "./jest-json.js";
import { readJunit } from "./junit.js";
import type { TestReport, Unreadable } from "./report.js";

export async function readReport(path: string): Promise<TestReport | Unreadable> {
  let first: string | undefined;
  for await (const text of textOf(path)) {
    first = text.charAt(0);
    break;
  }
  if (first === undefined) return "is empty";
  if (first === "<") return readJunit(textOf(path));
  return first === "{" ? readJestJson(textOf(path)) : "is neither JUnit XML nor Jest's JSON";
}

/** In pieces, since reports can be large, and from the first character that is not blank. */
async function* textOf(path: string): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  let hasBegun = false;
  for await (const chunk of createReadStream(path)) {
    decoder ??= new TextDecoder(encodingOf(chunk));
    const decoded = decoder.decode(chunk, { stream: true });
    const text: string = hasBegun ? decoded : decoded.trimStart();
    hasBegun ||= text !== "";
    if (hasBegun) yield text;
  }
}
