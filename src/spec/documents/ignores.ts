// The comments by which a document says that a passage is no requirement.

import { type Diagnostic, errorAt } from "./parsed.js";

const IGNORE = "lackmus-ignore";
/** A reason may follow a colon. "lackmus-ignore: end" is a typo, and must not hide what follows it. */
const DIRECTIVE = /^lackmus-ignore(?:-(start|end))?(?: *:(?! *(?:start|begin|end|stop|on|off)$).*)?$/;
const MEANT_AS_DIRECTIVE = /^(?:la[ck]+mus|litmus)(?:[-_:]|\s+(?:ign|disable|skip|o(?:n|ff)\b))/i;

export interface DocumentComment {
  text: string;
  line: number;
  /** Nothing else stands on its line. */
  isAlone: boolean;
}

/** Its first and its last line. */
export type LineRange = [number, number];

export interface Ignores {
  covers(line: number): boolean;
  diagnostics: Diagnostic[];
}

/** `ignoredRangeOf` gives the lines that a single comment speaks of, or the error if it stands in a wrong place. */
export function ignoresIn(
  comments: DocumentComment[],
  file: string,
  ignoredRangeOf: (comment: DocumentComment) => LineRange | string,
): Ignores {
  const [single, start, end] = ["", "-start", "-end"].map((kind) => commentIn(file, IGNORE + kind));
  const usage = `Put ${single} on the line above the passage, or ${start} and ${end} on lines around it.`;
  const ranges: LineRange[] = [];
  const diagnostics: Diagnostic[] = [];
  const refuse = (line: number, message: string, fix = usage): unknown =>
    diagnostics.push(errorAt(line, `${message}, so it leaves nothing out.`, fix));
  const refuseOpen = (line: number): unknown =>
    refuse(line, "This passage is never ended", `Put ${end} on a line after it.`);
  let open: number | undefined;
  for (const comment of comments) {
    const { line, isAlone } = comment;
    const text = comment.text.trim();
    const [directive, kind] = DIRECTIVE.exec(text) ?? [];
    if (!directive) {
      if (MEANT_AS_DIRECTIVE.test(text)) refuse(line, "Lackmus does not know this comment");
    } else if (!kind) {
      const passage = ignoredRangeOf(comment);
      if (typeof passage === "string") refuse(line, passage);
      else ranges.push(passage);
    } else if (!isAlone) refuse(line, "This comment is not on a line of its own");
    else if (kind === "start") {
      if (open !== undefined) refuseOpen(open);
      open = line;
    } else if (open === undefined) refuse(line, "This comment ends a passage that was never started");
    else {
      ranges.push([open, line]);
      open = undefined;
    }
  }
  if (open !== undefined) refuseOpen(open);
  const covered = new Uint8Array(ranges.reduce((most, [, last]) => Math.max(most, last + 1), 0));
  for (const [first, last] of ranges) covered.fill(1, first, last + 1);
  return { covers: (line) => covered[line] === 1, diagnostics };
}

/** Adds the other way to mend an error. */
export function withIgnoreHint<Found extends Diagnostic>(diagnostic: Found, file: string): Found {
  const where = diagnostic.isInRow ? "in a cell of the row" : "on the line above it";
  return {
    ...diagnostic,
    fix: `${diagnostic.fix} If it is no requirement, put ${commentIn(file, IGNORE)} ${where}.`,
  };
}

export function commentIn(file: string, text = IGNORE): string {
  if (/\.feature$/i.test(file)) return `# ${text}`;
  return /\.mdx$/i.test(file) ? `{/* ${text} */}` : `<!-- ${text} -->`;
}
