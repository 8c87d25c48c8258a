// A twin on a stand-in: the same comparison, and no evidence.

import { expect, test } from "vitest";
import { runTwin } from "../../src/index.js";
import { adapted } from "../../src/systems/adapted.js";
import { LAUNCH, RENEW } from "../../src/systems/system.js";
import { SPEC } from "../support/guarded.js";
import { convergenceOf, project } from "../support/project.js";
import { counterTwin, inMemory, outcomesOf } from "../support/wallet.js";

const counter = () => counterTwin({ covers: ["ADD"] });
const fake = (fields) => ({ ...inMemory(() => ({ count: 0 })), ...fields });
const RUN = { seed: 1, runs: 5 };

test("it compares as the twin does, gives no evidence, and leaves the twin as it was", async () => {
  const real = counter();
  const standIn = await runTwin(real.onStandIn("fake", { system: fake() }), RUN);
  expect(standIn).toMatchObject({ name: "counter (fake)", verdict: "green", evidence: [] });
  expect(standIn.report).toContain("evidence for no criterion");
  const own = await runTwin(real, RUN);
  expect([own.name, outcomesOf(own), own.steps]).toEqual(["counter", { ADD: "passed" }, standIn.steps]);

  const offByOne = real.onStandIn("fake", { system: inMemory(() => ({ count: 1 })) });
  expect(await runTwin(offByOne, RUN)).toMatchObject({ verdict: "red", evidence: [] });
});

test("what is built on it is a stand-in too", async () => {
  const extended = counter()
    .onStandIn("fake", { system: fake() })
    .observe("count", { covers: ["MUL"], model: ({ count }) => count, real: ({ state }) => state.count });
  expect(await runTwin(extended, RUN)).toMatchObject({ verdict: "green", evidence: [] });
});

test("real gets the adapted handle, and the system its own", async () => {
  const system = { start: () => ({ box: {} }), reset: ({ box }) => Object.assign(box, { count: 0 }) };
  const standIn = counter().onStandIn("boxed", { system, adapt: ({ box }) => ({ state: box }) });
  expect((await runTwin(standIn, RUN)).verdict).toBe("green");
  expect(
    (
      await runTwin(
        standIn.onRestart(() => {}),
        RUN,
      )
    ).report,
  ).toContain('has no "restart"');

  const names = ["reset", "restart", "stop", "check", "output", RENEW];
  const launch = { command: "a", cwd: "." };
  const parts = Object.fromEntries(names.map((name) => [name, (own) => [name, own]]));
  const whole = adapted({ ...parts, start: () => 7, [LAUNCH]: launch }, (own) => ({ own }));
  const handle = await whole.start();
  expect([handle, whole[LAUNCH]]).toEqual([{ own: 7 }, launch]);
  expect(names.map((name) => whole[name](handle))).toEqual(names.map((name) => [name, 7]));
});

test("a mistake in adapt is unknown, and the system is stopped", async () => {
  let stops = 0;
  const standIn = counter().onStandIn("fake", { system: fake({ stop: () => stops++ }), adapt() {} });
  const { verdict, report } = await runTwin(standIn, RUN);
  expect([verdict, report, stops]).toEqual(["unknown", expect.stringContaining("returned no object"), 1]);
  expect(() => counter().onStandIn("fake", fake())).toThrow('has no option "start"');
});

test("in a gate it aligns nothing and blames no criterion, also from two workers", async () => {
  const gate = (start, exported) =>
    project({
      "lackmus.json": { checks: { twin: { kind: "twin", files: ["a.twin.js"], runs: 2, workers: 2 } } },
      ".spot/spec-math.json": SPEC,
      "a.twin.js": `import { twin } from "lackmus";
        const giving = (value) => ({ start: () => ({ value }), reset() {} });
        const real = twin("math", { model: () => ({}), system: giving(1) })
          .operation("one", { covers: ["ADD", "MUL"], model: () => 1, real: ({ value }) => value });
        const standIn = real.onStandIn("fake", { system: giving(${start}) });
        export default ${exported};`,
    }).json("gate");
  const [alone, diverging] = await Promise.all([gate(1, "standIn"), gate(2, "[real, standIn]")]);
  for (const result of [alone, diverging])
    expect([result.code, convergenceOf(result).ADD], result.text).toEqual([1, "Pending"]);
  expect([alone.checks[0].verdict, diverging.checks[0].verdict]).toEqual(["green", "red"]);
});
