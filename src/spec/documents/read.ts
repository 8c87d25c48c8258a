// Reads one Markdown, MDX or Gherkin file.

import { resolve } from "node:path";
import { mistake } from "../../support/errors.js";
import { readTextFile } from "../../support/files.js";
import { readGherkin } from "./gherkin.js";
import { readMarkdown } from "./markdown.js";
import type { ParsedDocument } from "./parsed.js";

export const DOCUMENT_FILES = "**/*.{md,markdown,mdx,feature}";

const MAX_DOCUMENT_CHARS = 4_000_000;

export function isDocument(file: string): boolean {
  return /\.(?:md|markdown|mdx|feature)$/i.test(file);
}

export function isGherkin(file: string): boolean {
  return /\.feature$/i.test(file);
}

export function readDocument(root: string, file: string): ParsedDocument {
  const { text } = readTextFile(resolve(root, file), file);
  if (text.length > MAX_DOCUMENT_CHARS)
    throw mistake("The document is longer than the limit of 4 million characters.", "Split it.", { file });
  const read = isGherkin(file) ? readGherkin : readMarkdown;
  return read(text.replace(/\r\n?/g, "\n"), file);
}
