// The rules of a live twin, from files or given inline, fitted to values that are not JSON.

import { resolve } from "node:path";
import { compilePath } from "../../parity/rules/paths.js";
import { type Mask, NO_RULES, type Rule, type Rules, readRules, rulesIn } from "../../parity/rules/rules.js";
import { stringifyExact } from "../../support/exact-json.js";
import { parseJson } from "../../support/json.js";
import { quote } from "../../support/text.js";
import { maskedFieldOf } from "./values.js";

export function rulesOf(
  { name, rules = [] }: { name: string; rules?: string | object },
  root: string,
): Rules {
  const given = joinedRules(
    [rules]
      .flat()
      .map((each) =>
        typeof each === "string"
          ? readRules(resolve(root, each), each)
          : rulesGivenAs(each, `"rules" of ${quote(name)}`),
      ),
  );
  const deltas = given.deltas.filter(({ data }) => !data.lines && data.recording === undefined);
  return { ...given, masks: given.masks.map(reachingIntoTags), deltas };
}

export function rulesGivenAs(data: object, source: string): Rules {
  return rulesIn(parseJson({ text: stringifyExact(data), encoding: "utf-8", bom: false }, source));
}

export function joinedRules(all: Rules[]): Rules {
  return {
    ...(all[0] ?? NO_RULES),
    masks: all.flatMap(({ masks }) => masks),
    deltas: all.flatMap(({ deltas }) => deltas),
    tables: Object.assign({}, ...all.map(({ tables }) => tables)),
    headers: new Set(all.flatMap(({ headers }) => [...headers])),
  };
}

/** The entries of a Set or a Map have no order. */
export function withCollections(rules: Rules): Rules {
  const masks = ["$..['$set']", "$..['$map']"].map(
    (path): Mask => ({
      data: { path, as: "unordered" },
      path: compilePath(path),
      route: undefined,
      pattern: undefined,
      place: () => ({ file: "" }),
    }),
  );
  return { ...rules, masks: [...rules.masks, ...masks] };
}

function reachingIntoTags(mask: Mask): Mask {
  if (mask.data.as === "ignored") return mask;
  const select: Mask["path"]["select"] = (root, found) =>
    mask.path.select(root, (location, value) => {
      const tag = maskedFieldOf(value);
      found(tag ? [...location, tag] : location, tag ? Object(value)[tag] : value);
    });
  return { ...mask, path: { ...mask.path, select } };
}

export function nameOfRule({ data }: Rule): string {
  const where = `${data.route === undefined ? "" : `${data.route} `}${data.path}`;
  return "as" in data ? `mask ${where} as ${data.as}` : `delta ${where} (${data.reason})`;
}
