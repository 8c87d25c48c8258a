// Holds an expected string that has ids in it against an actual value.

import { escapeRegExp } from "../../support/text.js";
import { canBeId, splitAtIds } from "../values/model-ids.js";
import type { Binding, IdTable } from "./id-table.js";

export const TAKEN = "that is already the id of";

export interface Proposal extends Binding {
  id: string;
}

/** It fits if the proposals are bound; or, as a string, why it does not. */
type Fit = Proposal[] | string;

/** Nothing if `expected` holds no id. `textual` says that even a whole id stands as text here. */
export function fitIds(expected: string, actual: unknown, ids: IdTable, textual: boolean): Fit | undefined {
  const parts = splitAtIds(expected);
  const used = parts.filter((part) => ids.has(part));
  if (used.length === 0) return undefined;
  if (expected === used[0]) return offer({ id: expected, real: actual, textual }, ids);

  const open = used.filter((id) => !ids.bindingOf(id));
  const cut = (shortest: number): string[] | undefined => {
    const patternOf = (part: string): string =>
      open.includes(part)
        ? `(.{${part === open[0] ? shortest : 1},}?)`
        : escapeRegExp(String(ids.toReal(part)));
    const pattern = new RegExp(`^${parts.map(patternOf).join("")}$`, "s");
    return typeof actual === "string" ? pattern.exec(actual)?.slice(1) : undefined;
  };
  const found = cut(1);
  if (!found) return `with real ids, ${JSON.stringify(ids.toReal(expected))} was expected`;
  const offerOf = (values: string[], index: number): Fit =>
    offer({ id: open[index] as string, real: values[index], textual: true }, ids);
  // Ids may hold what stands between them. Each cut is a choice for the first, which leaves fewer for the others.
  const cuts: string[][] = [];
  for (let next = open[1] && found; next; next = cut((next[0] as string).length + 1)) cuts.push(next);
  const choices = cuts.map((each) => offerOf(each, 0)).filter((fit) => typeof fit !== "string");
  if (cuts.length > 1 && choices.length > 0) return choices.flat();
  const fits = open.map((_, index) => offerOf(found, index));
  return fits.find((fit) => typeof fit === "string") ?? (fits.flat() as Proposal[]);
}

function offer({ id, real, textual }: { id: string; real: unknown; textual: boolean }, ids: IdTable): Fit {
  if (!canBeId(real)) return "an id is a string or a number";
  const bound = ids.bindingOf(id);
  if (!bound) {
    const rival = ids.rivalOf(id, real);
    return rival ? `${TAKEN} ${rival}` : [{ id, real, textual }];
  }
  const isSame = bound.textual || textual ? String(bound.real) === String(real) : bound.real === real;
  if (!isSame)
    return `${id} stands for ${typeof bound.real === "string" ? JSON.stringify(bound.real) : bound.real}`;
  // The first whole value settles whether the id is a number or a string.
  return bound.textual && !textual ? [{ id, real, textual }] : [];
}
