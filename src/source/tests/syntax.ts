// What a language must say for its tests to be read.

import type { Node } from "../parse.js";
import type { TextRange, TokenList } from "./tokens.js";

export type { TextRange };

export interface ParsedSource {
  file: string;
  text: string;
  tokenList: TokenList;
}

/** A test, a suite or a class, as its syntax gives it. */
export interface TestNode {
  /** With its decorators or attributes. */
  node: Node;
  /** In place of that of `node`. */
  range?: TextRange;
  name: string;
  nameNode: Node;
  /** A helper is a function or method that no usual runner would take for a test. */
  kind: "test" | "suite" | "helper";
  /** Its namespace or package, if it stands at the top. */
  prefix?: string[];
  body?: Node;
  /** From `DisplayName = "…"` in xUnit and `@DisplayName("…")` in JUnit. */
  displayName?: string;
  isSkipped?: boolean;
  /** Code that is not in its body may run for it: a fixture, or a decorator. */
  hasFixtures?: boolean;
}

/** `Trait("spot", "…")` in .NET. */
export interface TraitMarker {
  value: string;
  line: number;
  start: number;
}

export interface TestSyntax {
  /** In the order of the text. */
  declarationsIn(root: Node, parsed: ParsedSource): TestNode[];
  traitsIn?(root: Node): TraitMarker[];
  /** The statements of a body, without a docstring. */
  statementsOf(body: Node): Node[];
  /** The types of node that may be an assertion. */
  assertionTypes: string[];
  /** The names of the runner and its assertions: those that stand alone, and those that follow a dot. */
  runnerNames: { roots: RegExp; members: RegExp };
  /** The names that the file binds to something else than the runner. */
  ownNamesIn(root: Node): string[];
  /** Words that reach no code: the variables that a body declares, and the keys of its objects. */
  localsIn(body: Node): Node[];
}
