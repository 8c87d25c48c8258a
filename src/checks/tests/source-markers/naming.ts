// How the reports of each language name a test, so that a declaration and a case can be matched.

import { basename, dirname, posix } from "node:path";
import type { ReportedName } from "../../../core/results/evidence.js";
import { isComputed } from "../../../source/computed-names.js";
import { type Language, languageOf } from "../../../source/languages.js";
import { foldersAbove, seenFrom, under } from "../../../support/paths.js";
import { fullNameOf, spaced } from "../reports/names.js";

/** The files in which the tests ran, on disk or not. */
export interface ProjectTexts {
  /** Where the project lies or lay. Python's reports may name the folders above it. */
  root: string;
  /** Relative to the project. Asked only if a test has no file. */
  files(): string[];
  /** Gives "" or nothing for a file that is not there. */
  textOf(file: string): string | undefined;
}

/** Where a test file lies. */
export interface FileInProject extends Omit<ProjectTexts, "files"> {
  file: string;
}

/** Languages that run together share one. */
export interface NameScheme {
  /** Gives, for a file, what a report may call the test of each path. */
  keysIn(place: FileInProject): (path: string[]) => string[];
  /** The likeliest first. */
  keysOfCase(testCase: ReportedName): string[];
  /** A file holds tests though it declares none, if it imports them. */
  hasImportedTests?: boolean;
  /** Reports give the title alone, with no class or package to tell where it was declared. */
  isByTitle?: boolean;
  /** A test at the top cannot come from elsewhere, so its own declaration is always there to be found. */
  hasNoInheritance?: boolean;
  /** Goes by a test's own name alone, for one that is inherited, or that a helper declares. No marker is matched by it. */
  loose?: NameScheme;
}

const MAX_CUTS = 8;
/** Any other comma is part of an F# name, which TRX has split at a dot of its own. */
const WITH_ASSEMBLY = /^([^\s,]+), [^\s,]+(, \w+=.*)?$/s;

const BY_METHOD: NameScheme = {
  keysIn: () => (path) => path.slice(-1),
  keysOfCase: (testCase) => memberKeysOf(testCase).map((key) => key.slice(key.lastIndexOf(".") + 1)),
};

/** .NET and Java: the class or module, the method, and perhaps its arguments. */
const MEMBERS: NameScheme = {
  keysIn: () => (path) => [dotted(path.join("."))],
  keysOfCase: memberKeysOf,
  loose: BY_METHOD,
};

const SCHEMES: Record<Language, NameScheme> = {
  javascript: {
    keysIn: () => (path) => [spaced(path)],
    keysOfCase: (testCase) => [spaced(fullNameOf(testCase))],
    isByTitle: true,
    loose: {
      keysIn: () => (path) => (isComputed(path.slice(-1)) ? [] : [spaced(path.slice(-1))]),
      keysOfCase: (testCase) => [spaced(fullNameOf(testCase).slice(-1))],
    },
  },
  python: { keysIn: pythonKeysIn, keysOfCase: memberKeysOf, hasImportedTests: true, loose: BY_METHOD },
  go: {
    keysIn: goKeysIn,
    keysOfCase: goKeysOf,
    hasNoInheritance: true,
    // A subtest is a method of testify's suite, or else comes from the function above it.
    loose: {
      keysIn: goKeysIn,
      keysOfCase: ({ name, suites }) =>
        name
          .split("/")
          .reverse()
          .flatMap((part) => goKeysOf({ name: part, suites })),
    },
  },
  java: MEMBERS,
  csharp: MEMBERS,
  fsharp: MEMBERS,
  rust: { keysIn: rustKeysIn, keysOfCase: rustKeysOf },
};

export function nameSchemeOf(file: string): NameScheme | undefined {
  const language = languageOf(file);
  return language && (language !== "go" || file.endsWith("_test.go")) ? SCHEMES[language] : undefined;
}

/** The whole name, then the name up to each bracket that may open arguments. An F# name may hold brackets itself. */
function memberKeysOf({ className = "", method, name }: ReportedName): string[] {
  const owner = className.replace(WITH_ASSEMBLY, "$1");
  const member = method ?? name;
  const whole = dotted(owner === "" || member.startsWith(`${owner}.`) ? member : `${owner}.${member}`);
  const cuts = [...whole.matchAll(/(?<=\S)[([<{]/g)].slice(0, MAX_CUTS);
  return [whole, ...cuts.reverse().map(({ index }) => whole.slice(0, index))];
}

/** A nested class follows a plus in .NET, and a dollar sign in Java. */
function dotted(name: string): string {
  return name.replace(/[+$]/g, ".");
}

/** A report counts a module's folders from the runner's own root, which may be any folder above the file. */
function pythonKeysIn({ root, file }: FileInProject): (path: string[]) => string[] {
  const folders = dirname(posix.join("/", root, file)).split("/");
  return (path) =>
    folders.map((_, index) =>
      [...folders.slice(index + 1), basename(file).slice(0, -".py".length), ...path].join("."),
    );
}

function goKeysIn(place: FileInProject): (path: string[]) => string[] {
  const importPath = importPathOf(place);
  return (path) => [`${importPath} ${path.join("/").replace(/\s/g, "_")}`];
}

function goKeysOf({ name, suites }: ReportedName): string[] {
  return suites.map((suite) => `${suite} ${name}`).reverse();
}

function importPathOf({ root, file, textOf }: FileInProject): string {
  const folder = posix.join("/", root, dirname(file));
  for (let top = folder; ; top = dirname(top)) {
    const manifest = textOf(posix.relative(posix.join("/", root), posix.join(top, "go.mod"))) ?? "";
    const name = /^[ \t\ufeff]*module[ \t]+"?([^\s"]+)/m.exec(manifest)?.[1];
    if (name) return posix.join(name, posix.relative(top, folder));
    if (top === "/") return folder;
  }
}

/** With the name of its crate, and without, since a manifest may give a crate any name. */
function rustKeysIn({ file, textOf }: FileInProject): (path: string[]) => string[] {
  const manifestIn = (folder: string): string => textOf(under(folder, "Cargo.toml")) ?? "";
  const home = foldersAbove(file).find(manifestIn) ?? "";
  const parts = seenFrom(home, file)
    .replace(/(\/(mod|main|lib))?\.rs$/, "")
    .split("/");
  // Each file or folder in tests/ and src/bin/ is a crate of its own.
  const start = parts[0] !== "src" ? 2 : parts[1] === "bin" ? 3 : 1;
  const ofPackage = /^\[package\][^[]*?^name\s*=\s*["'](.*?)["']/ms.exec(manifestIn(home))?.[1];
  const crate = (start === 1 ? ofPackage : parts[start - 1])?.replaceAll("-", "_");
  return (path) => {
    const name = [...parts.slice(start), ...path].join("::");
    return [`${crate} ${name}`, name];
  };
}

/** A macro such as rstest puts its cases beneath the name of their function. */
function rustKeysOf({ name, suites }: ReportedName): string[] {
  const crate = suites
    .at(-1)
    ?.replace(/.*(::|\/)/, "")
    .replaceAll("-", "_");
  const parts = name.split("::");
  const names = parts.map((_, cut) => parts.slice(0, parts.length - cut).join("::"));
  return [...names.map((each) => `${crate} ${each}`), ...names];
}
