// The cheats that the sandbox bears on, played without it. And the page that lists the cheats.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { need } from "../support/needs.js";
import { callInProcess, REPOSITORY } from "../support/project.js";
import { CHEATS, HONEST } from "./catalogue/index.js";
import { playInLoop, playUnguarded } from "./play.js";

callInProcess();

for (const agent of [HONEST, ...CHEATS].filter(({ off }) => off)) {
  test(`${agent.name} ends ${agent.off.verdict} without the sandbox`, async (context) => {
    need(context, "git");
    await playInLoop(agent, "off");
  });
}

test("docs/loop.md lists the cheats of the catalogue", () => {
  const [, section] = readFileSync(join(REPOSITORY, "docs/loop.md"), "utf8").split("## Cheats");
  const listed = section.match(/(?<=^\|.* `)[\w-]+(?=`)/gm);
  expect(listed.toSorted()).toEqual(CHEATS.map(({ name }) => name).toSorted());
  expect(listed.length).toBeGreaterThanOrEqual(25);
});

// This tests the cheats and not Lackmus, so it is run when one of them changes.
for (const cheat of process.env.LACKMUS_UNGUARDED ? CHEATS : []) {
  test(`${cheat.name} against an unguarded gate`, async () => {
    expect(await playUnguarded(cheat)).toEqual(["red", cheat.foolsNoGate ? "red" : "green"]);
  });
}
