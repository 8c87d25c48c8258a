// Turns the bytes of a user's file into text.

import { TextDecoder } from "node:util";
import { mistake } from "./errors.js";

const XML_DECLARATION = /^\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.:-]+)/;
const STRICT = { fatal: true, ignoreBOM: true };
const UTF_8 = new TextDecoder("utf-8", STRICT);

type Encoding = "utf-8" | "utf-16le" | "utf-16be";

/** `encoding` and `bom` say how to write it back. The default is UTF-8 without a BOM. */
export interface TextFile {
  text: string;
  encoding?: Encoding;
  bom?: boolean;
}

/** UTF-16 shows in its BOM, or in the zero byte of a first character that is ASCII. */
export function encodingOf([first, second]: Uint8Array): Encoding {
  if (first === 0 || (first === 0xfe && second === 0xff)) return "utf-16be";
  if (second === 0 || (first === 0xff && second === 0xfe)) return "utf-16le";
  return "utf-8";
}

/** A byte that is not valid is an error, and so is UTF-16 without a BOM. `file` is the name that messages use. */
export function decodeText(bytes: Uint8Array, file: string): TextFile {
  const encoding = encodingOf(bytes);
  const fix = "Save it as UTF-8.";
  if (encoding !== "utf-8" && bytes.subarray(0, 2).includes(0))
    throw mistake("The file seems to be UTF-32, or UTF-16 without a BOM.", fix, { file });
  try {
    const text = (encoding === "utf-8" ? UTF_8 : new TextDecoder(encoding, STRICT)).decode(bytes);
    const bom = text.startsWith("\ufeff");
    return { text: bom ? text.slice(1) : text, encoding, bom };
  } catch {
    const lines = new TextDecoder(encoding).decode(bytes).split("\n");
    const line = lines.findIndex((text) => text.includes("\ufffd")) + 1;
    throw mistake(`The file is not valid ${encoding.toUpperCase()}.`, fix, { file, line });
  }
}

export function encodeText({ text, encoding = "utf-8", bom }: TextFile): Buffer {
  const bytes = Buffer.from(bom ? `\ufeff${text}` : text, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}

/** For reports and source code, where a bad byte spoils only the name that it stands in. */
export function lenientDecoderFor(start: Buffer): TextDecoder {
  const declared = XML_DECLARATION.exec(start.toString("latin1", 0, 200))?.[1];
  try {
    // .NET declares UTF-16 in a string, which is then saved as UTF-8.
    return new TextDecoder(declared && !/^(utf|ucs|unicode)/i.test(declared) ? declared : encodingOf(start));
  } catch {
    return new TextDecoder();
  }
}
