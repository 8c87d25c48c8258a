// Says what the body of a test holds.

import { createHash } from "node:crypto";
import { firstIndex } from "../../support/lists.js";
import { isString } from "../nodes.js";
import type { Node } from "../parse.js";
import { type Assertion, alwaysFails, assertionsIn, skips } from "./assertions.js";
import type { TestNode, TestSyntax, TextRange } from "./syntax.js";
import type { Token, TokenList } from "./tokens.js";

export interface TestBody {
  /** The block, or the expression that stands for one. */
  body?: TextRange;
  /** Always, by a mark on it or on a suite around it, or by its first statement. */
  isSkipped: boolean;
  /** It is skipped, or its first statement fails whatever the code does. */
  isSkeleton: boolean;
  /** It names nothing but the runner and literals, so no code can make it fail. In doubt it is not empty. */
  isEmpty: boolean;
  /** Of the body, without comments and layout. */
  fingerprint: string;
  /** Likewise of all that stands outside its name and body: its rows, decorators, options and parameters. */
  headFingerprint: string;
  /** With those of the tests inside it. */
  assertions: Assertion[];
}

const WORD = /identifier|^(this|super|base|import|require|meta)$/;
/** Code in a string. */
const EMBEDDED = ["template_substitution", "interpolation", "format_string_eval"];

export class BodyReader {
  readonly assertions: Assertion[];
  readonly #root: Node;
  readonly #text: string;
  readonly #tokenList: TokenList;
  readonly #syntax: TestSyntax;
  #ownNames: Set<string> | undefined;

  constructor(root: Node, text: string, tokenList: TokenList, syntax: TestSyntax) {
    [this.#root, this.#text, this.#tokenList, this.#syntax] = [root, text, tokenList, syntax];
    this.assertions = assertionsIn(root, syntax);
  }

  read(found: TestNode, whole: TextRange, isInSkipped: boolean): TestBody {
    const { nameNode, body, kind } = found;
    const name = this.#tokenList.rangeOf(nameNode);
    const range = body && this.#tokenList.rangeOf(body);
    const [first] = body && kind !== "suite" ? this.#syntax.statementsOf(body) : [];
    const isSkipped = isInSkipped || found.isSkipped === true || (first !== undefined && skips(first));
    const isOutside = ({ start }: Token): boolean =>
      [name, range].every((part) => !part || start < part.start || start >= part.end);
    const from = (offset: number): number => firstIndex(this.assertions, ({ start }) => start >= offset);
    return {
      body: range,
      isSkipped,
      isSkeleton: isSkipped || (first !== undefined && alwaysFails(first)),
      isEmpty: this.#isEmpty(found),
      fingerprint: this.#fingerprintOf(range ? this.#tokenList.within(range) : []),
      headFingerprint: this.#fingerprintOf(this.#tokenList.within(whole).filter(isOutside)),
      assertions: this.assertions.slice(from(whole.start), from(whole.end)),
    };
  }

  #isEmpty({ node, body, hasFixtures }: TestNode): boolean {
    if (!body || hasFixtures || node.hasError) return false;
    const { roots, members } = this.#syntax.runnerNames;
    const words = this.#tokenList.within(this.#tokenList.rangeOf(body)).flatMap((token, index, tokens) => {
      if (!WORD.test(token.type)) return [];
      const isMember = tokens[index - 1]?.type === ".";
      return {
        text: this.#textOf(token),
        start: token.start,
        isMember,
        isCalled: tokens[index + 1]?.type === "(",
      };
    });
    const others = words.filter(({ text, isMember }) => !(isMember ? members : roots).test(text));
    if (others.some(({ isMember, isCalled }) => isMember || isCalled)) return false;
    if (body.descendantsOfType(EMBEDDED).length > 0) return false;
    const declared = this.#syntax.localsIn(body);
    const starts = new Set(declared.map(({ startIndex }) => startIndex));
    const variables = new Set(declared.filter(({ type }) => type === "identifier").map(({ text }) => text));
    if (!others.every(({ text, start }) => starts.has(start) || variables.has(text))) return false;
    this.#ownNames ??= new Set(this.#syntax.ownNamesIn(this.#root));
    return words.every((word) => others.includes(word) || !this.#ownNames?.has(word.text));
  }

  /** A formatter may change the kind of quotes, and add or drop a semicolon or a last comma. */
  #fingerprintOf(tokens: Token[]): string {
    const words = tokens.flatMap((token, index) => {
      const next = tokens[index + 1]?.type ?? ")";
      if (token.type === ";" || (token.type === "," && /^[)\]}]$/.test(next))) return [];
      const text = this.#textOf(token).replaceAll("\r", "");
      const word = isString(token.type) ? text.replace(/\\?["']/g, '"') : text.trim();
      // The last token may end the class around it too.
      return word ? [word, ...Array(index < tokens.length - 1 ? (token.endsBlocks ?? 0) : 0).fill("}")] : [];
    });
    return createHash("sha256").update(words.join("\0")).digest("base64url").slice(0, 22);
  }

  #textOf({ start, end }: TextRange): string {
    return this.#text.slice(start, end);
  }
}
