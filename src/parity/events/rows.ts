// What a request has done to the database, however many statements it took: { table: { inserted, updated, deleted } }.

import { setField } from "../../core/values/copy.js";
import { fieldOf, type JsonObject, parseExact, stringifyExact } from "../../support/exact-json.js";
import { addTo, groupBy } from "../../support/lists.js";
import type { RowChange } from "../../systems/effects.js";
import { checkNesting, jsonIn } from "../comparison/bodies.js";
import type { Tables } from "../rules/schema.js";
import type { WireEvent } from "../wire.js";

export type Rows = Record<string, Partial<Record<"inserted" | "updated" | "deleted", JsonObject[]>>>;

/** Tables and columns get back the names that `renamed` says they had. */
export function netRows(changes: RowChange[], renamed: Tables = {}): Rows {
  const rows: Rows = {};
  for (const [table, own] of groupBy(changes, (change) => change.table)) {
    const [name, { columns = {} }] = Object.entries(renamed).find(
      ([old, { now = old }]) => now === table,
    ) ?? [table, {}];
    const oldNames = new Map(Object.entries(columns).map(([old, now]) => [now, old]));
    const named = (row: JsonObject): JsonObject =>
      Object.fromEntries(
        Object.entries(row).map(([column, value]) => [oldNames.get(column) ?? column, value]),
      );
    for (const [action, row] of netOf(own)) {
      if (!Object.hasOwn(rows, name)) setField(rows, name, {});
      const lists = rows[name] as Rows[string];
      lists[action] ??= [];
      lists[action].push(oldNames.size > 0 ? named(row) : row);
    }
  }
  return rows;
}

/** Nothing if no row has changed. */
export function rowsEvent(rows: Rows, lateMs?: number): WireEvent | undefined {
  if (Object.keys(rows).length === 0) return undefined;
  return { database: "postgres", lateMs, headers: {}, body: Buffer.from(stringifyExact(rows)) };
}

/** A row that came and went cancels out. Of the rest, one that went and one that came with the same key are an update. */
function* netOf(changes: RowChange[]): Generator<[action: keyof Rows[string], row: JsonObject]> {
  const balance = new Map<string, number>();
  for (const { was, now } of changes) {
    if (was !== null) balance.set(was, (balance.get(was) ?? 0) - 1);
    if (now !== null) balance.set(now, (balance.get(now) ?? 0) + 1);
  }
  const { key } = changes[0] as RowChange;
  const [gone, come] = [new Map<string, JsonObject[]>(), [] as [string, JsonObject][]];
  for (const [text, times] of balance) {
    if (times === 0) continue;
    checkNesting(text);
    const row = parseExact(text) as JsonObject;
    // JSON that is kept as text is compared by its structure too.
    for (const [column, value] of Object.entries(row))
      if (typeof value === "string" && /^[[{]/.test(value))
        setField(row, column, jsonIn(value, false) ?? value);
    const identity =
      key.length === 0 ? text : stringifyExact(key.map((column) => fieldOf(row, column) ?? null));
    for (let left = Math.abs(times); left > 0; left--)
      if (times > 0) come.push([identity, row]);
      else addTo(gone, identity, row);
  }
  for (const [identity, row] of come) yield [gone.get(identity)?.pop() ? "updated" : "inserted", row];
  for (const row of [...gone.values()].flat()) yield ["deleted", row];
}
