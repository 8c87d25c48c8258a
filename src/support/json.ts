// Parses a user's JSON file strictly, and knows the line and column of each value in it.

import { findNodeAtLocation, type ParseError, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import type { TextFile } from "./encoding.js";
import { type LackmusError, messageOf, mistake, type Place } from "./errors.js";
import { readTextFile } from "./files.js";
import { quote } from "./text.js";

const MAX_DEPTH = 64;
/** A longer text has its depth checked before it is parsed. */
const MAX_PLAIN_LENGTH = 1024 * 1024;
/** Ends every key, and may stand inside a string too. */
const KEY_END = /"\s*:/g;

export type JsonPath = readonly (string | number)[];

export interface JsonFile extends TextFile {
  file: string;
  value: unknown;
}

export function readJsonFile(path: string, file: string): JsonFile {
  return parseJson(readTextFile(path, file), file);
}

export function parseJson(content: TextFile, file: string): JsonFile {
  const value = parseIfPlain(content.text);
  if (value !== undefined)
    return { text: content.text, encoding: content.encoding, bom: content.bom, file, value };
  checkStructure(content.text, file);
  try {
    return { ...content, file, value: JSON.parse(content.text) };
  } catch (error) {
    throw syntaxError(content.text, file, error);
  }
}

/** The quick way: a value with as many keys as its text could hold has lost none to a repeat. */
function parseIfPlain(text: string): unknown {
  if (text.length > MAX_PLAIN_LENGTH) return undefined;
  try {
    const value: unknown = JSON.parse(text);
    return countKeys(value, 1) === (text.match(KEY_END)?.length ?? 0) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Infinite where the value nests too deeply. */
function countKeys(value: unknown, depth: number): number {
  if (typeof value !== "object" || value === null) return 0;
  if (depth > MAX_DEPTH) return Infinity;
  const items = Array.isArray(value) ? value : Object.values(value);
  let keys = items === value ? 0 : items.length;
  for (const item of items) if (typeof item === "object") keys += countKeys(item, depth + 1);
  return keys;
}

/** Where the value at `path` stands, or its nearest parent if it is absent. */
export function locate({ text, file }: JsonFile, path: JsonPath): Place {
  const tree = parseTree(text);
  for (let length = path.length; tree && length >= 0; length--) {
    const node = findNodeAtLocation(tree, path.slice(0, length));
    if (node) return placeAt(text, file, node.parent?.type === "property" ? node.parent.offset : node.offset);
  }
  return { file };
}

export function placeAt(text: string, file: string, offset: number): Place {
  const lines = text.slice(0, offset).split(/\r\n?|\n/);
  return { file, line: lines.length, column: (lines.at(-1) ?? "").length + 1 };
}

/** `JSON.parse` keeps the last of two equal keys, which would drop criteria or checks without a word. */
function checkStructure(text: string, file: string): void {
  const open: Set<string>[] = [];
  let wellFormed = true;
  const enter = (offset: number): void => {
    if (open.push(new Set()) <= MAX_DEPTH) return;
    throw mistake(
      `The JSON nests deeper than ${MAX_DEPTH} levels.`,
      "Flatten it.",
      placeAt(text, file, offset),
    );
  };
  const leave = (): void => void open.pop();
  visit(text, {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onError: () => {
      wellFormed = false;
    },
    onObjectProperty: (key, offset) => {
      if (wellFormed && open.at(-1)?.has(key)) {
        const fix = "Merge the two, or remove one.";
        throw mistake(`The field ${quote(key)} is given twice.`, fix, placeAt(text, file, offset));
      }
      open.at(-1)?.add(key);
    },
  });
}

const SYNTAX_ADVICE: Record<string, [cause: string, fix: string]> = {
  PropertyNameExpected: ["a field name is expected", "Put the name in double quotes."],
  ValueExpected: ["a value is expected", "Add the value."],
  ColonExpected: ["a colon is expected", 'Add ":" after the field name.'],
  CommaExpected: ["a comma is expected", 'Add "," before this value.'],
  CloseBraceExpected: ["an object is not closed", 'Add the missing "}".'],
  CloseBracketExpected: ["an array is not closed", 'Add the missing "]".'],
  EndOfFileExpected: ["more follows the first value", "Keep one JSON object in a file."],
  InvalidCommentToken: ["JSON has no comments", "Remove the comment."],
  UnexpectedEndOfString: ["a string is not closed", 'Close it with ", and write a line break as \\n.'],
  InvalidEscapeCharacter: ["a backslash starts no escape", "Write a backslash as \\\\."],
  InvalidCharacter: ["a string holds a control character", "Write a tab as \\t."],
  InvalidSymbol: ["this is not a JSON value", 'Put names and text in straight double quotes (").'],
};

function syntaxError(text: string, file: string, cause: unknown): LackmusError {
  if (text.trim() === "") return mistake("The file is empty.", "Write a JSON object into it.", { file });
  const errors: ParseError[] = [];
  parseTree(text, errors, { disallowComments: true });
  const [first] = errors;
  if (!first) return mistake(`Broken JSON: ${messageOf(cause)}`, "Correct the syntax.", { file });
  const before = text.slice(0, first.offset).trimEnd();
  if (before.endsWith(",") && /[\]}]/.test(text.charAt(first.offset))) {
    const place = placeAt(text, file, before.length - 1);
    return mistake("Broken JSON: a comma follows the last entry.", "Remove the trailing comma.", place);
  }
  const advice = SYNTAX_ADVICE[printParseErrorCode(first.error)];
  const [problem, fix] = advice ?? ["this cannot be read", "Correct the syntax here."];
  return mistake(`Broken JSON: ${problem}.`, fix, placeAt(text, file, first.offset));
}
