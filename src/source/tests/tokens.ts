// The leaves of a syntax tree. A string is one leaf.

import { firstIndex } from "../../support/lists.js";
import { isComment, isString } from "../nodes.js";
import type { Node } from "../parse.js";

/** Indices into the text. */
export interface TextRange {
  start: number;
  end: number;
}

export function startsWithin(outer: TextRange, { start }: TextRange): boolean {
  return outer.start <= start && start < outer.end;
}

export interface Token extends TextRange {
  type: string;
  /** How many blocks end with it, which in Python no bracket shows. */
  endsBlocks?: number;
}

export class TokenList {
  readonly code: Token[] = [];
  readonly comments: Token[] = [];

  constructor(root: Node) {
    const cursor = root.walk();
    for (let isDone = false; !isDone; ) {
      const type = cursor.nodeType;
      if (!isComment(type) && !isString(type) && cursor.gotoFirstChild()) continue;
      const token = { type, start: cursor.startIndex, end: cursor.endIndex };
      if (token.end > token.start) (isComment(type) ? this.comments : this.code).push(token);
      while (!isDone && !cursor.gotoNextSibling()) {
        isDone = !cursor.gotoParent();
        const last = this.code.at(-1);
        if (last && cursor.nodeType === "block") last.endsBlocks = (last.endsBlocks ?? 0) + 1;
      }
    }
    cursor.delete();
  }

  /** The index of the first code at or after `offset`. */
  indexAt(offset: number): number {
    return firstIndex(this.code, ({ start }) => start >= offset);
  }

  within({ start, end }: TextRange): Token[] {
    return this.code.slice(this.indexAt(start), this.indexAt(end));
  }

  /** Where indentation ends a block, its node may take in the comments that follow it. */
  rangeOf({ startIndex, endIndex }: Node): TextRange {
    return { start: startIndex, end: Math.max(startIndex, this.code[this.indexAt(endIndex) - 1]?.end ?? 0) };
  }
}
