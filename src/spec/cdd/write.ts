// The text of a cdd file: a new one as cdd would write it, an old one with only the changed values replaced.

import { isDeepStrictEqual } from "node:util";
import { applyEdits, findNodeAtLocation, modify, type Node, parseTree } from "jsonc-parser";
import { z } from "zod";
import { mistake } from "../../support/errors.js";
import { type JsonFile, type JsonPath, locate } from "../../support/json.js";
import { parseWith } from "../../support/schema.js";
import { quote } from "../../support/text.js";
import { type GraphNode, nodeSchema } from "../nodes.js";
import { type CddEntry, firstLoss, type NodeFields, toEntry, toFlat } from "./entries.js";
import { readCddNode } from "./read.js";

const CDD_ID = /^[a-z0-9][a-z0-9_-]*$/i;
/** .NET escapes all but printable ASCII, and what has a meaning in HTML. The first two are JSON's own escapes. */
const ESCAPED = /\\u[0-9a-f]{4}|\\.|[^\t\n -~]|[&'+<>`]/g;

export function lineEndOf(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

export function newCddText(node: GraphNode, file: string, lineEnd: string): string {
  if (!CDD_ID.test(node.id)) refuse(`the id ${quote(node.id)}`, file);
  return serialised(entryOf(node, file), 2).replaceAll("\n", lineEnd);
}

export function updatedCddText(json: JsonFile, fields: NodeFields): string {
  const before = readCddNode(json);
  const after = parseWith(nodeSchema, { ...json, text: "", value: { ...before, ...fields } });
  const known = toEntry({ ...before });
  // A file may lack its note. One that is asked for is written, though it be the default.
  if (fields.convergence != null) known.Convergence = before.convergence;
  let { text } = json;
  for (const [path, value] of differences(known, entryOf(after, json.file))) {
    const replaced = valueAt(json.value, path);
    const unknown = typeof replaced === "object" && firstLoss(replaced, valueAt(known, path), path);
    if (unknown) {
      const message = `This change would drop the unknown field ${quote(z.core.toDotPath([...unknown]))}.`;
      throw mistake(message, "Remove that field, or edit the file by hand.", locate(json, unknown));
    }
    text = withValue(text, path, value);
  }
  return text;
}

function valueAt(value: unknown, path: JsonPath): unknown {
  return path.reduce((parent, key) => (parent as NodeFields | undefined)?.[key], value);
}

function entryOf(node: GraphNode, file: string): CddEntry {
  if (node.kind === "invariant" && !node.rule) refuse("an invariant without a rule", file);
  const entry = toEntry({ ...node });
  const loss = firstLoss({ ...node, version: undefined, $schema: undefined }, toFlat(entry));
  return loss ? refuse(quote(z.core.toDotPath([...loss])), file) : entry;
}

function refuse(what: string, file: string): never {
  const fix = "Do without it, or convert the store with `lackmus migrate --write`. Nothing was written.";
  throw mistake(`This store is in the format of cdd, which has no place for ${what}.`, fix, { file });
}

function* differences(before: unknown, after: unknown, path: JsonPath = []): Generator<[JsonPath, unknown]> {
  if (isDeepStrictEqual(before, after)) return;
  const keysOf = (value: unknown): string[] => (value && typeof value === "object" ? Object.keys(value) : []);
  const keys = keysOf(after);
  if (keys.length === 0 || !isDeepStrictEqual(keysOf(before), keys)) return yield [path, after];
  for (const key of keys) {
    const step = Array.isArray(after) ? Number(key) : key;
    yield* differences((before as NodeFields)[key], (after as NodeFields)[key], [...path, step]);
  }
}

function withValue(text: string, path: JsonPath, value: unknown): string {
  const unit = /^[ \t]+/m.exec(text)?.[0] ?? "";
  const node = findNodeAtLocation(parseTree(text) as Node, [...path]);
  if (!node) {
    const formattingOptions = unit ? { insertSpaces: unit[0] === " ", tabSize: unit.length } : undefined;
    return withValue(applyEdits(text, modify(text, [...path], null, { formattingOptions })), path, value);
  }
  const margin = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", node.offset) + 1))?.[0];
  const content = serialised(value, unit).replaceAll("\n", lineEndOf(text) + margin);
  return applyEdits(text, [{ offset: node.offset, length: node.length, content }]);
}

function serialised(value: unknown, indent: string | number): string {
  return JSON.stringify(value, null, indent).replace(ESCAPED, (found) => {
    if (found.length === 2 && found !== '\\"') return found;
    const code = found.length === 6 ? found.slice(2) : found.charCodeAt(found.length - 1).toString(16);
    return `\\u${code.toUpperCase().padStart(4, "0")}`;
  });
}
