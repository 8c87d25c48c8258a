// Finds the values in JSON without parsing it, so that a large one can be read in pieces.

const [QUOTE, COMMA, COLON, BACKSLASH] = [0x22, 0x2c, 0x3a, 0x5c];
/** With this bit set, a bracket is a brace. */
const [BRACE_BIT, OPENING_BRACE, CLOSING_BRACE] = [0x20, 0x7b, 0x7d];

export interface Span {
  start: number;
  end: number;
}

/** An element, or a field's value. `from` is where the field's name starts. */
export interface Member extends Span {
  from: number;
}

function isSpace(byte: number | undefined): boolean {
  return byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;
}

function afterSpace(bytes: Buffer, from: number): number {
  let at = from;
  while (isSpace(bytes[at])) at++;
  return at;
}

/** It checks nothing: that is left to the parser of each piece. */
function endOfValue(bytes: Buffer, start: number): number {
  let depth = 0;
  for (let at = start; at < bytes.length; at++) {
    const byte = bytes[at] as number;
    if (byte === QUOTE) {
      for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
      if (depth === 0) return at + 1;
    } else if ((byte | BRACE_BIT) === OPENING_BRACE) depth++;
    else if ((byte | BRACE_BIT) === CLOSING_BRACE && --depth <= 0) return at + 1 + depth;
    else if (depth === 0 && (byte === COMMA || isSpace(byte))) return at;
  }
  return bytes.length;
}

/** Nothing unless the bytes hold one value and no more. */
export function onlyValueIn(bytes: Buffer): Span | undefined {
  const start = afterSpace(bytes, 0);
  const end = endOfValue(bytes, start);
  return afterSpace(bytes, end) === bytes.length ? { start, end } : undefined;
}

/** Of the array or object at `start`. Throws a SyntaxError for what is wrong between them. */
export function* membersOf(bytes: Buffer, start: number): Generator<Member, undefined> {
  const opening = bytes[start] ?? 0;
  const closing = opening + CLOSING_BRACE - OPENING_BRACE;
  const past = (byte: number, from: number): number => {
    const at = afterSpace(bytes, from);
    if (bytes[at] !== byte) throw new SyntaxError(`Expected "${String.fromCharCode(byte)}" at byte ${at}`);
    return afterSpace(bytes, at + 1);
  };
  let from = past((opening | BRACE_BIT) === OPENING_BRACE ? opening : OPENING_BRACE, start);
  if (bytes[from] === closing) return;
  for (;;) {
    const value = opening === OPENING_BRACE ? past(COLON, endOfValue(bytes, from)) : from;
    const end = endOfValue(bytes, value);
    if (end === value) throw new SyntaxError(`Expected a value at byte ${value}`);
    yield { from, start: value, end };
    if (bytes[afterSpace(bytes, end)] === closing) return;
    from = past(COMMA, end);
  }
}

export function nameOf(bytes: Buffer, { from }: Member): string {
  return JSON.parse(bytes.toString("utf8", from, endOfValue(bytes, from)));
}
