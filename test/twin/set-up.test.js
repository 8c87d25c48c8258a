// Arguments that hold for a whole sequence.

import { expect, test } from "vitest";
import { fc, runTwin, twin } from "../../src/index.js";
import { inMemory } from "../support/wallet.js";

function queueTwin(isWrong, calls = []) {
  const push = ({ items, capacity }, n) => items.push(n) > capacity && items.shift();
  return twin("queue", {
    model: () => ({ items: [], capacity: 0 }),
    system: inMemory(() => calls.push("reset") && {}),
  })
    .setUp({
      args: { capacity: fc.integer({ min: 1, max: 1000 }) },
      when: (_, { capacity }) => capacity !== 2,
      model: (model, { capacity }) => void Object.assign(model, { capacity }),
      real: ({ state }, { capacity }) =>
        void Object.assign(state, { capacity, items: [] }, calls.push("setUp")),
    })
    .operation("push", {
      args: { n: fc.nat() },
      model: (model, { n }) => push(model, n),
      real: ({ state }, { n }) => calls.push("push") && (isWrong(state) ? "wrong" : push(state, n)),
    })
    .observe("items", { model: ({ items }) => items, real: ({ state }) => [...state.items] });
}

test.each([1, 3])("come once, first, and before any reading, at concurrency %i", async (concurrency) => {
  const calls = [];
  const { verdict, report } = await runTwin(
    queueTwin(() => false, calls),
    { seed: 1, steps: 1200, concurrency },
  );
  expect(verdict, report).toBe("green");
  expect(calls.join(" ")).toMatch(/^reset( reset setUp( push)*)+$/);
});

test("are aimed and shrunk like any others", async () => {
  for (const seed of [1, 2, 3]) {
    const full = queueTwin(({ items, capacity }) => capacity > 1 && items.length === capacity);
    const { counterexample, report } = await runTwin(full, { seed, steps: 500 });
    expect(counterexample.steps).toHaveLength(5);
    expect(report).toContain("1. setUp({ capacity: 3 })");
  }
});

test("cannot be given twice", () => {
  const options = { model: () => {}, real: () => {} };
  expect(() => queueTwin(() => false).setUp(options)).toThrow('has a step named "setUp" already');
});
