// The arbitrary for the values that were recorded in one place, and the one for a domain.

import { wordsOf } from "../../parity/comparison/ids/kinds.js";
import { type Json, stringifyExact } from "../../support/exact-json.js";
import { type Code, call, field, literal, object } from "./code.js";
import type { Domain } from "./domains.js";

const MAX_CONSTANTS = 8;
const MAX_DECIMALS = 6;
/** Twice this is still a safe integer. */
const MAX_NUMBER = 1e15;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const PROSE_FIELD =
  /^(title|name|text|description|comment|message|note|content|body|subject|q|query|search)$/;
const PROSE = /^\p{Lu}?\p{Ll}+( [\p{L}\d,.!?'-]+)+$/u;

export function oneOf(arbitraries: Code[]): Code {
  return arbitraries.length === 1 ? (arbitraries[0] as Code) : call("fc.oneof", ...arbitraries);
}

export function constants(values: Json[]): Code {
  return call(values.length === 1 ? "fc.constant" : "fc.constantFrom", ...values.map(literal));
}

/** Nothing where there is nothing to vary. A header, a cookie or a whole body `isVerbatim`, and has no range. */
export function rangeOf(recorded: Json[], name: string, isVerbatim: boolean): Code | undefined {
  const values = [...new Map(recorded.map((value) => [stringifyExact(value), value])).values()];
  const texts = values.filter((value) => typeof value === "string");
  // As an idempotency key is: new, or that of an earlier request.
  if (isVerbatim && values.every((value) => UUID.test(String(value)))) return "pool(fc.uuid())";
  const numbers = isVerbatim ? [] : values.filter(isRangeable);
  const isProse =
    !isVerbatim &&
    texts.length > 0 &&
    (PROSE_FIELD.test(wordsOf(name).at(-1) ?? "") || texts.every((text) => PROSE.test(text)));
  const hasBoolean = values.some((value) => typeof value === "boolean");
  const others = values.filter(
    (value) =>
      typeof value !== "boolean" &&
      !numbers.includes(value as number) &&
      !(isProse && typeof value === "string"),
  );
  if (values.length === 1 && others.length === 1) return undefined;
  return oneOf([
    ...(numbers.length > 0 ? [rangeOfNumbers(numbers)] : []),
    ...(isProse ? [call("textLike", ...texts.slice(0, MAX_CONSTANTS).map(literal))] : []),
    ...(hasBoolean ? ["fc.boolean()"] : []),
    ...(others.length > 0 ? [constants(others.slice(0, MAX_CONSTANTS))] : []),
  ]);
}

const decimalsOf = (number: number): number => /\.(\d+)$/.exec(String(number))?.[1]?.length ?? 0;

function isRangeable(value: Json): value is number {
  if (typeof value !== "number" || /e/.test(String(value)) || decimalsOf(value) > MAX_DECIMALS) return false;
  return Math.abs(value) * 10 ** (Number.isInteger(value) ? 0 : MAX_DECIMALS) < MAX_NUMBER;
}

function rangeOfNumbers(numbers: number[]): Code {
  const scale = 10 ** Math.max(...numbers.map(decimalsOf));
  const scaled = (number: number): number =>
    Math.max(-MAX_NUMBER, Math.min(MAX_NUMBER, Math.round(number * scale)));
  const range = `around(${scaled(Math.min(...numbers))}, ${scaled(Math.max(...numbers))})`;
  return scale === 1 ? range : `${range}.map((n) => n / ${scale})`;
}

export function arbitraryOf(
  domain: Domain,
  { isMade, isRetired }: { isMade: boolean; isRetired: boolean },
): Code {
  const { name, values, example, isCredential, isInEnvironment } = domain;
  const unknown = isCredential ? "unknown" : unknownLike(example);
  if (isInEnvironment) return constants(values.length > 0 ? values : [example]);
  if (isMade) {
    const options = object([field("unknown", literal(unknown)), ...(isRetired ? ["gone: true"] : [])]);
    return oneOf([call("ref", literal(name), options), ...(values.length > 0 ? [constants(values)] : [])]);
  }
  if (isCredential) return constants([unknown]);
  const known = call("mostly", constants(values.length > 0 ? values : [example]), constants([unknown]));
  // So that a step often names what an earlier one has named.
  return values.length > 1 ? call("pool", known) : known;
}

/** Without the values that are unknown or gone. */
export function knownArbitraryOf({ name, values, example }: Domain, isMade: boolean): Code {
  return isMade ? call("ref", literal(name)) : constants(values.length > 0 ? values : [example]);
}

/** In the format of the example, so that it is looked up rather than refused. */
function unknownLike(example: Json): Json {
  if (typeof example !== "string") return 10 ** Math.min(15, Math.max(6, String(example).length + 1)) - 1;
  if (UUID.test(example)) return "00000000-0000-4000-8000-000000000000";
  const last = /[a-z]*\d[a-z\d]*$/i;
  return last.test(example) ? example.replace(last, (run) => "9".repeat(Math.max(6, run.length))) : "unknown";
}
