// A saved counterexample counts until a person updates or deletes it.

import { describe, expect, test } from "vitest";
import { orphanedFolders } from "../../src/checks/twin/orphans.js";
import { fc, ref, twin } from "../../src/index.js";
import { declareSerial } from "../../src/systems/serial.js";
import { conclude } from "../../src/twin/conclude.js";
import { definitionOf } from "../../src/twin/definition.js";
import { runDefinition } from "../../src/twin/run.js";
import { project } from "../support/project.js";
import { step, together } from "../support/replay.js";
import { counterTwin, inMemory } from "../support/wallet.js";

async function withSaved(subject, ...sequences) {
  const saved = sequences.map((steps, index) => ({ file: `${index}.json`, steps, flaky: false }));
  return conclude(
    await runDefinition(definitionOf(subject), { budget: { seed: 1, runs: 3 }, repeat: () => "", saved }),
  );
}

const unknownFor = (text) => ({
  verdict: "unknown",
  problems: [{ file: "0.json", message: expect.stringContaining(text) }],
});
const plus = (amount) => step("add", { amount });
const taking = (args) =>
  twin("echo", { model: () => ({}), system: inMemory() }).operation("send", {
    args,
    model: () => 1,
    real: () => 1,
  });

describe("saved arguments", () => {
  const n = fc.nat(9);
  const point = fc.record({ x: n, y: n });

  test.each([
    ["a field is added", { n, note: n }, { n: 1 }, "now takes { n, note }, not { n }"],
    ["all fields are gone", undefined, { n: 1 }, "now takes {}, not { n }"],
    ["a function of the model gives another field", () => ({ m: n }), { n: 1 }, "{ m }, not { n }"],
    ["a field is added to one record", point, { x: 1 }, "{ x, y }, not { x }"],
    ["a field is gone from one record", point, { x: 1, y: 1, z: 1 }, "{ x, y }, not { x, y, z }"],
    ["a field is renamed deep down", { all: fc.array(point) }, { all: [{ x: 1, z: 1 }] }, '"all" of "send"'],
    ["a number has become a record", { at: point }, { at: 1 }, "an object, not a number"],
    ["a record has become a number", n, { n: 1 }, "a number, not an object"],
    ["a number has become a string", { n: fc.string() }, { n: 7351 }, "a string, not a number"],
    ["a type has changed deep down", { at: point }, { at: { x: 1, y: "1" } }, "a number, not a string"],
    ["null is no longer drawn", { n }, { n: null }, "a number, not null"],
    ["a variant has a new field", fc.oneof(point, fc.record({ r: n })), { x: 1 }, "not { x }"],
  ])("no longer fit if %s", async (_, args, saved, text) => {
    expect(await withSaved(taking(args), [step("send", saved)])).toMatchObject(unknownFor(text));
  });

  const rare = fc.oneof({ weight: 400, arbitrary: point }, { weight: 1, arbitrary: fc.record({ r: n }) });
  test.each([
    ["values out of range", { n, at: point }, { n: -5, at: { x: 99, y: 0.5 } }],
    ["an optional field left out", fc.record({ x: n, y: n }, { requiredKeys: ["x"] }), { x: 99 }],
    ["other names in a dictionary", fc.dictionary(fc.string(), n), { anyName: 99 }],
    ["one of several types", { n: fc.oneof(n, fc.string()).map((each) => each) }, { n: 99 }],
    ["a rare variant", rare, { r: 99 }],
    ["null for an optional record", { at: fc.option(point) }, { at: null }],
    ["anything", { value: fc.anything().map((each) => each) }, { value: [{ a: [{ b: {} }] }, [[1]]] }],
    ["a function of the model", () => ({ n }), { n: 99 }],
  ])("still fit with %s", async (_, args, saved) => {
    expect(await withSaved(taking(args), [step("send", saved)])).toMatchObject({
      verdict: "green",
      notes: ["1 saved counterexample no longer fails."],
    });
  });

  test("still fit with the unknown value of a ref, which is of another type than its ids", async () => {
    const subject = taking(fc.record({ id: ref("box", { unknown: 0 }), n })).operation("open", {
      model: (_model, _args, { fresh }) => fresh("box"),
      real: () => String(Math.random()),
    });
    expect((await withSaved(subject, [step("send", { id: 0, n: 99 })])).verdict).toBe("green");
  });
});

describe("a saved counterexample is unknown", () => {
  test("if `when` throws on its first step", async () => {
    const subject = counterTwin({ when: (_model, { amount }) => amount < 1000 || amount.is.large });
    expect(await withSaved(subject, [plus(1000)])).toMatchObject(unknownFor('"when" of "add" threw'));
  });

  test("if it restarts a twin that no longer does", async () => {
    expect(await withSaved(counterTwin(), [step("restart")])).toMatchObject(
      unknownFor('no operation "restart"'),
    );
  });

  test("if its ids are of a kind that nothing makes any more", async () => {
    const subject = taking({ id: ref("crate") }).operation("open", {
      model: (_model, _args, { fresh }) => fresh("crate"),
      real: () => String(Math.random()),
    });
    const steps = [step("open", {}, "<box#1>"), step("send", { id: "<box#1>" })];
    expect(await withSaved(subject, steps)).toMatchObject(unknownFor("only 1 of its 2 steps"));
  });

  test("if its steps may no longer overlap", async () => {
    const subject = counterTwin({ when: ({ count }, { amount }) => amount !== 1 || count === 0 });
    expect(await withSaved(subject, together(plus(1), plus(2)))).toMatchObject(unknownFor("no longer lets"));
    expect((await withSaved(subject, together(plus(3), plus(2)))).verdict).toBe("green");
  });

  test("if it is a race, and the system takes one request at a time", async () => {
    const memory = inMemory(() => ({ count: 0 }));
    const start = () => declareSerial({ message: "One at a time.", fix: "Use another." }) ?? memory.start();
    const subject = counterTwin({ system: { ...memory, start } });
    expect(await withSaved(subject, together(plus(1), plus(2)))).toMatchObject(unknownFor("is a race"));
    expect((await withSaved(subject, [plus(1), plus(2)])).verdict).toBe("green");
  });
});

test.each([
  ["the search", (amount) => amount < 1000, []],
  ["a later file", (amount) => amount === 1000, [[plus(1000)]]],
])("a failure in %s wins over a file that no longer fits, which is still named", async (_, isWrong, more) => {
  const subject = counterTwin({ model: () => 0, real: (_handle, { amount }) => Number(isWrong(amount)) });
  expect(await withSaved(subject, [step("gone")], ...more)).toMatchObject({
    ...unknownFor("no operation"),
    verdict: "red",
  });
});

describe("a folder of counterexamples", () => {
  const orphansIn = (files, isWholeProject = true) => {
    const { root } = project({ "lackmus.json": {}, "twin/a.twin.js": "", ...files });
    return orphanedFolders(root, ["twin/a.twin.js"], isWholeProject).map(({ file }) => file);
  };

  test("without its twin file is found beside the twins that run, and elsewhere if all run", () => {
    const files = { "twin/b.counterexamples/1.json": {}, "src/c.counterexamples/1.json": {}, "src/c.js": "" };
    expect(orphansIn(files, false)).toEqual(["twin/b.counterexamples"]);
    expect(orphansIn(files)).toEqual(["src/c.counterexamples", "twin/b.counterexamples"]);
  });

  test.each([
    ["is of a twin that runs", { "twin/a.counterexamples/1.json": {} }],
    ["is of another twin file", { "twin/b.counterexamples/1.json": {}, "twin/b.twin.mts": "" }],
    ["names its file", { "twin/b.counterexamples/1.json": { file: "twin/b.js" }, "twin/b.js": "" }],
    ["holds none", { "twin/b.counterexamples/README.md": "" }],
    ["is of a package", { "node_modules/p/b.counterexamples/1.json": {} }],
    ["is of another project", { "inner/lackmus.json": {}, "inner/b.counterexamples/1.json": {} }],
  ])("is left alone if it %s", (_, files) => {
    expect(orphansIn(files)).toEqual([]);
  });
});
