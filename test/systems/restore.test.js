// A service without `reset` is restored without a restart, but only where that is sure to be right.

import { expect, onTestFinished, test } from "vitest";
import { httpService, postgres } from "../../src/index.js";
import { CONTROL } from "../../src/systems/control.js";
import { need } from "../support/needs.js";
import { fixtureCommand, startedOnce } from "../support/systems.js";

const command = fixtureCommand("notes-service.js");
const cluster = startedOnce(postgres({ server: "local" }));

async function controlled(context, options, wrap = (database) => database) {
  need(context, "postgres");
  const database = wrap(postgres({ server: (await cluster()).handle.url }));
  const system = httpService({ command, database, ...options });
  const api = await system.start({ needsControl: true });
  onTestFinished(() => system.stop(api));
  return { api, control: system[CONTROL](api), reset: () => system.reset(api) };
}

test("it keeps the rows that each instance wrote while it booted, and gives up on an open transaction", async (context) => {
  const { api, control, reset } = await controlled(context, { instances: 2 });
  const first = (await api.post("/add")).body;
  expect(first.notes.map(({ text }) => text)).toEqual(["boot", "boot", "added"]);
  expect([await control.restore(), (await api.post("/add")).body]).toEqual([true, first]);
  await api.post("/lock");
  expect(await control.restore()).toBe(false);
  await reset();
  expect((await api.post("/add")).body.notes).toEqual(first.notes);
});

test("a service that boots into a transaction starts all the same", async (context) => {
  const { control } = await controlled(context, { env: { HOLDS_A_LOCK: "1" } });
  expect(await control.restore()).toBe(false);
});

test("a checkpoint that fails is no error, and is not tried again", async (context) => {
  let tries = 0;
  const checkpoint = () => Promise.reject(new Error(`try ${++tries}`));
  const { control, reset } = await controlled(context, {}, (database) => ({
    ...database,
    start: async (given) => Object.assign(await database.start(given), { checkpoint }),
  }));
  await reset();
  expect([control.restore, tries]).toEqual([undefined, 1]);
});
