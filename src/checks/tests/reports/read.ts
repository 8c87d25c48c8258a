// Reads a test report in the format that its content shows. Each parser is loaded only when it is needed.

import { createReadStream, statSync } from "node:fs";
import { stripVTControlCharacters, type TextDecoder } from "node:util";
import { lenientDecoderFor } from "../../../support/encoding.js";
import { codeOf, messageOf } from "../../../support/errors.js";
import { NO_TEST_REPORT, type TestReport, type Unreadable, UnreadableReport } from "./report.js";
import { unsupportedFormat } from "./unsupported-formats.js";

const MAX_BYTES = 2 ** 30;
/** A package manager's banner may stand before it. */
const TAP_LINE = /^(TAP version \d|\d+\.\.\d|(not )?ok\b|Bail out!|# Subtest\b)/m;
/** Cargo's first words, which are not those of a test that prints in another format. */
const CARGO_LINE =
  /^(?!TAP |\d+\.\.|(not )?ok\b)[\s\S]*?(^|\n) *((Compiling|Downloaded) \S+ v\d|Finished \S+ (profile )?\[|running \d+ tests?\r?\n)/;
/** It may begin with many warnings, or end before it compiles. */
const CARGO_MESSAGE = /^((error|warning)(\[\w+\])?: |(Updating|Blocking|Locking|Downloading) )/;
const JSON_LIST = /^\[\s*[[\]{"]/;

export async function readReport(path: string): Promise<TestReport | Unreadable> {
  try {
    if (statSync(path).size > MAX_BYTES) return "is too large (the limit is 1 GiB)";
    const words = (): AsyncGenerator<string> => fromFirstWord(decodedPieces(path));
    for await (const start of words()) {
      if (start.startsWith("<")) return await (await import("./xml.js")).readXml(words());
      if (start.startsWith("{")) return await (await import("./json.js")).readJson(words(), start);
      const plain = stripVTControlCharacters(start);
      if (CARGO_LINE.test(plain) || (CARGO_MESSAGE.test(plain) && !TAP_LINE.test(plain)))
        return await (await import("./cargo.js")).readCargoTest(decodedPieces(path));
      const unsupported = /^TAP version \d/m.test(start) ? undefined : unsupportedFormat(start);
      if (unsupported) return unsupported;
      if (TAP_LINE.test(start)) return await (await import("./tap.js")).readTap(decodedPieces(path));
      if (JSON_LIST.test(start)) return `${NO_TEST_REPORT} (it is a JSON list)`;
      return "is neither JUnit XML, TRX, TAP, CTRF nor Jest's JSON";
    }
    return "is empty";
  } catch (error) {
    if (error instanceof UnreadableReport) return error.message;
    if (codeOf(error) === undefined) throw error;
    return `cannot be read (${messageOf(error)})`;
  }
}

/** Piece by piece, since a report can be large. */
async function* decodedPieces(path: string): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  for await (const chunk of createReadStream(path)) {
    decoder ??= lenientDecoderFor(chunk);
    yield decoder.decode(chunk, { stream: true });
  }
  if (decoder) yield decoder.decode();
}

async function* fromFirstWord(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  let hasBegun = false;
  for await (const piece of pieces) {
    const text: string = hasBegun ? piece : piece.trimStart();
    hasBegun ||= text !== "";
    if (hasBegun) yield text;
  }
}
