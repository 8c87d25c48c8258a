// One round of readings: what is read, in which batches, and how long an observer with `eventually` waits.

import { describe, expect, test } from "vitest";
import { ObserverRound } from "../../../src/core/step/observers.js";
import { Thrown } from "../../../src/core/values/markers.js";
import { A, B, fakeClock, inTurn, observer, scriptedOracle, throwing, worldWith } from "./scripted.js";

const zero = (name, options) => observer(name, { model: () => 0, real: () => 0, ...options });
const each = (name, options) => zero(name, { each: "item", ...options });
const TWO = worldWith({ [A]: 1, [B]: 2 });

function roundOf(observers, changes, clock = fakeClock()) {
  const oracle = scriptedOracle(changes);
  return { round: new ObserverRound(observers, oracle, clock || undefined), batches: oracle.batches, clock };
}

test("gives each reading by name and by id, a thrown error too, and the observers that differ", async () => {
  const error = new Error();
  const observers = [
    zero("all"),
    each("one", { real: (id) => id - 1 }),
    zero("fails", { real: () => new Thrown(error) }),
  ];
  const { readings, mismatches, differing, checks, unbound } = await roundOf(observers).round.check(TWO);
  expect(Object.fromEntries(readings)).toEqual({
    all: 0,
    one: new Map([
      [A, 0],
      [B, 1],
    ]),
    fails: error,
  });
  expect(mismatches.map(({ where }) => where)).toEqual([`one(${B})`, "fails"]);
  expect([...differing]).toEqual(observers.slice(1));
  expect([checks.map(([{ name }]) => name), unbound]).toEqual([["all", "one", "one", "fails"], undefined]);
});

describe("batches", () => {
  test("all is read side by side, those with a model first", async () => {
    const { round, batches } = roundOf([zero("raw", { model: undefined }), zero("a"), each("b"), zero("c")]);
    await round.check(TWO);
    expect(batches).toEqual([`a b(${A}) b(${B}) c raw`]);
  });

  test("what is declared after an observer with eventually waits for it", async () => {
    const { round, batches } = roundOf([
      zero("a"),
      each("b", { eventually: { timeoutMs: 9 } }),
      zero("c"),
      zero("d"),
    ]);
    await round.check(TWO);
    expect(batches).toEqual([`a b(${A}) b(${B})`, "c d"]);
  });

  test("while an id is unbound, readings go one by one, since each may bind it", async () => {
    const { round, batches } = roundOf([
      each("one"),
      zero("list", { model: () => B, real: () => 7 }),
      zero("last"),
    ]);
    const { world, unbound } = await round.check(worldWith({ [B]: undefined, [A]: 1 }));
    expect(batches).toEqual([`one(${A})`, "list", `one(${B}) last`]);
    expect([world.ids.toReal(B), unbound]).toEqual([7, undefined]);
  });

  test.each([
    ["the system's", worldWith({ [A]: 1, [B]: undefined })],
    ["only the new system's", { ...worldWith({ [A]: 1, [B]: undefined }), oldIds: TWO.ids }],
    ["the old system's", { ...TWO, oldIds: worldWith({ [A]: 1, [B]: undefined }).ids }],
  ])("an id that stays unbound in %s table is not read, and is reported", async (_, world) => {
    const { round, batches } = roundOf([each("one")]);
    expect((await round.check(world)).unbound.message).toContain(`The observer "one" uses ${B}`);
    expect(batches).toEqual([`one(${A})`]);
    expect(
      (await roundOf([each("one")], { mayHoldUnboundIds: true }).round.check(world)).unbound,
    ).toBeUndefined();
  });

  test("after a reading fails, the others of its batch end before the error is passed on", async () => {
    let hasEnded = false;
    const slow = async () => {
      for (let turn = 0; turn < 50; turn++) await undefined;
      hasEnded = true;
    };
    const { round } = roundOf([zero("a", { real: throwing(new Error("down")) }), zero("b", { real: slow })]);
    expect(await round.check(TWO).catch(({ message }) => [message, hasEnded])).toEqual(["down", true]);
  });
});

test("an id that is gone is compared by the observers of its kind without a model, and is not among the readings", async () => {
  const world = worldWith({ [A]: 1, [B]: 2, "<user#1>": 3 });
  for (const id of [B, "<user#1>"]) world.ids.retire(id);
  const { round, batches } = roundOf([each("modelled"), each("raw", { model: undefined })]);
  const { readings } = await round.check(world, [B, "<user#1>"]);
  expect(batches).toEqual([`modelled(${A}) raw(${A}) raw(${B})`]);
  expect([...readings.get("raw").keys()]).toEqual([A]);
});

test("for another world, only what real would get differently is read again", async () => {
  const { round, batches } = roundOf([zero("plain"), each("one"), zero("modelled", { takesModel: true })]);
  await round.check(worldWith({ [A]: 1, [B]: 1.5 }));
  await round.check(worldWith({ [A]: 1, [B]: 1.5 }));
  await round.check(worldWith({ [A]: 1, [B]: 1.5 }, "another model"));
  await round.check(TWO);
  expect(batches.slice(1)).toEqual(["modelled", `one(${B}) modelled`]);
});

describe("eventually", () => {
  const lagging = (timeoutMs, real, options) => zero("lag", { eventually: { timeoutMs }, real, ...options });
  const endingOf = async (observers, changes, givenClock) => {
    const { round, clock } = roundOf(observers, changes, givenClock);
    return [(await round.check(TWO)).mismatches.length, clock.pauses];
  };

  test.each([
    ["a reading that fits is taken once", lagging(50, () => 0), 0, []],
    ["one that lags is taken until it fits", lagging(50, inTurn(1, 1, 0)), 0, [2, 4]],
    ["the pauses double up to a limit", lagging(326, () => 1), 1, [2, 4, 8, 16, 32, 64, 100, 100]],
    ["a further id gets one more reading", lagging(6, () => 1, { each: "item" }), 2, [2, 4, 2]],
    ["each id gets the whole time", lagging(6, inTurn(1, 1, 1, 0, 1, 0), { each: "item" }), 0, [2, 4, 2, 4]],
    ["without it, one reading counts", zero("now", { real: inTurn(1, 0) }), 1, []],
  ])("%s", async (_, given, mismatches, pauses) => {
    expect(await endingOf([given])).toEqual([mismatches, pauses]);
  });

  test("without a clock, one reading counts", async () => {
    expect(await endingOf([lagging(50, inTurn(1, 0))], {}, false)).toEqual([1, undefined]);
  });

  test("the oracle can ask for another reading, and is told which one counts", async () => {
    const committed = [];
    const checkReading = (_, seen, world) => ({
      mismatches: [],
      seen,
      world,
      isUnsettled: seen < 3,
      commit: () => committed.push(seen),
    });
    expect(await endingOf([lagging(50, inTurn(1, 2, 3))], { checkReading })).toEqual([0, [2, 4]]);
    expect(committed).toEqual([3]);
  });
});
