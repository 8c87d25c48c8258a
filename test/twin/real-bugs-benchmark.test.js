// The harness of the real bugs, on a package of our own: what it counts as a find, and that it outlives a hang.

import { expect, test } from "vitest";
import { runJob } from "../../bench/real-bugs/jobs.ts";
import { bugsIn } from "../../bench/real-bugs/sets.ts";
import { project } from "../support/project.js";

const KIT = JSON.stringify(new URL("../../bench/real-bugs/kit.mjs", import.meta.url).href);
const FILES = {
  "capped.cjs": "module.exports = (count) => Math.min(count + 1, 2);",
  "correct.cjs": "module.exports = (count) => count + 1;",
  "endless.cjs": "module.exports = () => { for (;;); };",
  "bugs.mjs": `export default [
    { name: "capped", twin: "counter.mjs", buggy: "./capped.cjs", fixed: "./correct.cjs", off: [] },
    { name: "other", twin: "counter.mjs", buggy: "./capped.cjs", fixed: "./capped.cjs", off: [] },
  ];`,
  "twins/counter.mjs": `import { libraryTwin } from ${KIT};
    export default (lackmus, next, off) => libraryTwin(lackmus, "counter", off, {
      options: { unused: lackmus.fc.boolean() },
      model: () => ({ count: 0 }),
      create: () => ({ count: 0 }),
      operations: { add: { model: (model) => ++model.count, real: (it) => (it.count = next(it.count)) } },
    });`,
};

const budget = { seed: 1, steps: 100, shrinkTimeMs: 60_000 };

test.each(["lackmus", "default"])(
  "%s finds the bug, and nothing in the mended version",
  async (contender) => {
    const [bug] = await bugsIn("own", project(FILES).root, /^own\/capped/);
    const runs = [bug.buggy, bug.fixed].map((version) => ({ version, budget }));
    const [found, mended] = await runJob({ bug, contender, runs });
    expect(found).toMatchObject({ verdict: "red", isFind: true });
    expect(found.failing.map(({ operation }) => operation)).toEqual(["new", "add", "add", "add"]);
    expect(mended).toMatchObject({ verdict: "green", isFind: false, steps: 100 });
  },
);

test("steps that fail on the mended version too are no find", async () => {
  const [bug] = await bugsIn("own", project(FILES).root, /other/);
  const results = await runJob({ bug, contender: "default", runs: [{ version: bug.buggy, budget }] });
  expect(results).toMatchObject([{ verdict: "red", isFind: false }]);
});

test("each run that hangs is killed, and is a miss", async () => {
  const [bug] = await bugsIn("own", project(FILES).root, /capped/);
  const run = { version: "./endless.cjs", budget: { ...budget, shrinkTimeMs: 1 } };
  const hung = { verdict: "unknown", isFind: false, report: "It hung." };
  expect(await runJob({ bug, contender: "default", runs: [run, run] }, 500)).toMatchObject([hung, hung]);
});
