// Python: functions, and methods in classes.

import { basename, dirname, sep } from "node:path";
import { type Declaration, endOfIndented, type Language, Outline } from "../outline.js";
import { matching, QUOTED, type Tokens } from "../tokens.js";
import { memberKeysOf } from "./members.js";

export const PYTHON: Language = {
  files: /\.py$/i,
  lexicon: [
    ["comment", matching(/#.*/)],
    ["string", matching(/("""|''')(?:\\[\s\S]|[^\\])*?(?:\1|\\?$)/)],
    ["string", QUOTED],
  ],
  testStart: /\bdef test|\bclass Test|@pytest\./,
  endsByIndentation: true,
  declarationsIn,
  naming: { keysOfPath, pathOfFile, keysOfCase: memberKeysOf },
};

function declarationsIn(tokens: Tokens, file: string): Declaration[] {
  const { code } = tokens;
  const outline = new Outline();
  outline.prefix = pathOfFile(file);
  for (let first = 0; first < code.length; first++) {
    const { opensLine, column = 0 } = code[first] ?? {};
    if (!opensLine) continue;
    let keyword = first;
    while (code[keyword]?.text === "@") keyword = endOfIndented(tokens, keyword, column) + 1;
    if (code[keyword]?.text === "async") keyword++;
    const isGroup = code[keyword]?.text === "class";
    if (isGroup || code[keyword]?.text === "def") {
      const head = keyword + 1;
      const last = endOfIndented(tokens, head, column);
      outline.add(code[head]?.text ?? "", { isGroup, first, head, last });
      first = isGroup ? head : last;
    } else first = keyword;
  }
  return outline.declarations;
}

function pathOfFile(file: string): string[] {
  return [basename(file).slice(0, -".py".length)];
}

/** A report counts a module's folders from the runner's own root, which may be any folder above the file. */
function keysOfPath(path: string[], file: string): string[] {
  const folders = dirname(file).split(sep);
  return folders.map((_, index) => [...folders.slice(index + 1), ...path].join("."));
}
