// Tells skeletons from written tests by their text, so that a file with both can be filled in but not weakened.

const HEADER =
  /^\s*(((await|void)\s+)?(t\.)?(test|it)(\.\w+)*\s*\(|(async )?def test|func Test|(public )?(async )?(void|Task) \w+\()/;
/** In a runner of the project's own, a test is a marker with a function after it. */
const MARKED = /^(?!\s*(describe|suite|context)\b).*["'`].*\[spot:.*(=>|function|lambda|\)\s*\{\s*$)/;
const PUT_OFF =
  /^\s*((await|void)\s+)?((test|it)\.(todo|skip)|x(it|test))\s*\(|\{\s*(todo|skip)\s*:\s*(true|["'])/;
const GIVES_UP =
  /^(throw|raise|fail|(assert|expect|pytest|Assert|t)\.(fail|Fail|Fatal|unreachable|todo|skip)|assert(\.ok)?[ (]*[fF]alse|expect\((true\)\.\w+\(false|false\)\.\w+\(true)|assert\.\w*[eE]qual\((true, false|false, true))\b/;
const RUNNER_WORD = /^(test|it|t|assert|expect|async|await|function|return|true|false|null|undefined)$/;
const ONLY_CLOSES = /^[\s\])};,]*$/;
const COMMENT = /^\s*(\/\/|#|\/?\*)/;
const STRING_OR_COMMENT =
  /"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|`(\\.|[^`\\])*`|\/\/.*|(?<!\S)#.*|\/\*[\s\S]*?(\*\/|$)/g;
/** An import may get more names when a skeleton is filled in. */
const IMPORT =
  /^(import\b[^;]*?["'][^"'\n]+["'];?|(const|let|var)\b[^;=]*=\s*require\([^)]*\);?|(from \S+ )?import .*)$/gm;

export interface TestText {
  /** The text of each skeleton. */
  skeletons: string[];
  /** The rest, in pieces between which new text may go. */
  written: string[];
  /** Those of the pieces that are tests. */
  tests: string[];
  /** By piece, the comments with a marker that stand above it. */
  markersAbove: Map<string, string>;
}

export function readTests(text: string): TestText {
  const lines = text.replace(/\r\n?/g, "\n").replace(IMPORT, "").split("\n");
  const result: TestText = { skeletons: [], written: [], tests: [], markersAbove: new Map() };
  let markers = "";
  const add = (pieces: string[], piece: string): void => {
    pieces.push(piece);
    if (markers) result.markersAbove.set(piece, (result.markersAbove.get(piece) ?? "") + markers);
    markers = "";
  };
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? "";
    if (COMMENT.test(line) && /\[\s*spot\s*:/i.test(line)) markers += `${line}\n`;
    if (ONLY_CLOSES.test(line) || COMMENT.test(line)) continue;
    if (![HEADER, MARKED, PUT_OFF].some((pattern) => pattern.test(line))) {
      add(result.written, line);
      continue;
    }
    const test = lines.slice(index, endOfTest(lines, index));
    index += test.length - 1;
    const isSkeleton = PUT_OFF.test(line) || onlyGivesUp(test);
    add(isSkeleton ? result.skeletons : result.written, test.join("\n"));
    if (!isSkeleton) result.tests.push(test.join("\n"));
  }
  return result;
}

/** Whether `after` still holds each piece that was written in `before`, in order. Layout does not count. */
export function keepsAll(before: string, after: string): boolean {
  const text = squeezed(after);
  let position = 0;
  return readTests(before).written.every((piece) => {
    const found = text.indexOf(squeezed(piece), position);
    position = found + squeezed(piece).length;
    return found >= 0;
  });
}

/** A test that names nothing but the runner and literals, such as `assert.ok(true)`, cannot depend on the code. */
export function usesNothing(piece: string): boolean {
  const words =
    withoutStrings(piece)
      .replace(/^[^"]*/, "")
      .replace(/\/\/.*|\/\*[\s\S]*?\*\//g, "")
      .match(/(?<![.\w$])[a-z_$][\w$]*/gi) ?? [];
  return (
    (HEADER.test(piece) || MARKED.test(piece)) &&
    /["'`]/.test(piece.split("\n")[0] ?? "") &&
    words.every((word) => RUNNER_WORD.test(word))
  );
}

/** By indentation, which needs no parser for each language. */
function endOfTest(lines: string[], start: number): number {
  const depthOf = (line = ""): number => (line.trim() === "" ? Infinity : line.search(/\S/));
  const depth = depthOf(lines[start]);
  let end = start + 1;
  while (
    end < lines.length &&
    (depthOf(lines[end]) > depth || (depthOf(lines[end]) === depth && /^\s*[\]){}]/.test(lines[end] ?? "")))
  )
    end++;
  return end;
}

/** Its first statement fails whatever the code does. */
function onlyGivesUp(test: string[]): boolean {
  const text = test.filter((line) => !COMMENT.test(line)).join("\n");
  const body =
    /(=>\s*\{?|\)\s*\{|\)( -> \w+)?:)\s*([\s\S]*)/.exec(
      withoutStrings(text.replace(/"""[\s\S]*?"""/g, "")),
    )?.[3] ?? "";
  return GIVES_UP.test(body);
}

/** A comment may belong to no test, so a marker in one does not show that the text holds a test for it. */
export function withoutComments(piece: string): string {
  return piece.replace(STRING_OR_COMMENT, (found) => (/^["'`]/.test(found) ? found : ""));
}

function withoutStrings(text: string): string {
  return text.replace(/"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|`(\\.|[^`\\])*`/g, '""');
}

function squeezed(text: string): string {
  return text.replace(/[\s;,]+/g, "").replaceAll("'", '"');
}
