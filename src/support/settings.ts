// Reads the JSON files that people keep by hand, which may hold comments and trailing commas.

import { createScanner } from "jsonc-parser";
import type { TextFile } from "./encoding.js";
import { mistake } from "./errors.js";
import { readTextFile } from "./files.js";
import { type JsonFile, parseJson, placeAt } from "./json.js";

export function readSettings(path: string, file: string): JsonFile {
  return parseSettings(readTextFile(path, file), file);
}

/** The result's `text` is plain JSON with every value in its place. It is not for writing back. */
export function parseSettings(content: TextFile, file: string): JsonFile {
  return parseJson({ ...content, text: plainJson(content.text, file) }, file);
}

/** Spaces take the place of comments and trailing commas, so that lines and columns stay. */
function plainJson(text: string, file: string): string {
  const scanner = createScanner(text);
  const parts: string[] = [];
  let previous = "";
  let commaAfterValue: number | undefined;
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const offset = scanner.getTokenOffset();
    const token = text.slice(offset, scanner.getPosition());
    if (token.startsWith("/*") && !token.slice(2).endsWith("*/"))
      throw mistake("A comment is not closed.", 'End it with "*/".', placeAt(text, file, offset));
    const isComment = /^\/[/*]/.test(token);
    parts.push(isComment ? token.replace(/[^\r\n]/g, " ") : token);
    if (isComment || token.trim() === "") continue;
    if (commaAfterValue !== undefined && (token === "}" || token === "]")) parts[commaAfterValue] = " ";
    commaAfterValue = token === "," && !/^[,:[{]?$/.test(previous) ? parts.length - 1 : undefined;
    previous = token;
  }
  return parts.join("");
}
