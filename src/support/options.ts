// Checks what users pass to the library. Twin files run without a type check, so a misspelt
// option would otherwise weaken a twin without a word.

import { mistake } from "./errors.js";
import { didYouMean, quote } from "./text.js";

/** The longest delay that a Node timer can hold; a longer one fires at once. */
export const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** Each is a process with a service and a database, so a slip of the finger must not start thousands. */
export const MAX_WORKERS = 256;

export interface Expectation {
  expected: string;
  accepts(value: unknown): boolean;
}

export function expecting(expected: string, accepts: (value: unknown) => boolean): Expectation {
  return { expected, accepts };
}

export function optional({ expected, accepts }: Expectation): Expectation {
  return { expected, accepts: (value) => value === undefined || accepts(value) };
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function wholeNumber(min: number, max: number): Expectation {
  const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
  return expecting(
    `a whole number ${range}`,
    (n) => Number.isInteger(n) && Number(n) >= min && Number(n) <= max,
  );
}

export const aFunction = expecting("a function", (value) => typeof value === "function");
export const aName = expecting(
  "a non-empty string",
  (value) => typeof value === "string" && value.trim() !== "",
);
export const aCount = wholeNumber(1, Number.MAX_SAFE_INTEGER);
export const aTimeout = wholeNumber(1, MAX_TIMEOUT_MS);
export const aStringRecord = expecting(
  "an object of strings",
  (value) => isRecord(value) && Object.values(value).every((entry) => typeof entry === "string"),
);

export function checkValue(subject: string, value: unknown, { expected, accepts }: Expectation): void {
  if (accepts(value)) return;
  throw mistake(`${subject} is ${value === undefined ? "missing" : "not valid"}.`, `Give ${expected}.`);
}

export function checkOptions(owner: string, options: unknown, fields: Record<string, Expectation>): void {
  const names = Object.keys(fields);
  if (!isRecord(options)) {
    throw mistake(`${owner} needs an object of options.`, `Pass { ${names.join(", ")} }.`);
  }
  for (const key of Object.keys(options)) {
    if (names.includes(key)) continue;
    const fix = `${didYouMean(key, names)}The options are: ${names.join(", ")}.`;
    throw mistake(`${owner} has no option ${quote(key)}.`, fix);
  }
  for (const [key, expectation] of Object.entries(fields)) {
    checkValue(`${quote(key)} of ${owner}`, options[key], expectation);
  }
}
