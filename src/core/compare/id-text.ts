// Holds an expected string that has ids in it against an actual value.

import { escapeRegExp } from "../../support/text.js";
import { canBeId, splitAtIds } from "../values/model-ids.js";
import type { IdConflict, IdTable, Proposal } from "./id-table.js";

/** Why it does not fit. `text` is what was expected, with real ids. */
export type IdCause = IdConflict | { kind: "no-id" } | { kind: "other-text"; text: string };

/** It fits if the proposals are bound. */
type Fit = Proposal[] | IdCause;

/** `textual` says that even a whole id stands as text here. */
export function fitIds(expected: string, actual: unknown, ids: IdTable, textual: boolean): Fit {
  if (ids.has(expected)) return propose(expected, actual, textual, ids);
  const parts = splitAtIds(expected);
  const open = parts.filter((part) => ids.has(part) && !ids.bindingOf(part));
  const cut = (shortest: number): string[] | undefined => {
    const patternOf = (part: string): string =>
      open.includes(part)
        ? `(.{${part === open[0] ? shortest : 1},}?)`
        : escapeRegExp(String(ids.toReal(part)));
    const pattern = new RegExp(`^${parts.map(patternOf).join("")}$`, "s");
    return typeof actual === "string" ? pattern.exec(actual)?.slice(1) : undefined;
  };
  const found = cut(1);
  if (!found) return { kind: "other-text", text: ids.toReal(expected) };
  const fitOf = (values: string[], at: number): Fit => propose(open[at] as string, values[at], true, ids);
  // Ids may hold what stands between them. Each cut is a choice for the first, which leaves fewer for the others.
  const cuts: string[][] = [];
  for (let next = open[1] && found; next; next = cut((next[0] as string).length + 1)) cuts.push(next);
  const choices = cuts.map((each) => fitOf(each, 0)).filter((fit) => Array.isArray(fit));
  if (cuts.length > 1 && choices.length > 0) return choices.flat();
  const fits = open.map((_, at) => fitOf(found, at));
  return fits.find((fit) => !Array.isArray(fit)) ?? (fits.flat() as Proposal[]);
}

function propose(id: string, real: unknown, textual: boolean, ids: IdTable): Fit {
  if (!canBeId(real)) return { kind: "no-id" };
  const bound = ids.bindingOf(id);
  // The first whole value settles whether the id is a number or a string.
  const isNews = !bound || (bound.textual && !textual);
  return ids.conflictOf(id, { real, textual }) ?? (isNews ? [{ id, real, textual }] : []);
}
