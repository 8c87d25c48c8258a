// Decides an MSBuild condition, where the files alone do.

import { endOfGroup, expandProperties, type Scope, withSlashes } from "./expansion.js";

/** `undefined` is open: it depends on the build, or on more of MSBuild than is read here. */
export type Truth = boolean | undefined;

const MAX_TOKENS = 500;
const TRUTHS = new Map([
  ...["true", "on", "yes"].map((word) => [word, true] as const),
  ...["false", "off", "no"].map((word) => [word, false] as const),
]);

export function both(a: Truth, b: Truth): Truth {
  return a === false || b === false ? false : a && b;
}

export function not(truth: Truth): Truth {
  return truth === undefined ? undefined : !truth;
}

export function decide(condition: string | undefined, scope: Scope): Truth {
  if (condition === undefined || condition.trim() === "") return true;
  const tokens = tokensOf(condition);
  if (!tokens) return undefined;
  let isWellFormed = true;
  const take = (token: string): boolean => tokens[0]?.toLowerCase() === token && Boolean(tokens.shift());
  const closed = <Value>(value: Value): Value => {
    if (!take(")")) isWellFormed = false;
    return value;
  };
  const operand = (): string | undefined => {
    const token = tokens.shift();
    return token && expandProperties(token.replace(/^'(.*)'$/s, "$1"), scope);
  };

  const anyOf = (): Truth => {
    const first = allOf();
    return take("or") ? not(both(not(first), not(anyOf()))) : first;
  };
  const allOf = (): Truth => {
    const first = single();
    return take("and") ? both(first, allOf()) : first;
  };
  const single = (): Truth => {
    if (take("!")) return not(single());
    if (take("(")) return closed(anyOf());
    if (tokens[1] !== "(") return comparison();
    const [name = ""] = tokens.splice(0, 2);
    const path = closed(operand());
    if (path === undefined || name.toLowerCase() !== "exists") return undefined;
    return path !== "" && scope.exists(withSlashes(path));
  };
  const comparison = (): Truth => {
    const left = operand()?.toLowerCase();
    if (!/^(==|!=|[<>]=?)$/.test(tokens[0] ?? "")) return TRUTHS.get(left ?? "");
    const [operator, right] = [tokens.shift(), operand()?.toLowerCase()];
    if (left === undefined || right === undefined || (operator !== "==" && operator !== "!="))
      return undefined;
    return (canonical(left) === canonical(right)) === (operator === "==");
  };

  const truth = anyOf();
  return isWellFormed && tokens.length === 0 ? truth : undefined;
}

/** MSBuild takes "on" for "true", and "1.0" for "1". */
function canonical(value: string): string | number | boolean {
  return TRUTHS.get(value) ?? (/^[+-]?\d+(\.\d+)?$/.test(value) ? Number(value) : value);
}

function tokensOf(condition: string): string[] | undefined {
  const tokens: string[] = [];
  for (let rest = condition.trim(); rest !== ""; ) {
    const length = lengthOfToken(rest);
    if (!length || tokens.push(rest.slice(0, length)) > MAX_TOKENS) return undefined;
    rest = rest.slice(length).trimStart();
  }
  return tokens;
}

function lengthOfToken(text: string): number | undefined {
  if (/^[$@%]\(/.test(text)) return endOfGroup(text, 1);
  if (!text.startsWith("'")) return /^(==|!=|[<>]=?|[!()]|[\w.-]+)/.exec(text)?.[0].length;
  // Quotes inside `$(…)` do not end the string.
  for (let index = 1; index < text.length; index++) {
    if (text[index] === "'") return index + 1;
    if (text.startsWith("$(", index)) index = (endOfGroup(text, index + 1) ?? text.length) - 1;
  }
  return undefined;
}
