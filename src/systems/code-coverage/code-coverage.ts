// What the system's Node code has run, in this process or in others. It guides the search and informs the reader.
// It decides nothing, since the judged code can falsify or withhold it.

import type { FileReach } from "../../core/results/twin-tally.js";
import { realPathOf } from "../../support/files.js";
import { addTo } from "../../support/lists.js";
import { ChildCounters, type ChildKind } from "./child-counters.js";
import type { Constant } from "./constants.js";
import type { Counters, CountsSink } from "./counters.js";
import { OwnCounters } from "./own-counters.js";
import { portableName } from "./paths.js";
import type { Script } from "./script.js";
import { type FunctionCounts, mix, ScriptCoverage } from "./script-coverage.js";
import { unreachedIn } from "./unreached.js";

export interface CodeFeedback {
  /**
   * A 32-bit hash for each block that ran since the last take, with the class of its count: 1, 2 to 3, 4 to 7, …
   * A function that ran straight through each time is only there if some of it is new.
   */
  features: number[];
  /** Those that the functions mention which ran for the first time in this run. */
  constants: Constant[];
}

export class CodeCoverage {
  readonly #root: string;
  readonly #sink: CountsSink;
  readonly #counters: Counters[] = [];
  readonly #scripts = new Map<Script, ScriptCoverage>();
  /** The module-level constants of all those scripts, since a function may import one. */
  readonly #named = new Map<string, Constant[][]>();
  readonly #counts = new Map<number, number>();
  readonly #constants = new Set<Constant>();
  #twinCode = new Map<string, string[]>();
  #hasGaps = false;

  constructor(root: string, note: (text: string) => void) {
    this.#root = realPathOf(root) ?? root;
    this.#sink = {
      add: (scripts) => this.#add(scripts),
      giveUp: (why) => {
        this.#hasGaps = true;
        note(`The search ran without coverage of the system's code, since ${why}.`);
      },
    };
  }

  /** `twinCode` has, by path, the text of the functions that are the twin's and not the system's. */
  watchThisProcess(twinCode: Map<string, string[]>): void {
    this.#twinCode = twinCode;
    this.#counters.push(new OwnCounters(this.#sink, new Set(twinCode.keys())));
  }

  async watchChildren(kind: ChildKind): Promise<ChildCounters> {
    const counters = new ChildCounters(this.#sink, kind);
    this.#counters.push(counters);
    await counters.listen();
    return counters;
  }

  /** Takes some milliseconds, however little has run. */
  async take(): Promise<CodeFeedback> {
    await this.#collect();
    const features = [...this.#counts].map(([id, count]) => mix(id, Math.clz32(count))).sort((a, b) => a - b);
    const constants = [...this.#constants];
    this.#counts.clear();
    this.#constants.clear();
    return { features, constants };
  }

  /** What ran so far is no feature, since a second start in this process finds the modules loaded. */
  async skipStart(): Promise<void> {
    await this.#collect();
    this.#counts.clear();
  }

  /** The project's own files. Nothing if none was watched, or not all the time. */
  async reach(): Promise<FileReach[] | undefined> {
    await this.#collect();
    for (const counters of this.#counters) counters.addIdleScripts?.();
    const files = [...this.#scripts.values()].flatMap((each) =>
      each.isTwins ? [] : unreachedIn(each, this.#root),
    );
    return files.length > 0 && !this.#hasGaps ? files : undefined;
  }

  close(): void {
    for (const counters of this.#counters.splice(0)) counters.close();
  }

  async #collect(): Promise<void> {
    for (const counters of this.#counters) await counters.collect();
  }

  #add(counted: Map<Script, FunctionCounts[]>): void {
    for (const script of counted.keys()) {
      if (this.#scripts.has(script)) continue;
      const { path, named } = script;
      const twinCode = this.#twinCode.get(path);
      this.#scripts.set(script, new ScriptCoverage(script, portableName(path, this.#root), twinCode));
      for (const [name, constants] of named) addTo(this.#named, name, constants);
    }
    for (const [script, functions] of counted) {
      for (const { constants, names } of this.#scripts.get(script)?.add(functions, this.#counts) ?? []) {
        const imported = names.flatMap((name) => this.#named.get(name)?.flat() ?? []);
        for (const constant of [...constants, ...imported]) this.#constants.add(constant);
      }
    }
  }
}
