import { describe, expect, test } from "vitest";
import { UndoMap } from "../../../src/core/compare/undo-map.js";

/** A trial that sets these entries, runs `inner`, and ends as `isKept` says. */
const trial = (map, entries, isKept, inner) =>
  map.trial(() => {
    for (const [key, value] of entries) map.set(key, value);
    inner?.();
    return isKept;
  });

describe.each([
  ["in memory", () => undefined],
  ["with a store", () => new Map()],
])("%s", (_, storeOf) => {
  const read = (map) => [..."abc"].map((key) => map.get(key));
  const started = () => {
    const map = new UndoMap(storeOf());
    map.set("a", 0);
    return map;
  };

  test.each([
    [true, [2, 3, undefined]],
    [false, [0, undefined, undefined]],
  ])("a trial that gives %s leaves %j", (isKept, left) => {
    const map = started();
    const entries = [
      ["a", 1],
      ["a", 2],
      ["b", 3],
    ];
    expect(trial(map, entries, isKept, () => expect(read(map)).toEqual([2, 3, undefined]))).toBe(isKept);
    expect(read(map)).toEqual(left);
  });

  test.each([
    [true, true, [2, 1, 2]],
    [true, false, [1, 1, undefined]],
    [false, true, [0, undefined, undefined]],
  ])("a trial that gives %s, around one that gives %s, leaves %j", (outer, inner, left) => {
    const map = started();
    trial(map, Object.entries({ a: 1, b: 1 }), outer, () =>
      trial(map, Object.entries({ a: 2, c: 2 }), inner),
    );
    expect(read(map)).toEqual(left);
  });
});

test("a store gets all that is kept, when it is kept, and memory holds none of it", () => {
  const store = new Map();
  const map = new UndoMap(store);
  map.set("a", 1);
  trial(map, [["b", 2]], true, () => expect(store.has("b")).toBe(false));
  trial(map, [["c", 3]], false);
  map.set("d", 4);
  expect([Object.fromEntries(store), [...map.entries()]]).toEqual([{ a: 1, b: 2, d: 4 }, []]);
});

test("a failed trial leaves no key behind, and spares a clone that was made in it", () => {
  const map = new UndoMap();
  let clone;
  trial(map, [["a", 1]], false, () => {
    clone = map.clone();
  });
  expect([[...map.entries()], [...clone.entries()]]).toEqual([[], [["a", 1]]]);
});
