// Cuts TAP into lines, and mends those that the parser would misread or choke on.

import { stripVTControlCharacters } from "node:util";
import { MAX_REPORT_DEPTH, ownCopy, UnreadableReport } from "./report.js";

const MAX_LINE_LENGTH = 2 ** 24;
/** Parsing YAML takes more than linear time, and a block only adds a message. */
const MAX_YAML_LENGTH = 20_000;
/** Past the limit on nesting. Much more would overflow the stack of a pattern in the parser. */
const LONGEST_INDENT = " ".repeat(4 * (MAX_REPORT_DEPTH + 1));
const POINT = /^ *(not )?ok\b/;
const DIRECTIVE = /(?<=\s)#(\s+(skip|todo)|(skip(ped)?|todo)(?![\w-]))|(?<!\\)#\s+(skip|todo)\b/i;
/** Stricter than DIRECTIVE, since it excuses a failure: "adds a #todo item" is a name. */
const EXCUSE = /(?<=\s)#(SKIP|TODO)(?![\w-])|(?<!\\)#\s+([Ss]kip(ped)?|SKIP(PED)?|[Tt]o[Dd]o|TODO)(?![\w-])/;
/** Node's own directive, which the parser would take for a part of the name. */
export const EXPECTED_FAILURE = "EXPECTED FAILURE";
const NODE_EXPECTED_FAILURE = /^( *ok\b.*? )# EXPECTED FAILURE.*/;

export class TapLines {
  readonly #take: (line: string) => void;
  #rest = "";
  /** The YAML block that is open. */
  #block: { indent: string; length: number } | undefined;

  constructor(take: (line: string) => void) {
    this.#take = take;
  }

  write(piece: string): void {
    const lines = piece.split("\n");
    lines[0] = this.#rest + lines[0];
    this.#rest = lines.pop() ?? "";
    if (this.#rest.length > MAX_LINE_LENGTH)
      throw new UnreadableReport("has too long a line (the limit is 16 MiB)");
    for (const line of lines) this.#pass(line);
  }

  end(): void {
    this.#pass(this.#rest);
  }

  #pass(raw: string): void {
    // The parser would stop for good at a line break of another kind.
    const plain = (raw.includes("\u001b") ? stripVTControlCharacters(raw) : raw)
      .replace(/[\r\u2028\u2029]/g, " ")
      .trimEnd();
    const line = plain.startsWith(LONGEST_INDENT) ? LONGEST_INDENT + plain.trimStart() : plain;
    if (POINT.test(line)) this.#take(ownCopy(`${withPlainDirective(line)}\n`));
    else if (!this.#isSurplusYaml(line)) this.#take(`${line}\n`);
  }

  #isSurplusYaml(line: string): boolean {
    const block = this.#block;
    if (block && line !== `${block.indent}...` && (line === "" || line.startsWith(block.indent))) {
      block.length += line.length + 1;
      return block.length > MAX_YAML_LENGTH && !/^ *Bail out!/i.test(line);
    }
    this.#block = /^[ \t]+---$/.test(line) ? { indent: line.slice(0, -3), length: 0 } : undefined;
    return false;
  }
}

/**
 * The parser looks for a directive only after the first #, and takes any word that begins like one. So it would pass
 * "ok 1 fixes #12 # SKIP", and excuse "not ok 1 follows #skip-link".
 */
function withPlainDirective(point: string): string {
  const line = point.replace(NODE_EXPECTED_FAILURE, `$1# SKIP ${EXPECTED_FAILURE}`);
  const at = line.search(/^ *not/.test(line) ? EXCUSE : DIRECTIVE);
  if (at < 0) return line.replace(/(?<=\s)#(?=\s*(skip|todo))/gi, "\\#");
  return `${line.slice(0, at).replace(/(?<=\s)#/g, "\\#")} ${line.slice(at)}`;
}
