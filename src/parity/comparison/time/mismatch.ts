// Holds a timestamp under its mask: to its format, and to the clock.

import type { Json } from "../../../support/exact-json.js";
import { fieldAt, type Location, valueAt } from "../../rules/paths.js";
import type { MaskData } from "../../rules/schema.js";
import type { ExchangeContext } from "../context.js";
import type { LeafMismatch } from "../difference.js";
import { instantOf, timestampFormat } from "./timestamps.js";

export function timestampMismatch(
  { clocks, recorded = null }: ExchangeContext,
  { moment, pattern }: Pick<MaskData, "moment" | "pattern">,
  expected: Json,
  actual: Json,
  location: Location,
): LeafMismatch | undefined {
  const [old, format] = [timestampFormat(expected), timestampFormat(actual)];
  if (old !== format) return { kind: "format", was: String(old), now: format };
  const [was, now] = [instantOf(expected, old), instantOf(actual, format)];
  if (!was || !now || moment === "any") return undefined;
  const field = {
    name: fieldAt(location) + (pattern ?? ""),
    owner: valueAt(recorded, location.slice(0, -1)),
  };
  const cause = clocks.mismatch(was, now, field, moment === "clock");
  if (!cause) return undefined;
  const looser = was.ms !== now.ms && clocks.showsClock(was, now) && moment === undefined ? "clock" : "any";
  return { ...cause, mask: { as: "timestamp", pattern, moment: looser } };
}
