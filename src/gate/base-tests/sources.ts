// Finds where the tests of a run are written, in one version of the project.

import { declarationsOf } from "../../checks/tests/source-markers/declarations.js";
import type { Guard } from "../../guard/guard.js";
import { belongsToTests } from "../../guard/protected/naming.js";
import type { Tree } from "../../guard/trees/tree.js";
import type { Helpers } from "../../source/tests/assertions.js";
import type { TextRange } from "../../source/tests/syntax.js";
import { type Declaration, helpersIn, type TestFile, testsIn } from "../../source/tests.js";
import { groupBy, unique } from "../../support/lists.js";
import { isWithin, seenFrom, under } from "../../support/paths.js";
import type { TestResult } from "./results.js";

/** In a language or a form that the parser does not know: a string, or the name of a function. */
const TITLE = /(["'])(.{3,}?)\1|\b(?:fn|def|fun|func|function|sub)\s+(\w+)/g;

export interface FileRange extends TextRange {
  /** From the top of the repository. */
  path: string;
}

/** The text that one test, or all rows of a table, came from. */
export interface TestText extends FileRange {
  /** Where `text` starts, from 1. */
  line: number;
  title: string;
  text: string;
  /** `text` without the title. */
  rest: string;
  declaration?: Declaration;
}

export class TreeSources {
  readonly tree: Tree;
  readonly #prefix: string;
  readonly #root: string;
  readonly #texts = new Map<string, string>();
  readonly #files = new Map<string, TestFile | undefined>();
  readonly #helpers = new Map<string, Helpers>();
  readonly #found = new Map<TestResult, TestText[]>();
  /** So that the rows of a table share one object. */
  readonly #written = new Map<string, TestText>();

  constructor(tree: Tree, { base, project }: Pick<Guard, "base" | "project">) {
    [this.tree, this.#prefix, this.#root] = [tree, base.prefix, project.root];
  }

  /** Reads many files at once, which git does much faster than one by one. */
  load(paths: string[]): void {
    const isText = (path: string): boolean =>
      ["file", "executable"].includes(this.tree.entries.get(path)?.kind ?? "");
    const wanted = paths.filter((path) => !this.#texts.has(path) && isText(path));
    if (wanted.length === 0) return;
    for (const [path, content] of this.tree.read(wanted))
      this.#texts.set(path, content.includes(0) ? "" : String(content));
  }

  /** Empty for what is absent or binary. */
  textOf(path: string): string {
    this.load([path]);
    return this.#texts.get(path) ?? "";
  }

  declarationsIn(path: string): Declaration[] {
    return this.testsIn(path)?.declarations ?? [];
  }

  testsIn(path: string): TestFile | undefined {
    if (!this.#files.has(path)) this.#files.set(path, testsIn(path, this.textOf(path)));
    return this.#files.get(path);
  }

  helpersIn(path: string): Helpers {
    if (!this.#helpers.has(path)) this.#helpers.set(path, helpersIn(path, this.textOf(path)));
    return this.#helpers.get(path) as Helpers;
  }

  /** Its text without its comments. */
  codeAt({ path, start, end }: FileRange): string {
    const text = this.textOf(path);
    return (this.testsIn(path)?.comments ?? [])
      .filter((comment) => start <= comment.start && comment.start < end)
      .reduce(
        (code, comment) => code.replace(text.slice(comment.start, comment.end), ""),
        text.slice(start, end),
      );
  }

  /** Looks in the files `among`, or else in all. Each file that is looked in is parsed. */
  locate(results: TestResult[], among?: string[]): void {
    const fileOf = (path: string): string => this.fileOf(path);
    const named = among && new Set(among.map(fileOf));
    const open = results.filter(
      (result) => !this.#found.get(result)?.length && (!result.file || (named?.has(result.file) ?? true)),
    );
    const paths = unique(
      among ?? [...this.tree.entries.keys()].filter((path) => belongsToTests(fileOf(path))),
    ).filter((path) => isWithin(this.#prefix, path) && this.tree.entries.has(path));
    if (open.some(({ file }) => !file)) this.load(paths);
    const sources = {
      root: this.#root,
      files: () => paths.map(fileOf),
      textOf: (file: string) => this.textOf(under(this.#prefix, file)),
    };
    const declared = declarationsOf(open, sources);
    let unparsed: string[] | undefined;
    for (const [result, origins] of declared) {
      const written = origins.map(({ source, declaration }) =>
        this.#declared(under(this.#prefix, source.file), declaration),
      );
      if (written.length === 0 && !result.file)
        unparsed ??= paths.filter((path) => !this.declarationsIn(path)[0]);
      const homes = result.file ? [under(this.#prefix, result.file)] : (unparsed ?? []);
      this.#found.set(result, written.length > 0 ? written : this.#byTitle(result, homes));
    }
    // Namesakes run in the order of the text.
    for (const namesakes of groupBy(open, ({ check, file, name }) => `${check}\0${file}\0${name}`).values())
      for (const [index, result] of namesakes.entries()) {
        const written = this.#found.get(result) ?? [];
        if (written.length === namesakes.length) this.#found.set(result, written.slice(index, index + 1));
      }
  }

  /** Several if the report does not tell them apart, and none before `locate`. */
  originsOf(result: TestResult): TestText[] {
    return this.#found.get(result) ?? [];
  }

  /** By its text, since the judged code can throw whatever a skeleton would. */
  isSkeleton(result: TestResult): boolean {
    const origins = this.originsOf(result);
    return origins.length > 0 && origins.every(({ declaration }) => declaration?.isSkeleton);
  }

  /** Relative to the project, as reports have it. */
  fileOf(path: string): string {
    return seenFrom(this.#prefix, path);
  }

  pathOf(result: TestResult): string | undefined {
    return result.file ? under(this.#prefix, result.file) : this.originsOf(result)[0]?.path;
  }

  #declared(path: string, declaration: Declaration): TestText {
    const { start, end, nameRange, line } = declaration;
    const text = this.textOf(path);
    const head = text.slice(start, nameRange.start);
    return this.#shared({
      ...{ path, start, end },
      line: line - head.split("\n").length + 1,
      title: declaration.path.at(-1) ?? "",
      text: text.slice(start, end),
      rest: head + text.slice(nameRange.end, end),
      // A doctest is named after the function that it tests.
      declaration: declaration.kind === "helper" && path.endsWith(".py") ? undefined : declaration,
    });
  }

  /** The line with the longest title that ends the test's name, and the lines indented beneath it. */
  #byTitle({ name }: TestResult, paths: string[]): TestText[] {
    const titles = paths.flatMap((path) =>
      [...this.textOf(path).matchAll(TITLE)]
        .map(({ 2: quoted, 3: word = "", index }) => ({ path, title: quoted ?? word, index }))
        .filter(({ title }) => name.endsWith(title) && !/\w$/.test(name.slice(0, -title.length))),
    );
    const [best] = titles.sort((a, b) => b.title.length - a.title.length);
    if (!best) return [];
    const { path, title, index } = best;
    const line = this.textOf(path).slice(0, index).split("\n").length;
    const [first = "", ...below] = this.textOf(path)
      .split("\n")
      .slice(line - 1);
    const end = below.findIndex((each) => /[^\s{]/.test(each) && each.search(/\S/) <= first.search(/\S/));
    const text = [first, ...below.slice(0, end < 0 ? undefined : end)].join("\n").trimEnd();
    const start = this.textOf(path).lastIndexOf("\n", index) + 1;
    return [
      this.#shared({
        path,
        start,
        end: start + text.length,
        line,
        title,
        text,
        rest: text.replace(title, ""),
      }),
    ];
  }

  #shared(written: TestText): TestText {
    const key = `${written.path}\0${written.line}\0${written.text}`;
    if (!this.#written.has(key)) this.#written.set(key, written);
    return this.#written.get(key) as TestText;
  }
}
