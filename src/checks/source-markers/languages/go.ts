// Go: functions, and the subtests that they run.

import { readFileSync, statSync } from "node:fs";
import { dirname, join, posix, relative, sep } from "node:path";
import { foldersUpFrom } from "../../../support/files.js";
import { type Declaration, type Language, Outline } from "../outline.js";
import { matching, QUOTED, SLASH_COMMENT, type Tokens, titleAt } from "../tokens.js";

export const GO: Language = {
  files: /_test\.go$/,
  lexicon: [
    ["comment", SLASH_COMMENT],
    ["string", matching(/`[^`]*`?/)],
    ["string", QUOTED],
  ],
  testStart: /\bfunc (Test|Fuzz|Example)|\.Run\(/,
  declarationsIn,
  naming: {
    keysOfPath: ([inPackage, ...names]) => [`${inPackage} ${names.join("/").replace(/\s/g, "_")}`],
    keysOfCase: ({ name, suites }) => suites.map((suite) => `${suite} ${name}`).reverse(),
    hasNoInheritance: true,
  },
};

function declarationsIn(tokens: Tokens, file: string): Declaration[] {
  const { code, endOf } = tokens;
  const outline = new Outline();
  outline.prefix = [importPathOf(dirname(file))];
  for (const [index, { text, opensLine }] of code.entries()) {
    const [next, open] = [code[index + 1], index + 2];
    if (text === "func" && opensLine && next?.type === "word" && code[open]?.text === "(") {
      const last = endOf(endOf(open) + 1);
      outline.add(next.text, { isGroup: false, first: index, head: index + 1, last });
    } else if (text === "." && next?.text === "Run" && code[open]?.text === "(" && outline.around(index)) {
      const last = endOf(open);
      // Many things can be run, and only a test takes a function.
      const hasBody = code[last - 1]?.text === "}" || code[open + 2]?.text === ",";
      if (hasBody)
        outline.add(titleAt(tokens, open + 1), { isGroup: false, first: index - 1, head: open + 1, last });
    }
  }
  return outline.declarations;
}

function importPathOf(folder: string): string {
  for (const top of foldersUpFrom(folder)) {
    const manifest = join(top, "go.mod");
    if (!statSync(manifest, { throwIfNoEntry: false })?.isFile()) continue;
    const name = /^[ \t\ufeff]*module[ \t]+"?([^\s"]+)/m.exec(readFileSync(manifest, "utf8"))?.[1] ?? "";
    return posix.join(name, ...relative(top, folder).split(sep));
  }
  return folder;
}
