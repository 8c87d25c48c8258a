// Makes copies of a model's functions that report each branch and comparison. The copies only guide the
// search: what the system is held against always comes from the user's own functions.

import type { AnyNode, Node } from "acorn";
import { ancestor } from "acorn-walk";
import { oneLine, shorten } from "../../support/text.js";
import { type AnyFunction, type Parsed, reachedFrom, type UserFunction } from "./functions.js";

const PROBE = "__lackmus";
const COMPARING = new Set(["<", "<=", ">", ">=", "==", "===", "!=", "!=="]);
const MAX_COMPARISONS = 32;
const MAX_CONDITION_LENGTH = 80;

export interface ProbedComparison {
  site: number;
  left: unknown;
  right: unknown;
}

/** What one run of probed code did. */
export interface ExecutionPath {
  /** Each as `2 * site`, plus 1 if its condition was true. */
  branches: number[];
  /** How often each of them was taken. */
  counts: number[];
  comparisons: ProbedComparison[];
}

interface Insertion {
  at: number;
  text: string;
  /** Orders insertions at one place, so that brackets nest. */
  rank: number;
}

export class Probes {
  path: ExecutionPath = { branches: [], counts: [], comparisons: [] };
  /** The text of each `if` and `?:`, by site. */
  readonly conditions = new Map<number, string>();
  readonly #copies = new Map<AnyFunction, AnyFunction>();
  readonly #lefts: unknown[] = [];
  #sites = 0;

  /** The function itself where no copy can be made. */
  copyOf<Original extends AnyFunction>(code: Original): Original {
    if (!this.#copies.has(code)) {
      const reached = new Map(reachedFrom([code]).map((each) => [each.code, each]));
      this.#build(reached.get(code) as UserFunction, reached);
    }
    return this.#copies.get(code) as Original;
  }

  begin(): ExecutionPath {
    this.path = { branches: [], counts: [], comparisons: [] };
    return this.path;
  }

  branch<T>(site: number, condition: T): T {
    const branch = 2 * site + (condition ? 1 : 0);
    const { branches, counts } = this.path;
    const known = branches.indexOf(branch);
    const index = known < 0 ? branches.push(branch) - 1 : known;
    counts[index] = (counts[index] ?? 0) + 1;
    return condition;
  }

  left<T>(site: number, value: T): T {
    this.#lefts[site] = value;
    return value;
  }

  right<T>(site: number, value: T): T {
    const { comparisons } = this.path;
    if (comparisons.length < MAX_COMPARISONS)
      comparisons.push({ site, left: this.#lefts[site], right: value });
    return value;
  }

  #build({ code, parsed, references }: UserFunction, reached: Map<unknown, UserFunction>): AnyFunction {
    const known = this.#copies.get(code);
    if (known) return known;
    // Stays so while the copy is made, which ends a cycle of helpers, and for good if it cannot be made.
    this.#copies.set(code, code);
    if (!parsed || parsed.tree.type === "ClassExpression" || Object.keys(code).length > 0) return code;
    const variables = new Map<string, unknown>();
    for (const { name, member, value } of references) {
      const helper = reached.get(value);
      const copy = helper ? this.#build(helper, reached) : value;
      if (member === undefined) variables.set(name, copy);
      else if (copy !== value)
        variables.set(name, Object.create(variables.get(name) as object, { [member]: { value: copy } }));
    }
    try {
      const body = `"use strict"; return ${this.#instrument(parsed)}`;
      this.#copies.set(code, new Function(PROBE, ...variables.keys(), body)(this, ...variables.values()));
    } catch {
      // Sloppy code, or a Node that forbids making code from text.
    }
    return this.#copies.get(code) as AnyFunction;
  }

  #instrument({ text, tree }: Parsed): string {
    const insertions: Insertion[] = [];
    // Inner nodes are visited first, so a later bracket goes around the earlier ones.
    const wrap = (method: string, site: number, { start, end }: Node): void => {
      const rank = insertions.length + 1;
      insertions.push({ at: start, text: ` ${PROBE}.${method}(${site}, (`, rank: 1 / rank });
      insertions.push({ at: end, text: "))", rank: -1 / rank });
    };
    const compare = (left: Node, right: Node): void => {
      wrap("left", this.#sites, left);
      wrap("right", this.#sites++, right);
    };
    const decide = ({ test }: { test: Node }): void => {
      const condition = oneLine(text.slice(test.start, test.end));
      this.conditions.set(this.#sites, shorten(condition, MAX_CONDITION_LENGTH));
      wrap("branch", this.#sites++, test);
    };
    ancestor(tree, {
      IfStatement: decide,
      ConditionalExpression: decide,
      LogicalExpression: ({ left }) => wrap("branch", this.#sites++, left),
      SwitchStatement: ({ cases }) => {
        for (const { start } of cases.flatMap(({ consequent }) => consequent.slice(0, 1)))
          insertions.push({ at: start, text: ` ${PROBE}.branch(${this.#sites++}, true); `, rank: 0 });
      },
      BinaryExpression: ({ operator, left, right }, _state, ancestors) => {
        if (COMPARING.has(operator) && ancestors.at(-2)?.type !== "ForStatement") compare(left, right);
      },
      // A cap is a comparison too.
      CallExpression: ({ callee, arguments: operands }) => {
        const isCap = /^Math\.m(in|ax)$/.test(text.slice(callee.start, callee.end));
        if (isCap && operands.length === 2 && operands.every(({ type }) => type !== "SpreadElement"))
          compare(...(operands as [AnyNode, AnyNode]));
      },
    });
    return insertions
      .toSorted((a, b) => b.at - a.at || b.rank - a.rank)
      .reduce((code, { at, text: inserted }) => code.slice(0, at) + inserted + code.slice(at), text);
  }
}
