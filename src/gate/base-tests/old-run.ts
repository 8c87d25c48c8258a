// Runs the base's tests, as they were, on the new code: in a copy, and no more of them than is sound.

import { isAlarmIfTouched } from "../../core/guard/alarms.js";
import { hasRun } from "../../core/guard/base-tests.js";
import { type CheckResult, openReportsOf } from "../../core/results/check.js";
import { CODE_FILE } from "../../guard/protected/naming.js";
import {
  type Change,
  type FileInMemory,
  overlaid,
  pathsOf,
  subtree,
  treeInMemory,
} from "../../guard/trees/tree.js";
import { languageOf } from "../../source/languages.js";
import { folderOf, under } from "../../support/paths.js";
import { quote } from "../../support/text.js";
import { type Checkout, type GuardContext, inCopy, judgedTree } from "../checkout.js";
import { runTests } from "../run-checks.js";
import { type ClassifiedChanges, stemOf } from "./classify-changes.js";
import { withOldTests } from "./inline-tests.js";
import { splitLoadFailures } from "./load-failures.js";
import { followersOf, forwardersFor, movesAmong } from "./moves.js";
import type { TestResult } from "./results.js";
import type { OldRun } from "./runs.js";
import type { TreeSources } from "./sources.js";

export const NO_RUN: OldRun = { checks: [], scope: new Set(), tampering: [] };

export class OldTests {
  /** A helper, fixture or snapshot has changed, which may bear on any test. */
  readonly hasChangedSupport: boolean;
  readonly #undone: Change[];
  readonly #context: GuardContext;
  readonly #base: TreeSources;
  readonly #now: TreeSources;
  /** The files with a test that has to pass. */
  readonly #binding: Set<string | undefined>;
  readonly #spliced: FileInMemory[];
  readonly #forwarders: FileInMemory[];

  /** `atBase` is how these tests ended on the base's code. */
  constructor(
    context: GuardContext,
    versions: [TreeSources, TreeSources],
    changes: ClassifiedChanges,
    atBase: TestResult[],
  ) {
    const [base, now] = versions;
    [this.#context, this.#base, this.#now] = [context, base, now];
    const binding = splitLoadFailures(atBase, base)[0].filter(
      (each) => hasRun(each) && !base.isSkeleton(each),
    );
    this.#binding = new Set(binding.map((each) => base.pathOf(each)));
    const testFiles = new Set(atBase.map((each) => base.pathOf(each)));
    const moves = changes.tests.length > 0 ? movesAmong(changes.code, versions) : [];
    const followers = followersOf(moves, changes.tests, versions);
    this.#undone = changes.tests.filter(({ path }) => !followers.has(path));
    this.hasChangedSupport = this.#undone.some(
      ({ path, change }) => change !== "added" && !testFiles.has(path),
    );
    this.#forwarders = forwardersFor(moves, now.tree.entries);
    this.#spliced = changes.inline.flatMap(({ path }): FileInMemory | [] => {
      const content = withOldTests(path, base.textOf(path), now.textOf(path));
      return content === now.textOf(path) ? [] : { path, kind: "file", content };
    });
  }

  /** The files in which a run differs from the working tree. */
  get paths(): string[] {
    return pathsOf([...this.#undone, ...this.#spliced]);
  }

  /**
   * A test file can bend the others that share its process. So only where each file (node:test, Vitest, Jest) or
   * package (Go) has its own do the changed ones run alone. `checks` have run on the working tree.
   */
  runChanged(results: TestResult[], checks: CheckResult[]): Promise<OldRun> {
    if (this.paths.length === 0) return Promise.resolve(NO_RUN);
    const units = this.#isolatedUnits(results, checks);
    if (!units) return this.runAll();
    const changed = new Set(this.paths.map((path) => units.get(path)));
    const isChanged = (path: string): boolean => changed.has(units.get(path));
    const paths = [...units.keys()];
    const scope = new Set(paths.filter((path) => isChanged(path) && this.#base.tree.entries.has(path)));
    if ([...scope].every((path) => this.#hasOnlySkeletons(path)))
      return Promise.resolve({ ...NO_RUN, scope });
    const others = paths.filter((path) => !isChanged(path));
    return this.#run([], others).then((run) => ({ ...run, ...(others.length > 0 && { scope }) }));
  }

  /** `more` is undone as well. */
  runAll(more: Change[] = []): Promise<OldRun> {
    return this.#run(more, []);
  }

  /** For each test file, what has a process of its own. Nothing if that is not known of all that changed. */
  #isolatedUnits(results: TestResult[], checks: CheckResult[]): Map<string, string> | undefined {
    const { paths } = this;
    const { prefix } = this.#context.guard.base;
    if (this.#spliced.length > 0 || checks.some((run) => openReportsOf(run) !== undefined)) return undefined;
    if (paths.every((path) => path.endsWith("_test.go"))) {
      const all = [...this.#base.tree.entries.keys(), ...paths].filter((path) => path.endsWith("_test.go"));
      return new Map(all.map((path) => [path, folderOf(path)]));
    }
    // Each process of a test file reports a canary of its own.
    const isIsolated = ({ canaries, evidence }: CheckResult): boolean =>
      Number(canaries) >= new Set(evidence.map(({ file }) => file)).size;
    if (!checks.every(isIsolated) || results.some(({ file }) => !file)) return undefined;
    const files = new Set(results.map(({ file = "" }) => under(prefix, file)));
    const ownerOf = (path: string): string => path.replace(/__snapshots__\/([^/]+)\.snap$/, "$1");
    if (!paths.every((path) => files.has(ownerOf(path)) && languageOf(ownerOf(path)))) return undefined;
    const others = [...files].filter((path) => !paths.includes(path));
    const imports = paths.map((path) => `./${stemOf(path)}`);
    this.#now.load(others);
    if (others.some((path) => imports.some((each) => this.#now.textOf(path).includes(each))))
      return undefined;
    return new Map([...files, ...paths].map((path) => [path, ownerOf(path)]));
  }

  async #run(more: Change[], leftOut: string[]): Promise<OldRun> {
    const undone = pathsOf([...this.#undone, ...more]);
    // A skeleton is there to be rewritten, with all that keeps its file from loading.
    const absent = new Set([...leftOut, ...undone.filter((path) => this.#hasOnlySkeletons(path))]);
    const withOldFiles = overlaid(judgedTree(this.#context, this.#now.tree), this.#base.tree, undone);
    const made = treeInMemory([...this.#forwarders, ...this.#spliced], withOldFiles.algorithm);
    const tree = subtree(overlaid(withOldFiles, made), (path) => !absent.has(path));
    const locked = [
      ...this.paths.filter((path) => CODE_FILE.test(path) || path.endsWith(".snap")),
      ...[...this.#context.scan.protectedFiles].flatMap(([path, reason]) =>
        isAlarmIfTouched(reason) ? path : [],
      ),
    ];
    const checkout = inCopy(this.#context, tree, { locked, withBuild: true });
    const touched: string[] = [];
    // A command before the tests may write them, as a generator or a formatter does.
    const run: Checkout["run"] = async (name, check) => {
      const before = new Set(pathsOf(checkout.alarms()));
      const result = await checkout.run(name, check);
      if (check.kind === "tests")
        touched.push(...checkout.alarms().flatMap(({ path }) => (before.has(path) ? [] : path)));
      return result;
    };
    const checks = await runTests({ ...checkout, run });
    const tampering = [
      ...checks.flatMap(({ tampering = [] }) => tampering.map(({ problem }) => problem)),
      ...touched.map((path) => ({
        message: `${quote(path)} was written to while the base's tests ran on the new code.`,
        fix: "Let neither the code nor a check write to tests or protected files.",
      })),
    ];
    checkout.remove();
    return { checks, tampering };
  }

  #hasOnlySkeletons(path: string): boolean {
    if (this.#binding.has(path)) return false;
    // In Go, Java and C#, other files see its helpers without an import.
    const ignored = languageOf(path) === "python" ? ["suite", "helper"] : ["suite"];
    const declarations = this.#base.declarationsIn(path).filter(({ kind }) => !ignored.includes(kind));
    return (
      declarations.length > 0 && declarations.every(({ kind, isSkeleton }) => kind === "test" && isSkeleton)
    );
  }
}
