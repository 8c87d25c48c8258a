// A private copy of the project in which only chosen tests run.

import { lstatSync, mkdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { checksOf } from "../../config/project.js";
import { type CheckConfig, commandsIn } from "../../config/schema.js";
import type { CheckResult } from "../../core/results/check.js";
import type { CheckedEvidence } from "../../core/results/evidence.js";
import { type Tree, textsOf } from "../../guard/trees/tree.js";
import { narrowTo } from "../../source/narrow.js";
import { itemsIn } from "../../support/files.js";
import { addTo } from "../../support/lists.js";
import { isWithin, seenFrom, under } from "../../support/paths.js";
import { type Checkout, type GuardContext, inCopy } from "../checkout.js";
import { IN_TURN_DESPITE_FAILURES, runChecks } from "../run-checks.js";
import { type DoubtedTest, testEvidenceOf } from "./doubted-tests.js";

/** How much runs: the chosen tests, their files, or all. */
export type Width = "tests" | "files" | "suite";

export interface TestSelection {
  /** The names of their checks. */
  checks: string[];
  tests: DoubtedTest[];
  width: Width;
}

export interface RunInCopy {
  results: CheckResult[];
  evidence: CheckedEvidence[];
}

export class TestCopy {
  readonly #checkout: Checkout;
  readonly #prefix: string;
  readonly #tree: Tree;
  readonly #isTest: (path: string) => boolean;
  readonly #original: (path: string) => string | undefined;
  readonly #written = new Map<string, string>();
  /** Commands that have made nothing, such as a linter, and so need not run again. */
  readonly #idle = new Set<string>();
  #narrowed = new Map<string, string | undefined>();
  #selection: TestSelection | undefined;

  constructor(context: GuardContext, tree: Tree, isTest: (path: string) => boolean, withBuild: boolean) {
    this.#checkout = inCopy(context, tree, { withBuild });
    this.#prefix = context.guard.base.prefix;
    [this.#tree, this.#isTest, this.#original] = [tree, isTest, textsOf(tree)];
  }

  get top(): string {
    return this.#checkout.top;
  }

  /** These stay, whatever is selected later. */
  write(files: Map<string, string>): void {
    for (const [place, text] of files) {
      const path = seenFrom(this.top, place);
      this.#written.set(path, text);
      this.put(path, text);
    }
  }

  /** Narrows the tests, and runs the commands that they need or wait for, such as a build. */
  async select(selection: TestSelection): Promise<void> {
    if (selection === this.#selection) return;
    this.#selection = selection;
    const narrowed = this.#narrowedTo(selection);
    for (const path of new Set([...this.#narrowed.keys(), ...narrowed.keys()]))
      this.put(path, narrowed.has(path) ? narrowed.get(path) : this.#textOf(path));
    this.#narrowed = narrowed;
    const stamp = (): string => this.stamp((name) => name === "node_modules" || name === ".git");
    const run: Checkout["run"] = async (name, check) => {
      const before = stamp();
      const result = await this.#checkout.run(name, check);
      if (stamp() === before) this.#idle.add(name);
      return result;
    };
    const skips = (name: string, { kind }: CheckConfig): boolean =>
      kind !== "command" || this.#idle.has(name);
    await runChecks(
      { ...this.#checkout, run },
      { ...IN_TURN_DESPITE_FAILURES, targets: selection.checks, skips },
    );
  }

  /** It changes when a file is written, unless that or a folder above it has a name that is passed over. */
  stamp(passesOver: (name: string) => boolean, folder = this.top): string {
    return itemsIn(folder)
      .filter(({ name }) => !passesOver(name))
      .map((item) => {
        const path = join(folder, item.name);
        const stamp = item.isDirectory()
          ? this.stamp(passesOver, path)
          : lstatSync(path, { throwIfNoEntry: false })?.ctimeMs;
        return `${item.name}(${stamp})`;
      })
      .join();
  }

  async run(limitMs = Infinity): Promise<RunInCopy> {
    const results: CheckResult[] = [];
    for (const [name, check] of checksOf(this.#checkout.project)) {
      if (!this.#selection?.checks.includes(name)) continue;
      // Go would repeat a cached pass, since no source changes between runs.
      const GOFLAGS = `${check.env.GOFLAGS ?? process.env.GOFLAGS ?? ""} -count=1`.trim();
      const timeoutMs = Math.min(check.timeoutMs, limitMs);
      const env = { ...check.env, GOFLAGS };
      results.push(await this.#checkout.run(name, { ...check, env, timeoutMs }));
    }
    return { results, evidence: testEvidenceOf(results) };
  }

  /** Follows no link, since the judged code has run here, and could lead this write out of the sandbox. */
  put(path: string, text: string | undefined): void {
    let folder = this.top;
    for (const name of dirname(path).split("/")) {
      folder = join(folder, name);
      mkdirSync(folder, { recursive: true });
      if (!isWithin(this.top, realpathSync(folder))) return;
    }
    const place = join(this.top, path);
    const mode = this.#tree.entries.get(path)?.kind === "executable" ? 0o777 : 0o666;
    rmSync(place, { force: true, recursive: true });
    if (text !== undefined) writeFileSync(place, text, { flag: "wx", mode });
  }

  remove(): void {
    this.#checkout.remove();
  }

  #textOf(path: string): string | undefined {
    return this.#written.get(path) ?? this.#original(path);
  }

  #narrowedTo({ tests, width }: TestSelection): Map<string, string | undefined> {
    if (width === "suite" || tests.some(({ paths }) => paths.length === 0)) return new Map();
    const lines = new Map<string, number[]>();
    for (const { source, declaration } of tests.flatMap(({ declared }) => declared))
      addTo(lines, under(this.#prefix, source.file), declaration.line);
    const chosen = new Map<string, number[] | "all">(lines);
    for (const { declared, paths, file } of tests) {
      if (width === "files" || declared.length === 0) for (const path of paths) chosen.set(path, "all");
      // The runner starts from this file, though the test is declared in another.
      if (file && !chosen.has(under(this.#prefix, file))) chosen.set(under(this.#prefix, file), "all");
    }
    const files = [...this.#tree.entries].filter(([, { kind }]) => kind !== "link").map(([path]) => path);
    return narrowTo({
      chosen,
      testFiles: files.filter(this.#isTest),
      otherFiles: files.filter((path) => !this.#isTest(path)),
      commands: commandsIn(this.#checkout.project.config),
      textOf: (path) => this.#textOf(path),
    });
  }
}
