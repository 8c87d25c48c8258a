// Holds a timestamp under its mask: to its format, and to the clock.

import type { Json } from "../../../support/exact-json.js";
import { type Location, valueAt } from "../../rules/paths.js";
import type { MaskData } from "../../rules/schema.js";
import type { ExchangeContext, Mismatch } from "../context.js";
import { instantOf, timestampFormat } from "./timestamps.js";

export function timestampMismatch(
  { clocks, recorded = null }: ExchangeContext,
  { moment, pattern }: Pick<MaskData, "moment" | "pattern">,
  expected: Json,
  actual: Json,
  location: Location,
): Mismatch | undefined {
  const [old, format] = [timestampFormat(expected), timestampFormat(actual)];
  if (old !== format) return { note: `It was ${old}, and is ${format ?? "no timestamp"}.` };
  const [was, now] = [instantOf(expected), instantOf(actual)];
  if (!was || !now || moment === "any") return undefined;
  const name = String(location.findLast((key) => typeof key === "string"));
  const field = { name: name + (pattern ?? ""), owner: valueAt(recorded, location.slice(0, -1)) };
  const objection = clocks.objection(was, now, field, moment === "clock");
  if (objection === undefined) return undefined;
  const looser = was.ms !== now.ms && clocks.showsClock(was, now) && moment === undefined ? "clock" : "any";
  return {
    note: `${objection} If that is right, use the mask`,
    mask: { as: "timestamp", pattern, moment: looser },
  };
}
