// The rows that the two systems change and the calls that they make, as parts of their answers, as replay has them.

import { setTimeout as sleep } from "node:timers/promises";
import { liveEffects } from "../../parity/comparison/answer-json.js";
import { credentialsIn } from "../../parity/comparison/credentials/find.js";
import { markCredentialsInClear } from "../../parity/comparison/credentials/in-clear.js";
import { alignEffects, routeOfCall } from "../../parity/comparison/effects.js";
import { netRows, rowsEvent } from "../../parity/events/rows.js";
import type { Rules } from "../../parity/rules/rules.js";
import type { Tables } from "../../parity/rules/schema.js";
import { Settling } from "../../parity/settling.js";
import { headersOf } from "../../parity/wire.js";
import type { Effects } from "../../systems/effects.js";
import type { Capture, CapturedPart } from "./capture.js";

const SETTLE_MS = 50;
/** For the system that has done less to catch up. */
const CATCH_UP_MS = 500;
const POLL_MS = 5;
/** After so many waits in vain for one table or dependency, it is no matter of time. */
const MAX_MISSES = 2;

type Pair<Value> = [old: Value, now: Value];
type Source = () => Promise<Effects | undefined>;

const NONE: Effects = { changes: undefined, calls: undefined };

export class EffectWatcher {
  /** Known once `forget` has run. */
  isWatching = false;
  readonly #sources: Pair<Source>;
  readonly #rules: Rules;
  readonly #note: (text: string) => void;
  readonly #settling = new Settling();
  readonly #misses = new Map<string, number>();
  /** By the key of each call. A reading that is taken again keeps those of its earlier attempts. */
  readonly #taken = new Map<string, Pair<Effects>>();
  #comparesRows: boolean | undefined;

  constructor(sources: Pair<Source>, rules: Rules, note: (text: string) => void) {
    [this.#sources, this.#rules, this.#note] = [sources, rules, note];
  }

  /** Drops what a reset or a restart has caused. */
  async forget(): Promise<void> {
    this.#taken.clear();
    const [old, now] = await Promise.all(this.#sources.map((take) => take()));
    if (this.#comparesRows === undefined && !old?.changes !== !now?.changes)
      this.#note("Rows are not compared: only one of the two systems has a postgres().");
    this.#comparesRows = Boolean(old?.changes && now?.changes);
    this.isWatching = this.#comparesRows || Boolean(old && now && (old.calls ?? now.calls));
  }

  /** Those of one call on both systems. Or on the old one alone, beside those that it had `earlier`. */
  async take(key: string, { parts }: Capture, earlier?: Effects): Promise<Pair<Effects>> {
    const { method = "CALL", path = "/" } = parts[0]?.request ?? {};
    const route = routeOfCall({ method, url: path });
    let taken = this.#taken.get(key) ?? [NONE, earlier ?? NONE];
    const read = async (): Promise<boolean> => {
      const [old, now] = await Promise.all([this.#sources[0](), earlier ? NONE : this.#sources[1]()]);
      taken = [this.#joined(taken[0], old), this.#joined(taken[1], now)];
      return [old, now].some((each) => each?.changes?.length || each?.calls?.length);
    };
    const readLate = async (ms: number): Promise<void> => {
      await sleep(ms);
      if (await read()) this.#settling.noteLate(route);
    };
    await read();
    if (this.#settling.isDue(route)) await readLate(SETTLE_MS);
    const deadline = performance.now() + CATCH_UP_MS;
    while (this.#unequalIn(taken).length > 0 && performance.now() < deadline) await readLate(POLL_MS);
    for (const name of this.#unequalIn(taken)) this.#misses.set(name, (this.#misses.get(name) ?? 0) + 1);
    this.#taken.set(key, taken);
    return taken;
  }

  /** Copies, whose first parts have the effects. */
  addedTo(captures: Pair<Capture>, effects: Pair<Effects>): Pair<Capture> {
    const [old, now] = captures.map(({ parts: [first] }, at) => {
      const { changes = [], calls = [] } = effects[at] as Effects;
      const made = calls.map(({ rawHeaders, body, ...call }) => ({
        ...call,
        status: 0,
        body: Buffer.from(body),
        headers: headersOf(rawHeaders),
      }));
      const rows = rowsEvent(netRows(changes, this.#tablesOf(at)));
      const { events: _, ...json } = liveEffects([...made, ...(rows ? [rows] : [])], this.#rules.headers);
      return { ...first?.json, ...json };
    }) as Pair<CapturedPart["json"]>;
    // What only one system was sent, it has issued itself.
    const sent = now.rows
      ? credentialsIn({ body: captures[1].sent }, "request").filter(({ value }) =>
          captures[0].sent.includes(value),
        )
      : [];
    markCredentialsInClear(
      old,
      now,
      sent.map(({ name, value }) => ({ name, old: [value], now: value })),
    );
    alignEffects(old, now);
    return captures.map((capture, at) => ({
      ...capture,
      parts: capture.parts.map((part, place) =>
        place === 0 ? { ...part, json: at === 0 ? old : now } : part,
      ),
    })) as Pair<Capture>;
  }

  #tablesOf(side: number): Tables | undefined {
    return side === 0 ? undefined : this.#rules.tables;
  }

  #joined({ changes = [], calls = [] }: Effects, more = NONE): Effects {
    return {
      changes: this.#comparesRows ? changes.concat(more.changes ?? []) : [],
      calls: calls.concat(more.calls ?? []),
    };
  }

  /** The tables and dependencies that are worth a wait, since one system has done more there. */
  #unequalIn(pair: Pair<Effects>): string[] {
    const balance = new Map<string, number>();
    for (const [side, { changes = [], calls = [] }] of pair.entries()) {
      const tables = Object.entries(netRows(changes, this.#tablesOf(side)));
      const names = [
        ...calls.map(({ dependency }) => dependency),
        ...tables.flatMap(([table, lists]) =>
          Object.values(lists)
            .flat()
            .map(() => table),
        ),
      ];
      for (const name of names) balance.set(name, (balance.get(name) ?? 0) + (side === 0 ? 1 : -1));
    }
    return [...balance.keys()].filter(
      (name) => balance.get(name) !== 0 && (this.#misses.get(name) ?? 0) < MAX_MISSES,
    );
  }
}
