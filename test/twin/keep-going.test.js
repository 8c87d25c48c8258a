// A run that goes on after a failure.

import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { fc, ref, runTwin, twin } from "../../src/index.js";
import { project } from "../support/project.js";
import { inMemory } from "../support/wallet.js";

/** Five faults. The first is in the step that all others need. */
function notesTwin(isFaulty = true) {
  const note = ref("note");
  return twin("notes", { model: () => new Map(), system: inMemory(() => []) })
    .operation("create", {
      model: (notes, _, { fresh }) => ({ id: [...notes.set(fresh("note"), 0).keys()].at(-1) }),
      real: ({ state }) => ({ id: state.push(0), ...(isFaulty && { internal: true }) }),
    })
    .operation("like", {
      args: { note, times: fc.nat(100) },
      covers: ["REQ-LIKE"],
      model: (notes, args) => notes.set(args.note, notes.get(args.note) + args.times).get(args.note),
      real({ state }, args) {
        state[args.note - 1] += isFaulty && args.times === 100 ? 0 : args.times;
        return state[args.note - 1];
      },
    })
    .operation("describe", {
      args: { note },
      covers: ["REQ-TEXT"],
      model: () => ({ text: "A note", kind: 1 }),
      real: () => (isFaulty ? { text: "a note", kind: 1 } : { text: "A note", kind: 1 }),
    })
    .operation("count", {
      model: (notes) => notes.size,
      real: ({ state }) => (isFaulty ? Math.min(state.length, 2) : state.length),
    })
    .operation("first", {
      model: (notes) => notes.size > 0,
      real({ state }) {
        if (isFaulty && state.length === 0) throw new Error("None.");
        return state.length > 0;
      },
    });
}

test.each([1, 2, 3])("each distinct failure is reported once, and shrunk, with seed %i", async (seed) => {
  const { verdict, counterexample, further, report, evidence } = await runTwin(notesTwin(), {
    seed,
    steps: 1500,
    keepGoing: true,
  });
  const all = [counterexample, ...further.map((each) => each.counterexample)];
  expect(verdict).toBe("red");
  expect(all.map(({ steps }) => steps.map(({ operation }) => operation).join(" ")).sort(), report).toEqual([
    "create",
    "create create create count",
    "create describe",
    "create like",
    "first",
  ]);
  expect(report).toContain("and 4 further failures");
  expect(report).toContain("Failure 5 of 5");
  expect(report).toContain("keepGoing: true");
  expect(evidence[0].claims.toSorted()).toEqual(["REQ-LIKE", "REQ-TEXT"]);
});

test("a correct system is green", async () => {
  const result = await runTwin(notesTwin(false), { seed: 1, steps: 200, keepGoing: true });
  expect([result.verdict, result.further]).toEqual(["green", undefined]);
});

test("the command saves each, and replays each, also with workers", async () => {
  const user = project({
    "a.twin.js": `import { twin } from "lackmus";
      export default twin("a", { model: () => ({}), system: { start: () => ({}), reset() {} } })
        .operation("one", { model: () => 1, real: () => 0 })
        .operation("two", { model: () => 2, real: () => 0 });`,
  });
  for (const flags of [["--workers", "2"], []]) {
    const { twins } = await user.json("twin", "--keep-going", "--steps", "40", "--corpus", "kept", ...flags);
    expect([twins[0].savedAs, ...twins[0].further.map(({ savedAs }) => savedAs)].sort()).toEqual(
      readdirSync(user.path("a.counterexamples")).map((name) => `a.counterexamples/${name}`),
    );
    expect(twins[0].further).toHaveLength(1);
  }
});
