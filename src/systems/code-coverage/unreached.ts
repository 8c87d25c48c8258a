// Says which code of a script did not run, in the files and lines that its author wrote.

import type { FileReach, UnreachedBlock } from "../../core/results/twin-tally.js";
import { withoutSecrets } from "../../output/in-files.js";
import { realPathOf, textIfFile } from "../../support/files.js";
import { SOURCE_FILE } from "../../support/imports.js";
import { oneLine, printable, shorten } from "../../support/text.js";
import { type Origin, originsOf } from "./origins.js";
import { nameInProject } from "./paths.js";
import type { Span } from "./script.js";
import type { ScriptCoverage } from "./script-coverage.js";

const MAX_TEXT_CHARS = 80;
const MAX_TEXT_LINES = 8;
const TEST_CODE = /(^|\/)(twins?|tests?|__tests__|specs?|e2e)\/|\.(twin|test|spec)\.\w+$/;

interface OwnFile {
  file: string;
  real: string;
  places: [first: Origin, last: Origin][];
}

/** Only the project's own files. The judged code names the paths, so nothing else is shown. */
export function unreachedIn(coverage: ScriptCoverage, root: string): FileReach[] {
  const { script } = coverage;
  if (nameInProject(script.path, root) === undefined) return [];
  const originOf = originsOf(script);
  const files = new Map<string, OwnFile | undefined>();
  const fileAt = ({ path }: Origin): OwnFile | undefined => {
    if (!files.has(path)) files.set(path, ownFile(path, root));
    return files.get(path);
  };
  // A file that ran in full is listed too, since another worker may have reached less of it.
  for (const origin of script.functions.map(({ start }) => originOf(start))) if (origin) fileAt(origin);
  for (const { start, end } of outermost(unreachedSpans(coverage))) {
    const [first, last] = [originOf(start), originOf(end - 1)];
    const file = first && fileAt(first);
    if (first && file) file.places.push([first, last?.path === first.path ? last : first]);
  }
  return [...files.values()].filter((each) => each !== undefined).map(reachOf);
}

/** A function around one that ran has run too, before the counting began. Nothing is known of its blocks. */
function unreachedSpans({ script, reached, uncounted }: ScriptCoverage): Span[] {
  const ran = script.functions.filter((each) => reached.has(each));
  const holdsReached = ({ start, end }: Span): boolean =>
    ran.some((each) => start <= each.start && each.end <= end);
  return script.functions
    .flatMap((each): Span[] => (!reached.has(each) ? [each] : uncounted.has(each) ? [] : each.blocks))
    .filter((span) => !reached.has(span) && !holdsReached(span));
}

function outermost(spans: Span[]): Span[] {
  const kept: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end))
    if (span.start >= (kept.at(-1)?.end ?? 0)) kept.push(span);
  return kept;
}

function ownFile(path: string, root: string): OwnFile | undefined {
  const real = realPathOf(path) ?? "";
  const file = SOURCE_FILE.test(real) ? nameInProject(real, root) : undefined;
  return file === undefined || TEST_CODE.test(file) ? undefined : { file, real, places: [] };
}

function reachOf({ file, real, places }: OwnFile): FileReach {
  const [text = ""] = places.length > 0 ? withoutSecrets([textIfFile(real) ?? ""]) : [];
  const lines = text.split(/\r\n?|\n/);
  return { file, unreached: places.map(([first, last]) => blockOf(first, last, lines)) };
}

function blockOf(first: Origin, last: Origin, lines: string[]): UnreachedBlock {
  const { line, column } = first;
  // A compiler may have moved the end before the start.
  const end = (last.line - line || last.column - column) < 0 ? first : last;
  const text = oneLine(lines.slice(line - 1, Math.min(end.line, line + MAX_TEXT_LINES)).join(" "));
  return {
    line,
    column,
    endLine: end.line,
    endColumn: end.column,
    text: shorten(printable(text), MAX_TEXT_CHARS),
  };
}
