// What a language must offer for its code to be sabotaged. The code is rewritten once, in a copy, so that each run
// can switch any sabotage on without a new build, and the source is the same in all runs.

/**
 * - `value`: the function runs, and gives a wrong value of the same type and shape.
 * - `effect`: it does nothing, and returns without throwing.
 * - `output`: what it passes on or stores is wrong.
 * - `error`: where it throws, the error has its class and another message.
 * - `more`, `less`, `order`: its value has one item too many, is too small, or is reversed.
 * - `echo`: it gives its argument back.
 */
export type SabotageKind = "value" | "effect" | "output" | "error" | "more" | "less" | "order" | "echo";

/** A function, a constant at the top of a file, or what a script's top level prints or exits with. */
export interface SabotageTarget {
  /** With the classes and functions around it, as in `Cart.total`. */
  name: string;
  /** From 1. */
  line: number;
  /** Indices into the text. */
  start: number;
  end: number;
  /** Those that its declaration allows. None for a stub. */
  kinds: SabotageKind[];
  /** It is made when its file loads, whether or not anything reads it. */
  isConstant?: boolean;
}

export interface Rewrite {
  /** By path from the top of the copy. Each target has a number that no other has. */
  files: Map<string, { text: string; targets: (SabotageTarget & { id: number })[] }>;
  /**
   * An absolute folder, which the rewritten code has as a literal. The code reads the file `active` there once, which has
   * a line `ID KIND` for each sabotage that is on. To `notes` it appends these lines, each once in a process:
   * - `ran ID`: the target was called, or the constant was made;
   * - `can ID KIND`: that sabotage would have changed something in this call;
   * - `did ID KIND`: it was on, and did;
   * - `threw ID TYPE`: an error of that type left the target, and so the judged code, for a test. So did a result that
   *   has lost its shape, which a mere check of existence would notice.
   *
   * A run with nothing on comes first. Only `notes` is emptied between runs, so the code may keep other files there.
   */
  folder: string;
  /** Another file of the copy, such as a `go.mod`. */
  textOf(path: string): string | undefined;
}

export interface Saboteur {
  /** In the order of the text. */
  targetsIn(file: string, text: string): SabotageTarget[];
  /** The new text of each file, and any files to add. Outside Python, every line keeps its number. */
  rewrite(rewrite: Rewrite): Map<string, string>;
}
