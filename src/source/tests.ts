// The tests, suites and comments that a source file declares, from its syntax tree.

import { firstIndex, groupBy } from "../support/lists.js";
import { cachedByContent } from "./cache.js";
import { type Language, languageOf } from "./languages.js";
import { type Node, readTree } from "./parse.js";
import { type Assertion, type Helpers, helpersUnder } from "./tests/assertions.js";
import { BodyReader, type TestBody } from "./tests/bodies.js";
import { CLASSES } from "./tests/classes.js";
import { FSHARP } from "./tests/fsharp.js";
import { GO } from "./tests/go.js";
import { JAVASCRIPT } from "./tests/javascript.js";
import { PYTHON } from "./tests/python.js";
import { RUST } from "./tests/rust.js";
import type { TestNode, TestSyntax, TextRange, TraitMarker } from "./tests/syntax.js";
import { startsWithin, TokenList } from "./tests/tokens.js";

/** Its range is the whole declaration, with decorators and attributes. */
export interface Declaration extends TextRange, TestBody, Pick<TestNode, "kind" | "displayName"> {
  /** The names that lead to it, its own last, after any namespace or Java package. `ANY` stands for a computed part. */
  path: string[];
  parent?: Declaration;
  nameRange: TextRange;
  /** Of its name, from 1. */
  line: number;
}

export interface SourceComment extends TextRange {
  /** The code before and after it. */
  previous?: TextRange;
  next?: TextRange;
}

/** All ranges are indices into `text`. */
export interface TestFile {
  text: string;
  /** In the order of the text, so each after its parent. */
  declarations: Declaration[];
  assertions: Assertion[];
  comments: SourceComment[];
  traits: TraitMarker[];
  /** What the grammar could not read. */
  errors: TextRange[];
  /** From 1. */
  lineAt(index: number): number;
}

const SYNTAXES: Record<Language, TestSyntax> = {
  javascript: JAVASCRIPT,
  python: PYTHON,
  go: GO,
  java: CLASSES,
  csharp: CLASSES,
  fsharp: FSHARP,
  rust: RUST,
};
const WHOLE = /(statement|declaration|definition|clause|comment|_item)$/;
const MAX_DEPTH = 64;

/** Nothing for a language that Lackmus cannot read. */
export const testsIn = cachedByContent((file, text): TestFile | undefined => {
  const language = languageOf(file);
  return language && readTree(file, text, (root) => read(root, file, text, SYNTAXES[language]));
});

export const helpersIn = cachedByContent((file, text): Helpers => {
  const language = languageOf(file);
  const helpers = language && readTree(file, text, (root) => helpersUnder(root, SYNTAXES[language]));
  return helpers ?? { functions: [], calls: [] };
});

export function commentsAbove({ start }: Declaration, { comments, text }: TestFile): string {
  return comments
    .filter(({ next }) => next?.start === start)
    .map((comment) => text.slice(comment.start, comment.end))
    .join("\n");
}

function read(root: Node, file: string, text: string, syntax: TestSyntax): TestFile {
  const tokenList = new TokenList(root);
  const bodies = new BodyReader(root, text, tokenList, syntax);
  const declarations: Declaration[] = [];
  for (const found of syntax.declarationsIn(root, { file, text, tokenList })) {
    const { node, name, nameNode, kind, displayName, prefix = [] } = found;
    const range = found.range ?? tokenList.rangeOf(node);
    let parent = declarations.at(-1);
    while (parent && parent.end <= range.start) parent = parent.parent;
    if (parent && parent.path.length >= MAX_DEPTH) continue;
    declarations.push({
      ...range,
      ...bodies.read(found, range, parent?.isSkipped ?? false),
      path: [...(parent?.path ?? prefix), name],
      nameRange: tokenList.rangeOf(nameNode),
      line: nameNode.startPosition.row + 1,
      kind,
      displayName,
      parent,
    });
  }
  markHoldersOfSkeletons(declarations);
  const comments = tokenList.comments.map(({ start, end }) => {
    const index = tokenList.indexAt(start);
    return { start, end, previous: tokenList.code[index - 1], next: tokenList.code[index] };
  });
  const traits = syntax.traitsIn?.(root) ?? [];
  const { assertions } = bodies;
  return {
    text,
    declarations,
    assertions,
    comments,
    traits,
    errors: errorsIn(root),
    lineAt: lineFinder(text),
  };
}

/** A test that asserts nothing itself fails with a skeleton among its subtests, whatever the code does. */
function markHoldersOfSkeletons(declarations: Declaration[]): void {
  for (const [parent, inner] of [...groupBy(declarations, ({ parent }) => parent)].reverse()) {
    if (parent?.kind !== "test" || !inner.some(({ isSkeleton, isSkipped }) => isSkeleton && !isSkipped))
      continue;
    parent.isSkeleton ||= parent.assertions.every((each) =>
      inner.some((subtest) => startsWithin(subtest, each)),
    );
  }
}

function errorsIn(root: Node): TextRange[] {
  const errors: TextRange[] = [];
  const open = root.hasError ? [root] : [];
  for (let node = open.pop(); node; node = open.pop()) {
    // An error may hold whole statements beside the words that fit nowhere.
    const isLoose = (child: Node): boolean => node.isError && !WHOLE.test(child.type);
    const inner = node.hasError ? node.children.filter((child) => child.hasError || isLoose(child)) : [];
    // What is missing at the end of a node may not show among its children.
    const start = node.isError || !node.hasError ? node.startIndex : node.endIndex;
    if (inner.length === 0) errors.push({ start, end: node.endIndex });
    for (const child of inner.reverse()) open.push(child);
  }
  return errors;
}

function lineFinder(text: string): (index: number) => number {
  let ends: number[] | undefined;
  return (index) => {
    ends ??= [...text.matchAll(/\n/g)].map((found) => found.index);
    return firstIndex(ends, (end) => end >= index) + 1;
  };
}

export function withParents(declaration: Declaration): Declaration[] {
  return [declaration, ...(declaration.parent ? withParents(declaration.parent) : [])];
}
