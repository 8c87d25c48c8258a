// One source file, read into its declarations and markers.

import { join } from "node:path";
import { markersIn } from "../../spec/markers.js";
import { isLackmusError, mistake } from "../../support/errors.js";
import { CSHARP, JAVA } from "./languages/classes.js";
import { FSHARP } from "./languages/fsharp.js";
import { GO } from "./languages/go.js";
import { JAVASCRIPT } from "./languages/javascript.js";
import { PYTHON } from "./languages/python.js";
import { markersAmong, type SourceMarker } from "./markers.js";
import type { Declaration, Language } from "./outline.js";
import { stringIn, type Tokens, tokensIn } from "./tokens.js";

const LANGUAGES = [JAVASCRIPT, FSHARP, CSHARP, JAVA, PYTHON, GO];
const MAX_CHARACTERS = 2_000_000;

export interface Source {
  /** Relative to the project. */
  file: string;
  language: Language;
  /** What a report may call each declaration. */
  keys: Map<Declaration, string[]>;
  markers: SourceMarker[];
}

export function languageOf(file: string): Language | undefined {
  return LANGUAGES.find(({ files }) => files.test(file));
}

export function readSource(root: string, file: string, text: string, language: Language): Source {
  const path = join(root, file);
  try {
    if (text.length > MAX_CHARACTERS)
      throw mistake("Its file has more than 2,000,000 characters.", "Split it.");
    const tokens = tokensIn(text, language.lexicon);
    const declarations = language.declarationsIn(tokens, path);
    const keysOf = (declaration: Declaration): string[] =>
      [declaration.path, ...displayPathsOf(declaration, tokens)].flatMap((names) =>
        language.naming.keysOfPath(names, path),
      );
    const keys = new Map(declarations.map((each) => [each, keysOf(each)]));
    return { file, language, keys, markers: markersAmong(tokens, declarations, language) };
  } catch (error) {
    if (!isLackmusError(error)) throw error;
    const on = error.problems.map(({ message, fix }) => `${message} ${fix}`).join(" ");
    const markers = text
      .split("\n")
      .flatMap((line, index) =>
        markersIn([line]).claims.map((id) => ({ id, line: index + 1, isTrait: false, on })),
      );
    return { file, language, keys: new Map(), markers };
  }
}

/** From `DisplayName = "…"` in xUnit and `@DisplayName("…")` in JUnit, which some reports give for the method. */
function displayPathsOf({ path, first, head }: Declaration, { code }: Tokens): string[][] {
  const attributes = code.slice(first, head);
  const index = attributes.findIndex(({ text }) => text === "DisplayName");
  const name = index < 0 ? undefined : stringIn(attributes[index + 2]);
  return name === undefined ? [] : [[...path.slice(0, -1), name]];
}
