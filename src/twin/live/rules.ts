// The rules of a live twin, from a file or given inline, fitted to values that are not JSON.

import { resolve } from "node:path";
import { compilePath } from "../../parity/rules/paths.js";
import { type Mask, NO_RULES, type Rule, type Rules, readRules, rulesIn } from "../../parity/rules/rules.js";
import { stringifyExact } from "../../support/exact-json.js";
import { parseJson } from "../../support/json.js";
import { quote } from "../../support/text.js";
import type { Definition } from "../definition.js";
import { maskedFieldOf } from "./values.js";

export function rulesOf({ name, rules }: Definition, root: string): Rules {
  const given =
    rules === undefined
      ? NO_RULES
      : typeof rules === "string"
        ? readRules(resolve(root, rules), rules)
        : rulesIn(
            parseJson(
              { text: stringifyExact(rules), encoding: "utf-8", bom: false },
              `"rules" of ${quote(name)}`,
            ),
          );
  return { ...given, masks: given.masks.map(reachingIntoTags) };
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
