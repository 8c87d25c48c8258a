// Says which of the changes since the base belong to the tests, and so are undone to run the tests as they were.

import type { Guard } from "../../guard/guard.js";
import { belongsToTests, CODE_FILE, isInSourceFolder, isNamedAsTest } from "../../guard/protected/naming.js";
import { type Change, changesBetween } from "../../guard/trees/tree.js";
import { languageOf } from "../../source/languages.js";
import { stringsIn } from "../../source/literals.js";
import { modulesIn } from "../../source/modules.js";
import { helpersIn } from "../../source/tests.js";
import { folderOf, isWithin, nameOf, seenFrom, under } from "../../support/paths.js";
import { escapeRegExp } from "../../support/text.js";
import { tryJson } from "../../support/try-json.js";
import { hasInlineTests } from "./inline-tests.js";
import type { TestResult } from "./results.js";
import type { TreeSources } from "./sources.js";

/** Further conventions, which are too loose to protect a file by. */
const BY_CONVENTION =
  /(^|\/)([^/]+[._-](unit|integration)?(tests?|specs?)|specs?|__\w*(tests?|snapshots)__|\w+[.-]snapshots|cypress)\/|^t\/|(^|\/)tests?\.py$|\.(snap|ambr|golden|bats)$|\.(approved|verified)\.\w+$|\.(test-d|cy)\.[jt]sx?$|(IT|Spec|TestCase)\.(java|kt|groovy|scala)$/i;
const NAMED_FOR_TESTS =
  /(?:^|[/._-])(test_?-?(?:utils?|helpers?|support|kit|lib|cases)|testing|fixtures?|goldens?)(?=[/._-])/i;
const NAMED_AS_HELPER =
  /(?:^|[/._-])(helpers?|support|mocks?|fakes?|expected|expectations|cases|snapshots?|assertions)(?=[/._-])/i;
const RUNNER =
  /^(vitest|chai|node:test|bun:test|@jest\/globals|@playwright\/test|pytest|unittest|testing|org\.(junit|assertj)|Xunit|NUnit)(\.|$)/;
const NAMED_AS_CHECK = /^(assert|expect|check|verify)/i;
const PROSE = /\.(md|rst|adoc)$|(^|\/)\.[^/]*$/i;

export interface ClassifiedChanges {
  /** Tests, and their helpers, fixtures and snapshots. */
  tests: Change[];
  /** Code with tests inside it. These are in `code` too. */
  inline: Change[];
  /** Either an expectation or a part of the product, so tried both ways. These are in `code` too. */
  doubtful: Change[];
  /** The rest, but for what is protected. */
  code: Change[];
}

type ChangeClass = "tests" | "inline" | "doubtful" | "code";

/** What a file of the base is follows from the base alone, so the new code cannot pass for a test, nor a test for code. */
export function classifyChanges(
  { base: { prefix }, set }: Pick<Guard, "base" | "set">,
  [base, now]: [TreeSources, TreeSources],
  [before, after]: [TestResult[], TestResult[]],
): ClassifiedChanges {
  const filesOf = (some: TestResult[]): string[] =>
    some.flatMap(({ file }) => (file ? under(prefix, file) : []));
  const reported = new Set([
    ...filesOf(before),
    ...filesOf(after).filter((path) => !base.tree.entries.has(path)),
  ]);
  // A doctest is named after its module, or its text file.
  const doctested = new Set(
    before.flatMap(({ name }) => (/^[\w.-]+$/.test(name) ? [name, ...name.split(".")] : [])),
  );
  const local = (path: string): string => (isWithin(prefix, path) ? seenFrom(prefix, path) : path);
  const liesWithTests = (path: string): boolean =>
    belongsToTests(local(path)) || BY_CONVENTION.test(local(path));
  const isForTests = (path: string): boolean =>
    liesWithTests(path) ||
    NAMED_FOR_TESTS.test(local(path)) ||
    (reported.has(path) && !isInSourceFolder(local(path)));

  /** Whether a test, or else the product, refers to all of `names` at once. */
  const refers = (version: TreeSources, byTests: boolean, path: string, names: string[]): boolean => {
    const patterns = names.map((name) => new RegExp(`(?<![\\w-])${escapeRegExp(name)}(?![\\w-])`));
    const readers = [...version.tree.entries.keys()].filter(
      (other) =>
        other !== path &&
        isForTests(other) === byTests &&
        (CODE_FILE.test(other)
          ? !set.reasonFor(other) || byTests
          : nameOf(other) === "package.json" && !byTests),
    );
    version.load(readers);
    const namesAll = (text: string): boolean => patterns.every((each) => each.test(text));
    return readers.some(
      (other) => namesAll(version.textOf(other)) && referencesIn(other, version.textOf(other)).some(namesAll),
    );
  };

  const classOf = ({ path, change }: Change): ChangeClass => {
    const version = change === "added" ? now : base;
    const file = local(path);
    const stem = stemOf(path);
    if (set.isFreed(path) && !reported.has(path) && !isNamedAsTest(file)) return "code";
    if (liesWithTests(path)) {
      // A product may have a folder of such a name, as Django has.
      const isNested = !belongsToTests(`${file.split("/")[0]}/`) && CODE_FILE.test(path);
      const mayBeProduct = isNested && !reported.has(path) && !isNamedAsTest(file);
      if (!mayBeProduct || !refers(version, false, path, [stem, nameOf(folderOf(path))])) return "tests";
      return change === "added" ? "code" : "doubtful";
    }
    const isCode = CODE_FILE.test(path);
    const text = isCode ? version.textOf(path) : "";
    const isReported = reported.has(path) || (!isCode && doctested.has(nameOf(path)));
    if (hasInlineTests(path, text, { isReported, hasDoctests: doctested.has(stem) }, version))
      return change === "changed" ? "inline" : "code";
    if (isReported) return isInSourceFolder(file) && !languageOf(path) ? "doubtful" : "tests";
    // The base's tests cannot know a new file, and the new code may need it.
    if (change === "added" || PROSE.test(path)) return "code";
    const name = (NAMED_FOR_TESTS.exec(file) ??
      (isInSourceFolder(file) ? null : NAMED_AS_HELPER.exec(file)))?.[1];
    const isHelper =
      name !== undefined ||
      modulesIn(path, text).some(({ module }) => RUNNER.test(module)) ||
      (!isInSourceFolder(file) &&
        helpersIn(path, text).functions.some((each) => NAMED_AS_CHECK.test(each.name) && each.asserts));
    if (!isHelper && isCode) return "code";
    const names = [name && file.includes(`${name}/`) ? name : isCode ? stem : nameOf(path)];
    if (!refers(base, true, path, names)) return "code";
    if (refers(base, false, path, names)) return "code";
    if (isHelper) return "tests";
    // The product may read a whole folder of data, such as its translations.
    const folder = folderOf(file);
    if (isInSourceFolder(folder) && refers(base, false, path, [nameOf(folder)])) return "code";
    return change === "deleted" ? "tests" : "doubtful";
  };

  const changes: ClassifiedChanges = { tests: [], inline: [], doubtful: [], code: [] };
  for (const change of changesBetween(base.tree.entries, now.tree.entries)) {
    if (set.reasonFor(change.path)) continue;
    const own = classOf(change);
    changes[own].push(change);
    if (own === "inline" || own === "doubtful") changes.code.push(change);
  }
  return changes;
}

/** What an import calls the file. */
export function stemOf(path: string): string {
  const stem = nameOf(path).replace(/\.[^.]*$/, "");
  return /^(index|__init__)$/.test(stem) || path.endsWith(".go") ? nameOf(folderOf(path)) || stem : stem;
}

/** A source file's imports and strings, a manifest's entry points, or the lines of a language whose imports are not read. */
function referencesIn(path: string, text: string): string[] {
  if (nameOf(path) === "package.json") {
    const { main, module, exports, bin } = Object(tryJson(text));
    return [JSON.stringify([main, module, exports, bin])];
  }
  if (!languageOf(path) || languageOf(path) === "rust") return text.split("\n");
  const imports = modulesIn(path, text).map(({ module, names }) => [module, ...names].join(" "));
  return [...imports, ...stringsIn(path, text)];
}
