// What one run has reached of one script.

import type { Script, ScriptFunction, Span } from "./script.js";

interface CountedRange {
  startOffset: number;
  endOffset: number;
  count: number;
}

/** As V8 reports it. The first range is the whole function. */
export interface FunctionCounts {
  functionName: string;
  isBlockCoverage: boolean;
  ranges: CountedRange[];
}

export class ScriptCoverage {
  readonly script: Script;
  /** It builds the twin, or holds functions of it. */
  readonly isTwins: boolean;
  /** Functions and blocks. */
  readonly reached = new Set<Span>();
  /** Functions that V8 compiled without counters. It only tells that they ran, and not each time. */
  readonly uncounted = new Set<ScriptFunction>();
  readonly #ofTwin: Set<ScriptFunction>;
  /** Places in the text would not do, since a loader may write absolute paths into it. */
  readonly #ids = new Map<Span, number>();

  /** `name` is the same on every machine. `twinCode` has the text of the twin's own functions in this script. */
  constructor(script: Script, name: string, twinCode: string[] | undefined) {
    const { source, functions } = script;
    this.script = script;
    this.isTwins = twinCode !== undefined;
    this.#ofTwin = new Set(
      functions.filter(({ start, end }) => twinCode?.some((text) => text.includes(source.slice(start, end)))),
    );
    const seed = [...name].reduce((hash, letter) => mix(hash, letter.codePointAt(0) as number), 0);
    for (const each of functions)
      for (const span of [each, ...each.blocks]) this.#ids.set(span, mix(seed, this.#ids.size));
  }

  /** Adds to the counts by id, and gives the functions that ran for the first time. */
  add(reported: FunctionCounts[], counts: Map<number, number>): ScriptFunction[] {
    const firsts: ScriptFunction[] = [];
    const count = (id: number, times: number): unknown =>
      times > 0 && counts.set(id, (counts.get(id) ?? 0) + times);
    for (const { functionName, ranges, isBlockCoverage } of reported) {
      const own = ranges.some((range) => range.count > 0) && this.#functionAt(functionName, ranges[0]);
      if (!own || this.#ofTwin.has(own)) continue;
      const blocks = isBlockCoverage ? own.blocks : [];
      // V8 leaves out an optimized function whose blocks all have one count. When it optimizes is a matter of
      // timing, so such a report counts only for what is new in it.
      if (ranges.length === 1 && [own, ...blocks].every((span) => this.reached.has(span))) continue;
      if (!this.reached.has(own)) firsts.push(own);
      this.reached.add(own);
      if (!isBlockCoverage) this.uncounted.add(own);
      count(this.#ids.get(own) as number, isBlockCoverage ? countAt(ranges, own.start) : 1);
      for (const block of blocks) {
        const [id, times] = [this.#ids.get(block) as number, countAt(ranges, block.start)];
        if (times > 0) this.reached.add(block);
        count(id, times);
        if (block.guard !== undefined) count(mix(id, 0), countAt(ranges, block.guard) - times);
      }
    }
    return firsts;
  }

  /** V8 starts a method at its name. It also lists the script itself, and the fields of a class as `<…>`. */
  #functionAt(name: string, whole: CountedRange | undefined): ScriptFunction | undefined {
    const { source, endingAt } = this.script;
    if (
      !whole ||
      name.startsWith("<") ||
      (name === "" && whole.endOffset - whole.startOffset === source.length)
    )
      return undefined;
    return endingAt.get(whole.endOffset)?.find(({ start }) => start >= whole.startOffset);
  }
}

/** Outer ranges come before those inside them. */
function countAt(ranges: CountedRange[], offset: number): number {
  return (
    ranges.findLast(({ startOffset, endOffset }) => startOffset <= offset && offset < endOffset)?.count ?? 0
  );
}

/** Adds a number to a 32-bit hash, with the finalizer of MurmurHash3. */
export function mix(hash: number, value: number): number {
  let mixed = Math.imul(hash, 31) + value + 1;
  mixed = Math.imul(mixed ^ (mixed >>> 16), 0x85ebca6b);
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
  return (mixed ^ (mixed >>> 16)) >>> 0;
}
