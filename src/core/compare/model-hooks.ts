// How the walk reads what a model expects. An id that is not bound yet fits any free value, and is proposed for it.
// Of an HTTP answer, only the parts that the model names are compared.

import { mistake } from "../../support/errors.js";
import { asSeen } from "../values/copy.js";
import { type HttpAnswer, isHttpAnswer, markAsHttpAnswer } from "../values/http-answer.js";
import { ABSENT, ruleOf } from "../values/markers.js";
import { splitAtIds } from "../values/model-ids.js";
import { shapeOf } from "../values/shapes.js";
import type { IdTable } from "./id-table.js";
import { fitIds, type IdCause } from "./id-text.js";
import { partial } from "./matchers.js";
import { type Hooks, type MatcherMethods, matcher } from "./walk.js";

const MAX_DEPTH = 200;

export const MODEL_HOOKS: Hooks<IdCause> = {
  matcherFor({ path, ids }, expected, actual) {
    if (path.length > MAX_DEPTH) {
      const message = `An expected value is circular, or nests deeper than ${MAX_DEPTH} levels.`;
      throw mistake(message, "Compare a flatter view of it.");
    }
    if (typeof expected === "string") return knownIdsIn(expected, ids).length > 0 ? TEXT_WITH_IDS : undefined;
    const isHttp = isHttpAnswer(actual, path.length === 0) && shapeOf(actual) === "object";
    return isHttp && shapeOf(asSeen(expected)) === "object" ? HTTP_ANSWER : undefined;
  },
  isLiteral: (expected) =>
    typeof expected === "number" || typeof expected === "boolean" || expected === undefined,
  keyFor({ ids }, key, isText) {
    if (typeof key !== "string") return shapeOf(key) === "primitive" ? key : ABSENT;
    const used = knownIdsIn(key, ids);
    if (used.length === 0) return key;
    if (used.some((id) => ids.bindingOf(id)?.textual !== false)) return ABSENT;
    return isText ? String(ids.toReal(key)) : ids.toReal(key);
  },
  toSeen: ({ ids }, actual) => ids.toModel(actual),
};

function knownIdsIn(text: string, ids: IdTable): string[] {
  return splitAtIds(text).filter((part) => ids.has(part));
}

const TEXT_WITH_IDS: MatcherMethods<IdCause> = {
  match(walk, { expected, actual, leniency }) {
    const fit = fitIds(expected as string, actual, walk.ids, leniency.textual ?? false);
    if (!Array.isArray(fit)) return walk.differ(expected, actual, fit);
    walk.proposals.push(...fit);
    return walk.settle(true, expected, expected);
  },
};

const HTTP_ANSWER: MatcherMethods<IdCause> = {
  match(walk, { expected, actual }) {
    const [wanted, found] = [{ ...(asSeen(expected) as Partial<HttpAnswer>) }, { ...(actual as HttpAnswer) }];
    if ("headers" in wanted) {
      const [named, given] = alignHeaders(wanted.headers, found.headers);
      Object.assign(wanted, { headers: asText(named) });
      Object.assign(found, { headers: given });
    }
    return markAsHttpAnswer(walk.visitObject(wanted, found, { extraFields: true }));
  },
};

/** Only the headers that the model names count, in any letter case; `undefined` says that one is absent. */
function alignHeaders(expected: unknown, actual: unknown): [expected: unknown, actual: unknown] {
  const rule = ruleOf(expected);
  const named = rule?.kind === "partial" ? rule.args[0] : expected;
  if (shapeOf(named) !== "object" || shapeOf(actual) !== "object") return [expected, actual];
  const lowerCased = (fields: unknown): Record<string, unknown> =>
    Object.fromEntries(Object.entries(fields as object).map(([name, value]) => [name.toLowerCase(), value]));
  const [wanted, found] = [lowerCased(named), lowerCased(actual)];
  for (const [name, value] of Object.entries(wanted)) if (value === undefined) found[name] ??= undefined;
  return [partial(wanted), found];
}

/** A header holds even a numeric id as text. */
function asText(headers: unknown): unknown {
  return matcher({
    kind: "headers",
    args: [headers],
    match: (walk, { actual }) => walk.visit(headers, actual, { textual: true }),
  });
}
