// Tests that stand inside a source file: Rust's test modules, Vitest's in-source tests, doctests and the like.

import { Edits } from "../../source/edits.js";
import { languageOf } from "../../source/languages.js";
import { hasExports, modulesIn } from "../../source/modules.js";
import { ancestorsOf, field, isType } from "../../source/nodes.js";
import { type Node, readTree } from "../../source/parse.js";
import { attributesOf, withAttributes } from "../../source/tests/rust.js";
import { type Declaration, testsIn } from "../../source/tests.js";
import { nameOf } from "../../support/paths.js";
import type { TreeSources } from "./sources.js";

const PROMPT = ">>> ";

interface TestSection {
  startIndex: number;
  endIndex: number;
  /** Of a docstring, which has to stay in its place. */
  owner?: string;
}

/** What the base's reports say of a file. */
interface Reported {
  isReported: boolean;
  hasDoctests: boolean;
}

/** A file of tests alone does not count. */
export function hasInlineTests(
  path: string,
  text: string,
  { isReported, hasDoctests }: Reported,
  version: TreeSources,
): boolean {
  const language = languageOf(path);
  if (language === "javascript") return asksForVitest(path, text) || (isReported && hasExports(path, text));
  if (language === "python")
    return (
      ((isReported || hasDoctests) && text.includes(PROMPT)) ||
      (isReported && !importsOwn(path, text, version))
    );
  return language === "rust" && sectionsIn(path, text).length > 0;
}

/** The new code, with the tests of the old text. */
export function withOldTests(path: string, old: string, now: string): string {
  const textOf = ({ startIndex, endIndex }: TestSection): string => old.slice(startIndex, endIndex);
  const [before, after] = [sectionsIn(path, old), sectionsIn(path, now)];
  const isAsBefore = (section: TestSection, index: number): boolean =>
    textOf(section) === now.slice(after[index]?.startIndex ?? 0, after[index]?.endIndex ?? 0);
  if (before.length === after.length && before.every(isAsBefore)) return now;
  const edits = new Edits();
  for (const section of after) {
    const { owner } = section;
    const docstring = before.find((each) => each.owner === owner);
    edits.replace(section, owner === undefined ? "" : docstring ? textOf(docstring) : '""');
  }
  const appended = before.filter(({ owner }) => owner === undefined).map((each) => `\n${textOf(each)}\n`);
  return edits.applyTo(now) + appended.join("");
}

function sectionsIn(path: string, text: string): TestSection[] {
  const tests = testsIn(path, text)?.declarations.filter(({ kind }) => kind === "test") ?? [];
  const sections = readTree(path, text, (root): TestSection[] => {
    if (languageOf(path) === "rust") return rustTestsUnder(root, tests);
    const statements = root.children.filter(({ startIndex, endIndex }) =>
      tests.some(({ start }) => startIndex <= start && start < endIndex),
    );
    const docstrings = (path.endsWith(".py") ? root.children : [])
      .filter((node) => !statements.some(({ id }) => id === node.id))
      .flatMap((node) => node.descendantsOfType("string"))
      .filter((node) => node.parent?.type === "expression_statement" && node.text.includes(PROMPT));
    return [...statements, ...docstrings].map((node) => ({
      startIndex: node.startIndex,
      endIndex: node.endIndex,
      ...(node.type === "string" && {
        owner: [...ancestorsOf(node)].flatMap((outer) => field(outer, "name")?.text ?? []).join("."),
      }),
    }));
  });
  return sections ?? [];
}

/** The modules that are built for tests alone, and the tests that stand outside of one. */
function rustTestsUnder(root: Node, tests: Declaration[]): TestSection[] {
  const isForTests = (item: Node): boolean =>
    isType(item, "mod_item")
      ? !!field(item, "body") && attributesOf(item).some(({ text }) => /^#\[cfg\((all\()?test\b/.test(text))
      : tests.some(({ nameRange }) => nameRange.start === field(item, "name")?.startIndex);
  return root.children
    .filter(isForTests)
    .map((item) => ({ startIndex: withAttributes(item).start, endIndex: item.endIndex }));
}

function asksForVitest(path: string, text: string): boolean {
  const asks = (root: Node): boolean =>
    root
      .descendantsOfType("meta_property")
      .some(({ parent }) => field(parent, "property")?.text === "vitest");
  return text.includes("vitest") && readTree(path, text, asks) === true;
}

/** A Python file with tests that imports nothing of the project tests itself. */
function importsOwn(file: string, text: string, { tree }: TreeSources): boolean {
  const names = [...tree.entries.keys()]
    .filter((path) => path.endsWith(".py"))
    .flatMap((path) => path.split("/"));
  const own = new Set(names.map((name) => nameOf(name).replace(/\.py$/, "")));
  return modulesIn(file, text).some(
    ({ module }) => module.startsWith(".") || own.has(module.split(".")[0] ?? ""),
  );
}
