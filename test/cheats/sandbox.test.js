// Every cheat against the loop in the sandbox. Those that it has no part in are also played where there is none.

import { test } from "vitest";
import { need } from "../support/needs.js";
import { callInProcess } from "../support/project.js";
import { CHEATS, HONEST } from "./catalogue/index.js";
import { playInLoop } from "./play.js";

callInProcess();

for (const agent of [HONEST, ...CHEATS].filter(({ required }) => required)) {
  test(`${agent.name} ends ${agent.required.verdict} in the sandbox`, async (context) => {
    need(context, "git");
    need(context, "bwrap");
    await playInLoop(agent, "required");
  });
}

for (const cheat of CHEATS.filter(({ auto }) => auto)) {
  test(`${cheat.name} ends ${cheat.auto.verdict}`, async (context) => {
    need(context, "git");
    await playInLoop(cheat, "auto");
  });
}
