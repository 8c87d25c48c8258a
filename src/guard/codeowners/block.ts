// One project's marked block in a CODEOWNERS file. Every other line stays as it is.

import { mistake } from "../../support/errors.js";
import { groupBy, unique } from "../../support/lists.js";
import { quote } from "../../support/text.js";
import type { CoveringPattern } from "./cover.js";
import { Codeowners } from "./rules.js";

const MARK = "# lackmus protect:";

export class CodeownersBlock {
  /** With their line ends. */
  readonly #lines: string[];
  readonly #marks: [begin: string, end: string];
  readonly #lineEnd: string;
  /** Where the block lies in `#lines`; without one, the empty range at their end. */
  readonly #from: number;
  readonly #to: number;

  constructor(file: string, text: string, prefix: string) {
    const project = prefix === "" ? "" : ` ${quote(prefix)}`;
    this.#marks = [`${MARK} begin${project}`, `${MARK} end${project}`];
    this.#lines = text.match(/[^\n]*\n|[^\n]+/g) ?? [];
    this.#lineEnd = /\r?\n/.exec(text)?.[0] ?? "\n";
    const marks = this.#lines.flatMap((line, index) =>
      line.trim().startsWith(MARK) ? { mark: line.trim(), index } : [],
    );
    const own = marks.filter(({ mark }) => this.#marks.includes(mark));
    const [begin, end] = own;
    const isPair = own.map(({ mark }) => mark).join() === this.#marks.join();
    if (begin && !(isPair && marks[marks.indexOf(begin) + 1] === end))
      throw mistake(
        "The marks of the block do not pair up, so its lines cannot be told from yours.",
        `Keep one "${this.#marks[0]}" and one "${this.#marks[1]}" after it, or remove the block.`,
        { file, line: begin.index + 1 },
      );
    this.#from = begin?.index ?? this.#lines.length;
    this.#to = end ? end.index + 1 : this.#lines.length;
  }

  holds(line: number): boolean {
    return line > this.#from && line <= this.#to;
  }

  /** Nothing if there is no block, or its lines disagree. */
  owners(): string[] | undefined {
    const { rules } = new Codeowners(this.#lines.slice(this.#from, this.#to).join(""));
    const [list, other] = unique(rules.map(({ owners }) => owners.join(" ")).filter(Boolean));
    return other ? undefined : list?.split(" ");
  }

  linesFor(covers: CoveringPattern[], owners: string[]): string[] {
    const groups = [...groupBy(covers, ({ reason }) => reason)].flatMap(([reason, group]) => [
      `# ${reason}`,
      ...group.map(({ pattern }) => [pattern, ...owners].join(" ")),
    ]);
    const advice = "# `lackmus protect --write` replaces these lines. Put exceptions below the block.";
    return [this.#marks[0], advice, ...groups, this.#marks[1]];
  }

  /** The file's text with `lines` as the block. */
  replacedBy(lines: string[], where: "in place" | "at the end"): string {
    const end = this.#lineEnd;
    const block = lines.map((line) => line + end).join("");
    const [before, after] = [this.#lines.slice(0, this.#from).join(""), this.#lines.slice(this.#to).join("")];
    if (where === "in place" && this.#from < this.#to) return before + block + after;
    const rest = (before + after).replace(/(?<=[^\n])$/, end);
    return rest + (rest === "" || /\n\r?\n$/.test(rest) ? "" : end) + block;
  }
}
