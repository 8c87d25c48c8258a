// Runs tests on the rewritten code: first as a control, with nothing switched on, and then under sabotage.

import { randomUUID } from "node:crypto";
import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { CodeUnit, TestEndings } from "../../core/guard/experiments.js";
import type { Tree } from "../../guard/trees/tree.js";
import { textIfFile } from "../../support/files.js";
import { groupBy, unique } from "../../support/lists.js";
import { oneLine } from "../../support/text.js";
import type { GuardContext } from "../checkout.js";
import type { JudgedCode } from "./code.js";
import { type DoubtedTest, testKeyOf } from "./doubted-tests.js";
import { type RunInCopy, TestCopy, type TestSelection, type Width } from "./test-copy.js";

/** Sabotage can make a loop endless. */
const TIME = { factor: 4, extraMs: 8000 };
/** What runners and compilers write, as against what a test leaves behind. */
const TOOL_OUTPUT =
  /^(\.(git|gradle|hypothesis|nyc_output|\w*cache)|\.?coverage|node_modules|__pycache__|target|build|dist|obj|bin|TestResults)$/;

/** What the rewritten code has written down. */
interface RuntimeNotes {
  ran: Set<number>;
  /** As `ID KIND`. */
  can: Set<string>;
  did: Set<number>;
  /** As `ID TYPE`. */
  threw: Set<string>;
}

export interface SabotagedRun extends RunInCopy {
  notes: RuntimeNotes;
}

export interface Control extends SabotagedRun {
  selection: TestSelection;
  /** The keys of the chosen tests that passed. */
  passed: Set<string>;
  /** A test that passes only once would seem to notice any sabotage. */
  leavesFiles: boolean;
}

export class SabotageRuns {
  count = 0;
  /** Every function that a doubted test has run. */
  readonly ran = new Set<number>();
  readonly #context: GuardContext;
  readonly #code: JudgedCode;
  readonly #controls = new Map<string, Control>();
  /** Where the rewritten code reads what is on, and writes its notes. No test can know its name. */
  readonly #folder = `.${randomUUID()}`;
  #copy: TestCopy | undefined;
  /** Whether the tests have been found to need the working tree's ignored folders. */
  #withBuild = false;

  constructor(context: GuardContext, code: JudgedCode) {
    [this.#context, this.#code] = [context, code];
  }

  /** The narrowest run in which the tests pass, or else the one in which most do. */
  async control(tests: DoubtedTest[]): Promise<Control> {
    const keys = unique(tests.map(testKeyOf)).sort();
    const known = this.#controls.get(keys.join());
    if (known) return known;
    let best = await this.#controlOf(tests, "tests");
    const isWhole = (): boolean => best.passed.size === keys.length;
    if (!isWhole() && !this.#withBuild && this.#context.scan.ignoredFolders.length > 0) {
      this.close();
      this.#withBuild = true;
      this.#controls.clear();
      best = await this.#controlOf(tests, "tests");
    }
    const wider: Width[] = tests.every(({ paths }) => paths.length > 0) ? ["files", "suite"] : [];
    for (const width of wider) {
      const next = isWhole() ? best : await this.#controlOf(tests, width);
      if (next.passed.size > best.passed.size) best = next;
    }
    this.#controls.set(keys.join(), best);
    for (const id of best.notes.ran) this.ran.add(id);
    return best;
  }

  /** With no `units`, it repeats the control. */
  sabotaged({ selection, results }: Control, units: CodeUnit[], kind: string): Promise<SabotagedRun> {
    const longest = Math.max(...results.map(({ durationMs }) => durationMs));
    const active = units.map(({ id }) => `${id} ${kind}\n`).join("");
    return this.#run(selection, active, longest * TIME.factor + TIME.extraMs);
  }

  /** The functions that any test of these checks runs. */
  async ranBySuite(checks: string[]): Promise<Set<number>> {
    return (await this.#run({ checks, tests: [], width: "suite" }, "")).notes.ran;
  }

  /** On another tree, with `files` written into it. As wide as the control, or a test could fail for want of its neighbours. */
  async unsabotaged(
    tests: DoubtedTest[],
    tree: Tree,
    files: Map<string, string>,
  ): Promise<TestEndings<DoubtedTest>> {
    const { selection } = await this.control(tests);
    const copy = this.#copyOf(tree);
    copy.write(files);
    await copy.select(selection);
    const run = await copy.run();
    copy.remove();
    this.count++;
    return endingsIn(run);
  }

  close(): void {
    this.#copy?.remove();
    this.#copy = undefined;
  }

  async #controlOf(tests: DoubtedTest[], width: Width): Promise<Control> {
    const selection = { checks: unique(tests.map(({ check }) => check)), tests, width };
    const copy = await this.#selected(selection);
    const stamp = (): string => copy.stamp((name) => name === this.#folder || TOOL_OUTPUT.test(name));
    const before = stamp();
    const run = await this.#run(selection, "");
    const endingOf = endingsIn(run);
    const passed = new Set(tests.filter((test) => endingOf(test) === "passes").map(testKeyOf));
    return { ...run, selection, passed, leavesFiles: stamp() !== before };
  }

  async #run(selection: TestSelection, active: string, limitMs?: number): Promise<SabotagedRun> {
    const copy = await this.#selected(selection);
    copy.put(`${this.#folder}/active`, active);
    copy.put(`${this.#folder}/notes`, "");
    this.count++;
    const ran = await copy.run(limitMs);
    const path = join(copy.top, this.#folder, "notes");
    const text = lstatSync(path, { throwIfNoEntry: false })?.isFile() ? textIfFile(path) : undefined;
    // A build that comes next must see the code as it is.
    copy.put(`${this.#folder}/active`, "");
    return { ...ran, notes: notesIn(text ?? "") };
  }

  async #selected(selection: TestSelection): Promise<TestCopy> {
    if (!this.#copy) {
      this.#copy = this.#copyOf(this.#code.tree);
      this.#copy.put(`${this.#folder}/active`, "");
      this.#copy.write(this.#code.rewritten(join(this.#copy.top, this.#folder)));
    }
    await this.#copy.select(selection);
    return this.#copy;
  }

  #copyOf(tree: Tree): TestCopy {
    return new TestCopy(this.#context, tree, (path) => this.#code.isTest(path), this.#withBuild);
  }
}

function endingsIn({ evidence }: RunInCopy): TestEndings<DoubtedTest> {
  const byKey = groupBy(evidence, testKeyOf);
  return (test) => {
    const outcomes = byKey.get(testKeyOf(test))?.map(({ outcome }) => outcome) ?? [];
    return outcomes.includes("failed") ? "fails" : outcomes.includes("passed") ? "passes" : "absent";
  };
}

/** What a control says of tests that did not pass in it. */
export function faultIn({ evidence, results }: Control): string {
  const failed = evidence.find(({ outcome, message }) => outcome === "failed" && message);
  return oneLine(failed?.message ?? results.map(({ summary }) => summary).join("; "));
}

function notesIn(text: string): RuntimeNotes {
  const lines = groupBy(text.split(/\r?\n/), (line) => line.split(" ", 1)[0]);
  const after = (word: string): string[] => lines.get(word)?.map((line) => line.slice(word.length + 1)) ?? [];
  const idsAfter = (word: string): Set<number> => new Set(after(word).map(idIn));
  return {
    ran: idsAfter("ran"),
    did: idsAfter("did"),
    can: new Set(after("can")),
    threw: new Set(after("threw")),
  };
}

export function idIn(note: string): number {
  return Number.parseInt(note, 10);
}
