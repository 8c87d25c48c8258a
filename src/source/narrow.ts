// Narrows a copy of a project to some of its tests, whatever command runs them. This only saves time, so it may guess:
// where a chosen test then no longer passes, the caller runs them all.

import { posix } from "node:path";
import picomatch from "picomatch";
import { escapeRegExp } from "../support/text.js";
import { Edits } from "./edits.js";
import { type Language, languageOf } from "./languages.js";
import type { TextRange } from "./tests/syntax.js";
import { type Declaration, type TestFile, testsIn, withParents } from "./tests.js";

export interface NarrowOptions {
  /** By file, a line inside each test or suite that is to run. */
  chosen: Map<string, number[] | "all">;
  testFiles: string[];
  /** They may import a test file, or name it in a script. */
  otherFiles: string[];
  commands: string[];
  textOf(path: string): string | undefined;
}

/** A file of the others may hold an extension method or a part of a class, which are used without its name. */
const DELETABLE: (Language | undefined)[] = ["javascript", "python", "java"];
const MAY_RUN_TESTS =
  /(^|\/)([^./]+|package\.json|\.mocharc\.\w+|[^/]*\.(sh|mk|toml|ini|cfg|xml|gradle|kts|config\.\w+))$/;
/** What the tests that are left out have used is now unused. */
const NO_CSHARP_WARNINGS = "#pragma warning disable\n#line 1\n";

/** By file, its new text, or nothing if it is to be deleted. Lines keep their numbers. */
export function narrowTo(options: NarrowOptions): Map<string, string | undefined> {
  const { chosen, testFiles, textOf } = options;
  const changes = new Map<string, string | undefined>();
  const { unused, named } = classifyTestFiles(options);
  for (const file of new Set([...testFiles, ...chosen.keys()])) {
    const lines = chosen.get(file) ?? [];
    if (unused.has(file)) changes.set(file, undefined);
    if (unused.has(file) || lines === "all") continue;
    const tests = testsIn(file, textOf(file) ?? "");
    if (!tests || tests.errors.length > 0) continue;
    const first = tests.declarations.find(({ kind }) => kind === "test");
    // Jest and Vitest fail a file without a test.
    const needsOne = first && lines.length === 0 && named.has(file) && languageOf(file) === "javascript";
    const text = withOnly(needsOne ? [first.line] : lines, tests, file);
    if (text !== tests.text) changes.set(file, text);
  }
  return changes;
}

/** Finds the test files that nothing needs, and those that a command or script names. */
function classifyTestFiles({
  chosen,
  testFiles,
  otherFiles,
  commands,
  textOf,
}: NarrowOptions): Record<"unused" | "named", Set<string>> {
  const scripts = [...commands, ...otherFiles.filter((file) => MAY_RUN_TESTS.test(file)).map(textOf)].join(
    "\n",
  );
  const others = testFiles.filter((file) => !chosen.has(file));
  const named = new Set(others.filter((file) => hasWord(scripts, nameOf(file))));
  // A pattern that matches no file may end the command.
  for (const glob of new Set(scripts.match(/(?<![\w./[\]-])[\w./[\]-]{1,99}\*[\w./*{},-]{0,99}/g))) {
    const matches = picomatch(`**/${glob.replace(/^\.\//, "")}`);
    const first = [...chosen.keys(), ...others].find((file) => matches(file));
    if (first && !chosen.has(first)) named.add(first);
  }
  const packages = new Set([...chosen.keys()].map((file) => posix.dirname(file)));
  const unused = new Set(
    others.filter((file) => {
      // The test files of a Go package are built together, and no other package can import them.
      if (file.endsWith("_test.go")) return !packages.has(posix.dirname(file)) && !named.has(file);
      if (!DELETABLE.includes(languageOf(file)) || named.has(file) || file.endsWith("__init__.py"))
        return false;
      return testsIn(file, textOf(file) ?? "")?.declarations.some(({ kind }) => kind === "test");
    }),
  );
  const kept = [...chosen.keys(), ...testFiles, ...otherFiles].filter((file) => !unused.has(file));
  for (let user = kept.pop(); user !== undefined; user = kept.pop()) {
    const language = languageOf(user);
    const candidates = DELETABLE.includes(language)
      ? [...unused].filter((file) => languageOf(file) === language)
      : [];
    const uses = candidates.length > 0 ? usesOf(user, textOf(user) ?? "") : undefined;
    for (const file of candidates) if (uses?.(file) && unused.delete(file)) kept.push(file);
  }
  return { unused, named };
}

/** Java and Python name a class or module, without an ending. */
function nameOf(file: string): string {
  const { name, base } = posix.parse(file);
  return ["java", "python"].includes(languageOf(file) ?? "") ? name : base;
}

function hasWord(text: string, word: string): boolean {
  return text.includes(word) && new RegExp(`(?<![\\w-])${escapeRegExp(word)}(?![\\w-])`).test(text);
}

function usesOf(user: string, text: string): (file: string) => boolean {
  if (languageOf(user) !== "javascript") {
    const words = new Set(text.match(/\w+/g));
    return (file) => words.has(nameOf(file));
  }
  const stemOf = (path: string): string => path.replace(/(\/index)?(\.[cm]?[jt]sx?)?$/, "");
  const paths = new Set(
    text.match(/(?<=["'`])\.\.?\/[^"'`\n]*/g)?.map((path) => stemOf(posix.join(user, "..", path))),
  );
  return (file) => paths.has(stemOf(file));
}

function withOnly(lines: number[], { text, declarations, lineAt }: TestFile, file: string): string {
  const language = languageOf(file);
  const holds = ({ start, end }: Declaration, line: number): boolean =>
    lineAt(start) <= line && line <= lineAt(end);
  const chosen = lines.flatMap((line) => declarations.findLast((each) => holds(each, line)) ?? []);
  // Other code may declare or inherit what stands at such a line.
  if (chosen.length < lines.length || chosen.some(({ kind }) => kind === "helper")) return text;
  const kept = new Set(chosen.flatMap(withParents));
  const isMethod = ({ start }: Declaration): boolean => /^func\s*\(/.test(text.slice(start, start + 9));
  const edits = new Edits();
  const blank = (range: TextRange | undefined, rest: string): void => {
    if (!range) return;
    const breaks = text.slice(range.start, range.end).replace(/[^\n]/g, "");
    edits.replace({ startIndex: range.start, endIndex: range.end }, rest.replace("…", breaks));
  };
  for (const declaration of declarations) {
    const { kind, parent, start, nameRange, body } = declaration;
    const isInKept =
      parent && withParents(parent).some((outer) => outer.kind !== "suite" || chosen.includes(outer));
    if (kept.has(declaration) || isInKept) continue;
    // Only JavaScript's suites run, and may not be empty. A class may be another's base.
    if (language === "javascript") {
      if ((parent && !kept.has(parent)) || text.startsWith("return", start)) continue;
      edits.insert(start, "false && ");
      // Compiling a long file may take most of a run. But a type check must find no unused import.
      if (/\.[cm]?jsx?$/.test(file) && kind !== "helper") blank(body, "{…}");
    } else if (kind !== "test") continue;
    else if (language === "python") {
      edits.insert(nameRange.start, "_");
      if (parent?.kind !== "test") blank(body, "pass…");
    } else if (language === "go") {
      // A function runs the methods of testify's suite.
      if (isMethod(declaration) || !chosen.flatMap(withParents).some(isMethod))
        edits.insert(nameRange.start, "_");
    } else if (language === "java" || language === "csharp") blank(declaration, "…");
  }
  const narrowed = edits.applyTo(text);
  return language === "csharp" && narrowed !== text
    ? NO_CSHARP_WARNINGS + narrowed.replace(/^\uFEFF/, "")
    : narrowed;
}
