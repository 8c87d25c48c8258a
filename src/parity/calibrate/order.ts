// Finds arrays whose elements came in another order, and puts them back, so that like is compared with like.

import { fieldOf, isObject, type Json } from "../../support/exact-json.js";
import { groupBy, unique } from "../../support/lists.js";
import type { ExchangeContext } from "../comparison/context.js";
import { isIdName } from "../comparison/ids/kinds.js";
import { timestampFormat } from "../comparison/time/timestamps.js";
import { type MaskTree, maskTreeOf } from "../rules/mask-tree.js";
import { fieldAt, type Location, leavesUnder, pathText } from "../rules/paths.js";
import { neutral } from "../shrink/symptom.js";

export interface Aligned {
  actual: Json;
  /** For each recorded element, where it stands now. */
  orders: { location: Location; order: number[] }[];
  /** The paths of arrays whose elements cannot be paired. What differs inside them proves nothing. */
  unpaired: string[];
}

/** One field of all elements, as recorded and as it is now. */
interface Column {
  old: string[];
  now: string[];
  isChosen: boolean;
}

export function align(recorded: Json, actual: Json, context: ExchangeContext): Aligned {
  const found: Omit<Aligned, "actual"> = { orders: [], unpaired: [] };
  const visit = (old: Json | undefined, now: Json, location: Location, tree: MaskTree | undefined): Json => {
    if (tree?.mask) return now;
    const inner = (before: Json | undefined, child: Json, key: string | number): Json =>
      visit(before, child, [...location, key], tree?.children?.get(key));
    if (isObject(old) && isObject(now))
      return Object.fromEntries(
        Object.entries(now).map(([key, field]) => [key, inner(fieldOf(old, key), field, key)]),
      );
    if (!Array.isArray(old) || !Array.isArray(now)) return now;
    const order =
      old.length === now.length ? orderOf(columnsOf(old, now, location, context), old.length) : undefined;
    if (!order) {
      found.unpaired.push(pathText(location, true));
      return now;
    }
    if (order.some((other, at) => other !== at)) found.orders.push({ location, order });
    return order.map((other, at) => inner(old[at], now[other] as Json, at));
  };
  return { actual: visit(recorded, actual, [], maskTreeOf(context.masks, recorded, [])), ...found };
}

function columnsOf(old: Json[], now: Json[], location: Location, context: ExchangeContext): Column[] {
  if (old.length < 2) return [];
  const rowsOf = (items: Json[]) => items.map((item) => groupBy(leavesUnder(item), ([at]) => pathText(at)));
  const [before, after] = [
    rowsOf(old),
    rowsOf(now.map((item, at) => neutral(item, [...location, at], context))),
  ];
  return unique(before.flatMap((row) => [...row.keys()])).map((path) => {
    const cells = (rows: typeof before): string[] =>
      rows.map((row) => JSON.stringify((row.get(path) ?? []).map(([, value]) => String(value)).sort()));
    const [at = [], value] = before.find((row) => row.has(path))?.get(path)?.[0] ?? [];
    return {
      old: cells(before),
      now: cells(after),
      isChosen: isIdName(fieldAt(at)) || timestampFormat(value) !== undefined,
    };
  });
}

/** By the fields that hold the same values as before, in whatever order. */
function orderOf(columns: Column[], length: number): number[] | undefined {
  const indexes = Array.from({ length }, (_, at) => at);
  const isUnique = (cells: string[]): boolean => new Set(cells).size === length;
  const kept = columns.filter(({ old, now }) => old.toSorted().join() === now.toSorted().join());
  // A field that tells all elements apart is trusted over one that may agree by chance.
  const keys = kept.some(({ old }) => isUnique(old)) ? kept.filter(({ old }) => isUnique(old)) : kept;
  if (keys.some(({ old, now }) => isUnique(old) && old.join() === now.join())) return indexes;
  const places = groupBy(indexes.toReversed(), (at) => keys.map(({ now }) => now[at]).join());
  const order = indexes.map((at) => places.get(keys.map(({ old }) => old[at]).join())?.pop() ?? -1);
  if (order.includes(-1)) return undefined;
  if (keys.some(({ old }) => isUnique(old))) return order;
  const isDisplaced = ({ old, now, isChosen }: Column): boolean => {
    const known = new Set(isChosen || !isUnique(old) ? [] : old);
    return order.some((other, at) => now[other] !== old[at] && known.has(now[other] as string));
  };
  return columns.some(isDisplaced) ? undefined : order;
}
