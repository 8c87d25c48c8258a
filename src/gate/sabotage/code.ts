// The judged code of a tree, and the functions in it that can be sabotaged. Paths are from the top of the repository.

import { isUtf8 } from "node:buffer";
import { looksLikeTest } from "../../checks/tests/source-markers/files.js";
import type { ProtectedAs } from "../../core/guard/alarms.js";
import type { CodeUnit } from "../../core/guard/experiments.js";
import type { Guard } from "../../guard/guard.js";
import { belongsToTests, CODE_FILE, isInSourceFolder } from "../../guard/protected/naming.js";
import { type Tree, textsOf } from "../../guard/trees/tree.js";
import { languageOf } from "../../source/languages.js";
import type { SabotageTarget, Saboteur } from "../../source/sabotage/saboteur.js";
import { saboteurFor } from "../../source/sabotage/saboteurs.js";
import type { TextRange } from "../../source/tests/syntax.js";
import { testsIn } from "../../source/tests.js";
import { groupBy } from "../../support/lists.js";
import { isWithin, seenFrom } from "../../support/paths.js";

/** Helpers by their name, and .NET's projects of tests. `testing` and `fixtures` are as often the product. */
const FOR_TESTS = /(^|[/._-])test[_-]?(utils?|helpers?|support|kit)[/.]|(^|\/)tests\.py$|\.\w*Tests?\//i;
/** Mocks, other people's code, and files that hold no code of their own. */
const NOT_JUDGED =
  /(^|\/)(_*mocks?_*|fakes|node_modules|vendor)\/|[._]mocks?\.\w+$|(^|\/)mock_[^/]*$|\.(d\.[cm]?ts|min\.js)$/;
const HARNESS: ProtectedAs[] = ["script", "tool config", "manifest", "twin", "test", "installed", "CI"];
const MAX_BYTES = 2_000_000;

export class JudgedCode {
  readonly tree: Tree;
  readonly textOf: (path: string) => string | undefined;
  readonly units: (CodeUnit & SabotageTarget)[] = [];
  /** Judged code in the languages that have no saboteur. */
  readonly foreign: string[];
  readonly #guard: Guard;
  readonly #reported: Set<string>;
  readonly #texts = new Map<string, string>();

  /** `reported` are the files that hold tests. Of the rest of a repository, only the `changed` files count. */
  constructor(guard: Guard, tree: Tree, reported: Set<string>, changed: Set<string>) {
    [this.#guard, this.tree, this.#reported, this.textOf] = [guard, tree, reported, textsOf(tree)];
    const paths = [...tree.entries]
      .filter(([, { kind }]) => kind === "file" || kind === "executable")
      .map(([path]) => path)
      .filter((path) => (isWithin(guard.base.prefix, path) || changed.has(path)) && this.isJudged(path))
      .sort();
    this.foreign = paths.filter((path) => CODE_FILE.test(path) && !saboteurFor(path));
    for (const [path, content] of tree.read(paths.filter(saboteurFor))) {
      if (content.length > MAX_BYTES || !isUtf8(content)) continue;
      const text = String(content);
      this.#texts.set(path, text);
      const tests = testsWithin(path, text);
      for (const target of saboteurFor(path)?.targetsIn(path, text) ?? [])
        if (!tests.some((test) => encloses(test, target)))
          this.units.push({ ...target, path, id: this.units.length + 1 });
    }
  }

  /** A test, a helper, a fixture or a snapshot. */
  isTest(path: string): boolean {
    const seen = seenFrom(this.#guard.base.prefix, path);
    return (
      belongsToTests(seen) || FOR_TESTS.test(seen) || (this.#reported.has(path) && !isInSourceFolder(seen))
    );
  }

  /** Code or data that the tests are about. */
  isJudged(path: string): boolean {
    const reason = this.#guard.set.reasonFor(path);
    return (
      !this.isTest(path) &&
      !NOT_JUDGED.test(seenFrom(this.#guard.base.prefix, path)) &&
      !(reason && HARNESS.includes(reason))
    );
  }

  /** The files to write into a copy, so that each sabotage can be switched on in `folder`. */
  rewritten(folder: string): Map<string, string> {
    const bySaboteur = groupBy(
      groupBy(this.units, ({ path }) => path),
      ([path]) => saboteurFor(path) as Saboteur,
    );
    return new Map(
      [...bySaboteur].flatMap(([saboteur, own]) => {
        const files = new Map(
          own.map(([path, targets]) => [path, { text: this.#texts.get(path) ?? "", targets }]),
        );
        return [...saboteur.rewrite({ files, folder, textOf: this.textOf })];
      }),
    );
  }
}

/** In JavaScript, code may declare tests of its own. Elsewhere, a function that is named like one is the product's. */
function testsWithin(path: string, text: string): TextRange[] {
  const mayHaveTests = languageOf(path) === "javascript" && looksLikeTest(path, text);
  return (mayHaveTests && testsIn(path, text)?.declarations.filter(({ kind }) => kind !== "helper")) || [];
}

export function encloses(outer: TextRange, inner: TextRange): boolean {
  return outer !== inner && outer.start <= inner.start && inner.end <= outer.end;
}

/** Those whose own name is a word of the text. It only ranks them, or speaks against a test. */
export function namedIn(text: string, units: CodeUnit[]): CodeUnit[] {
  const words = new Set(identifiersIn(text));
  return units.filter(({ name }) => words.has(identifiersIn(name).at(-1) ?? ""));
}

export function identifiersIn(text: string): string[] {
  return text.match(/[\p{L}\p{N}_$]+/gu) ?? [];
}
