// Gives a JSON document in pieces of whole lines. The verdict on a large run lists every test, and as one
// string it would take more memory than all that came before it.

const PIECE_LENGTH = 65_536;
/** Down to each node's list of evidence. */
const SPLIT_LEVELS = 4;

/** Joined by line breaks, the pieces are `JSON.stringify(document, null, 2)`, or the same with another `gap`. */
export function* jsonInPieces(document: object, gap = "  "): Generator<string> {
  let piece = "";
  for (const lines of linesOf(document, gap, 0, "", "")) {
    if (piece.length > PIECE_LENGTH) {
      yield piece;
      piece = "";
    }
    piece += piece === "" ? lines : `\n${lines}`;
  }
  yield piece;
}

function* linesOf(
  value: unknown,
  gap: string,
  level: number,
  label: string,
  comma: string,
): Generator<string> {
  const indent = gap.repeat(level);
  const members = level < SPLIT_LEVELS ? membersOf(value) : [];
  if (members.length === 0) {
    const json = JSON.stringify(value, null, gap) ?? "null";
    yield `${indent}${label}${json.replaceAll("\n", `\n${indent}`)}${comma}`;
    return;
  }
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  yield `${indent}${label}${open}`;
  for (const [index, [name, member]] of members.entries())
    yield* linesOf(member, gap, level + 1, name, index < members.length - 1 ? "," : "");
  yield `${indent}${close}${comma}`;
}

/** None for what is not plain data, which `JSON.stringify` is then left with. */
function membersOf(value: unknown): [label: string, member: unknown][] {
  if (Array.isArray(value)) return Array.from(value, (item) => ["", item]);
  if (value?.constructor !== Object || Object.values(value).some((member) => typeof member === "function"))
    return [];
  return Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([key, member]) => [`${JSON.stringify(key)}: `, member]);
}
