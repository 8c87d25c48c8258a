// Renders values and paths for people, on one line.

import { messageOf } from "../../support/errors.js";
import { shorten } from "../../support/text.js";
import { asSeen } from "./copy.js";
import { classOf } from "./fields.js";
import { isError } from "./instances.js";
import { ABSENT, type Path, ruleOf, Thrown } from "./markers.js";
import { kindOfId } from "./model-ids.js";
import { contentOf, shapeOf } from "./shapes.js";

const MAX_LENGTH = 400;
const MAX_DEPTH = 8;
const MAX_ITEMS = 50;
const PLAIN_KEY = /^[A-Za-z_$][\w$]*$/;

export function show(value: unknown): string {
  return shorten(render(value, 0), MAX_LENGTH);
}

export function showPath(path: Path): string {
  return path
    .map((key) =>
      key === "*" ? "[*]" : typeof key === "string" && PLAIN_KEY.test(key) ? `.${key}` : `[${show(key)}]`,
    )
    .join("");
}

function render(value: unknown, depth: number): string {
  if (value === ABSENT) return "(absent)";
  if (value instanceof Thrown)
    return `throws ${isError(value.error) ? `${value.error.name}: ` : ""}${messageOf(value.error)}`;
  const inner = (part: unknown): string => (depth < MAX_DEPTH ? render(part, depth + 1) : "…");
  const rule = ruleOf(value);
  if (rule) return `${rule.kind}(${list(rule.args, inner)})`;
  switch (shapeOf(value)) {
    case "array":
      return `[${list([...(value as unknown[])], inner)}]`;
    case "set":
      return `Set [${list([...(value as Set<unknown>)], inner)}]`;
    case "map":
      return `Map ${braced(list([...(value as Map<unknown, unknown>)], ([key, item]) => `${inner(key)} => ${inner(item)}`))}`;
    case "object":
      return braced(
        list(
          Object.entries(value as object),
          ([key, item]) => `${PLAIN_KEY.test(key) ? key : inner(key)}: ${inner(item)}`,
        ),
      );
    case "atom":
      return contentOf(value) ?? "";
    case "opaque": {
      if (typeof value === "function") return `[function ${value.name}]`;
      const seen = asSeen(value);
      return shapeOf(seen) === "object" ? `${classOf(value)} ${render(seen, depth)}` : classOf(value);
    }
    default:
      if (typeof value === "string") return kindOfId(value) ? value : JSON.stringify(value);
      return typeof value === "bigint" ? `${value}n` : String(value);
  }
}

function list<Item>(items: Item[], renderItem: (item: Item) => string): string {
  const rest = items.length > MAX_ITEMS ? [`… ${items.length - MAX_ITEMS} more`] : [];
  return [...items.slice(0, MAX_ITEMS).map(renderItem), ...rest].join(", ");
}

function braced(content: string): string {
  return content === "" ? "{}" : `{ ${content} }`;
}
