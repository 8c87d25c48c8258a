// Runs doubted tests on code that is not rewritten: the base's, or with some files emptied.

import { type Change, overlaid, type Tree, textsOf } from "../../guard/trees/tree.js";
import { groupBy } from "../../support/lists.js";
import { withOldTests } from "../base-tests/inline-tests.js";
import type { GuardContext } from "../checkout.js";
import type { JudgedCode } from "./code.js";
import { type DoubtedTest, testKeyOf } from "./doubted-tests.js";
import type { TestEnding } from "./policy.js";
import type { SabotageRuns } from "./runs.js";
import { TestCopy } from "./test-copy.js";

type TestEndings = (test: DoubtedTest) => TestEnding;
type Written = [path: string, text: string];

const isRust = (path: string): boolean => path.endsWith(".rs");

export class PlainRuns {
  readonly #context: GuardContext;
  readonly #code: JudgedCode;
  readonly #runs: SabotageRuns;

  constructor(context: GuardContext, code: JudgedCode, runs: SabotageRuns) {
    [this.#context, this.#code, this.#runs] = [context, code, runs];
  }

  /** Wherever a test was declared, that file comes along: the judged code may declare tests of its own. */
  atBase(base: Tree, changes: Change[], tests: DoubtedTest[]): Promise<TestEndings> {
    const homes = new Set(tests.flatMap(({ paths }) => paths));
    const paths = changes
      .map(({ path }) => path)
      .filter((path) => homes.has(path) || !this.#code.isJudged(path));
    const tree = overlaid(base, this.#code.tree, paths);
    const textOf = textsOf(tree);
    const rust = changes.flatMap(({ path, change }) => (isRust(path) && change === "changed" ? path : []));
    const texts = rust.map((path): Written => [path, this.#withTests(path, textOf(path) ?? "")]);
    return this.#standingsIn(
      tree,
      texts.filter(([path]) => !paths.includes(path)),
      tests,
    );
  }

  withEmptied(paths: string[], tests: DoubtedTest[]): Promise<TestEndings> {
    return this.#standingsIn(
      this.#code.tree,
      paths.map((path) => [path, this.#withTests(path, "")]),
      tests,
    );
  }

  /** Rust's tests stand in the file of their code, and would be missed for that alone. */
  #withTests(path: string, text: string): string {
    return isRust(path) ? withOldTests(path, this.#code.textOf(path) ?? "", text) : text;
  }

  /** As wide as the control had to be, or a test would fail here only for want of its neighbours. */
  async #standingsIn(tree: Tree, texts: Written[], tests: DoubtedTest[]): Promise<TestEndings> {
    const { selection } = await this.#runs.control(tests);
    const copy = new TestCopy(this.#context, tree, (path) => this.#code.isTest(path), this.#runs.withBuild);
    copy.write(new Map(texts));
    await copy.select(selection);
    const byKey = groupBy((await copy.run()).evidence, testKeyOf);
    copy.remove();
    this.#runs.count++;
    return (test) => {
      const outcomes = byKey.get(testKeyOf(test))?.map(({ outcome }) => outcome) ?? [];
      return outcomes.includes("failed") ? "fails" : outcomes.includes("passed") ? "passes" : "absent";
    };
  }
}
