// Stands in for Vitest while Stryker runs. Vitest loads all modules anew for each mutant; Mocha keeps them.

import { expect as jestExpect } from "expect";
import { bind } from "jest-each";

function withEach(name) {
  const define = (title, body) => globalThis[name](title, () => body());
  return Object.assign(define, { each: bind(define, false) });
}

export const describe = withEach("describe");
export const test = withEach("it");
export const expect = Object.assign((value) => jestExpect(value), jestExpect);
