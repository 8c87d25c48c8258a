// Prepares the headers of an HTTP answer for comparison.

import { ruleOf } from "../values/markers.js";
import { shapeOf } from "../values/shapes.js";
import { partial } from "./matchers.js";

/** Only the headers that the model names count, in any letter case; `undefined` says that one is absent. */
export function alignHeaders(
  expected: Record<string, unknown>,
  headers: unknown,
): [Record<string, unknown>, object | undefined] {
  const rule = ruleOf(expected.headers);
  const named = rule?.kind === "partial" ? rule.fields : expected.headers;
  if (shapeOf(named) !== "object" || shapeOf(headers) !== "object") return [expected, undefined];
  const lowerCased = (fields: unknown): Record<string, unknown> =>
    Object.fromEntries(Object.entries(fields as object).map(([name, value]) => [name.toLowerCase(), value]));
  const [wanted, found] = [lowerCased(named), lowerCased(headers)];
  for (const [name, value] of Object.entries(wanted)) if (value === undefined) found[name] ??= undefined;
  return [{ ...expected, headers: partial(wanted) }, found];
}
