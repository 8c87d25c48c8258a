// No system that keeps time as the recorded one did is blamed, whatever the pace of the two runs.

import fc from "fast-check";
import { expect, test } from "vitest";
import { IdTable } from "../../src/core/compare/id-table.js";
import { ClockCheck } from "../../src/parity/comparison/time/clock-check.js";
import { instantOf } from "../../src/parity/comparison/time/timestamps.js";

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const upTo = (max) => fc.noBias(fc.integer({ min: 0, max }));
const iso = (ms) => new Date(ms).toISOString();

const FORMATS = [
  iso,
  (ms) => Math.floor(ms / SECOND),
  (ms) => Math.round(ms / SECOND),
  (ms) => iso(ms).slice(0, 16),
];
const gap = fc.oneof(upTo(3), upTo(3 * SECOND), upTo(20 * MINUTE));
const exchange = fc.record({
  gaps: fc.tuple(gap, upTo(70)),
  took: fc.tuple(upTo(40), upTo(40)),
  isWrite: fc.boolean(),
  shows: fc.boolean(),
});
const scenario = fc.record({
  start: upTo(365 * DAY).map((ms) => Date.UTC(2025, 0) + ms),
  later: fc.oneof(upTo(5 * SECOND), upTo(900 * DAY)),
  booted: fc.tuple(upTo(9 * MINUTE), upTo(2 * SECOND)),
  offset: fc.constantFrom(0, 0, 30 * SECOND, 15 * MINUTE, HOUR, 30 * DAY, -7 * DAY),
  written: fc.constantFrom(...FORMATS),
  isTimed: fc.boolean(),
  exchanges: fc.array(exchange, { minLength: 1, maxLength: 8 }),
});

/** A write makes a row, and may show it. A read shows all rows: a seeded one, one from the start, and those. */
function causesIn({ start, later, booted, offset, written, isTimed, exchanges }, fault = (ms) => ms) {
  const lasted = exchanges.reduce((sum, { gaps, took }) => sum + gaps[0] + took[0], 0);
  const now = [start, start + lasted + later + booted[1]];
  const boots = now.map((ms, side) => ms - booted[side] - 1);
  const clocks = new ClockCheck(new IdTable(), { startedMs: boots[1] });
  const rows = [[1, 1].map(() => Date.UTC(2019, 4, 6, 7, 8, 9)), boots];
  return exchanges.flatMap(({ gaps, took, isWrite, shows }) => {
    const [recorded, replayed] = now.map((from, side) => ({ from, to: from + took[side] }));
    if (isWrite) rows.push([recorded.to + offset, fault(replayed.to + offset)]);
    clocks.read({
      recorded: isTimed ? { ...recorded, firstMs: start } : undefined,
      replayed,
      isWrite,
      request: { url: "/", headers: {} },
    });
    for (const side of [0, 1]) now[side] += took[side] + gaps[side];
    const shown = [...rows.entries()].slice(isWrite ? rows.length - Number(shows) : 0);
    return shown.flatMap(
      ([id, row]) =>
        clocks.mismatch(...row.map((ms) => instantOf(written(ms))), { name: "at", owner: { id } }) ?? [],
    );
  });
}

test("an honest system has no mismatch", () => {
  const property = fc.property(scenario, (given) => void expect(causesIn(given)).toEqual([]));
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("a clock that is frozen at 2001 meets one", () => {
  const property = fc.property(scenario, (given) => {
    const exchanges = [{ ...given.exchanges[0], isWrite: true, shows: true }];
    expect(causesIn({ ...given, exchanges }, () => 1e12)).toHaveLength(1);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
