// The example, on a copy: green as it is, and red through the twin alone with each fault.

import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import { expect, test } from "vitest";
import { need } from "../support/needs.js";
import { project, REPOSITORY } from "../support/project.js";
import { shorthand } from "../support/wallet.js";

const WALLET = join(REPOSITORY, "examples", "wallet");

function wallet(engine, fault) {
  const user = project();
  cpSync(WALLET, user.root, { recursive: true, filter: (path) => path !== join(WALLET, "node_modules") });
  const config = JSON.parse(user.read("lackmus.json"));
  Object.assign(config.checks.twin, { seed: 1, runs: 15 });
  user.write({ "lackmus.json": config }).withPackages();
  if (fault) {
    const patched = applyPatch(
      user.read("src/ledger.ts"),
      readFileSync(join(WALLET, "faults", `${fault}.patch`), "utf8"),
    );
    expect(patched, "the patch applies").toBeTypeOf("string");
    user.write({ "src/ledger.ts": patched });
  }
  return Object.assign(user, { env: { LACKMUS_POSTGRES: engine } });
}

function gate(user, ...without) {
  const config = JSON.parse(user.read("lackmus.json"));
  for (const name of without) delete config.checks[name];
  return user.write({ "lackmus.json": config }).json("gate");
}

// `npm start` runs the gate on the local binaries, and table.test.js runs the example tests on PGlite.
test("the wallet's twin is green on PGlite, and says what it could not try", async () => {
  const { code, text, twins } = await wallet("pglite").json("twin", "--runs", "5");
  expect(code, text).toBe(0);
  expect(twins[0].notes).toEqual([expect.stringContaining("PGlite")]);
  const notTried = { tried: 0, notes: [expect.stringMatching(/^PGlite .*install Postgres/)] };
  expect(twins[0].conditions).toMatchObject({ overlaps: notTried, failures: notTried });
});

// table.test.js runs the other gates on balance-cache, and its twin on PGlite.
test.for([
  [
    "full-balance",
    "open, topUp(1), spend(1)",
    { where: "answer.status", expected: "200", actual: "409" },
    [],
    ["types", "unit"],
  ],
  [
    "balance-cache",
    "open, spend(1)",
    { where: "balance(<account#1>)", expected: "0", actual: "-1" },
    [
      "the balance is the sum of the entries",
      "the balance is never negative",
      "value is conserved",
      "a refused operation changes nothing",
    ],
    [],
  ],
])("the twin shrinks the fault %s to %s", async ([fault, steps, difference, invariants, blind], context) => {
  need(context, "postgres");
  const without = ["types", "unit"].filter((name) => !blind.includes(name));
  const { code, checks } = await gate(wallet("local", fault), ...without);
  expect([code, ...checks.map(({ name, verdict }) => `${name} ${verdict}`)]).toEqual([
    1,
    ...blind.map((name) => `${name} green`),
    "twin red",
  ]);
  const { counterexample, notes } = checks.at(-1).twins[0];
  expect([shorthand(counterexample), counterexample.differences[0]]).toEqual([steps, difference]);
  expect(counterexample.invariants).toEqual(invariants);
  expect(notes).toContainEqual(expect.stringContaining("local binaries"));
});

test("without its lock, the wallet fails its own test of parallel spends", async (context) => {
  need(context, "postgres");
  const user = wallet("local");
  const config = JSON.parse(user.read("lackmus.json"));
  const unlocked = user
    .read("src/ledger.ts")
    .replace(', "for update");', ");")
    .replace(
      "check(balance);",
      'check(balance); if (amount === -3) await client.query("select pg_sleep(0.5)");',
    );
  user.write({ "src/ledger.ts": unlocked, "lackmus.json": { checks: { unit: config.checks.unit } } });
  const { nodes } = await user.json("gate");
  expect(
    nodes
      .filter(({ kind, convergence }) => kind === "test" && convergence === "Diverged")
      .map(({ id }) => id),
  ).toEqual(["REQ-SPD-05"]);
});

test("the invariant that no fault above breaks can break too", async () => {
  const user = wallet("");
  const toEveryAccount = "select id, $2::bigint from accounts where $1::uuid is not null";
  user.write({
    "src/ledger.ts": user
      .read("src/ledger.ts")
      .replace("amount) values ($1, $2)", () => `amount) ${toEveryAccount}`),
  });
  const { twins } = await user.json("twin");
  expect(twins[0].counterexample.invariants).toEqual([
    "value is conserved",
    "one account never changes another",
  ]);
});

test("without its lock, the wallet's default gate is red, and the saved race fails until the lock is back", async (context) => {
  need(context, "postgres");
  const user = wallet("local", "parallel-spends");
  const { code, checks } = await gate(user, "types", "unit");
  const { counterexample, transcript } = checks[0].twins[0];
  expect([code, counterexample.flaky]).toEqual([1, false]);
  // A race of two spends needs a top-up before it, and one of two top-ups does not.
  expect(counterexample.steps.length).toBeLessThanOrEqual(5);
  expect(transcript.roundTrips.filter(({ statement }) => statement === "commit")).toHaveLength(2);

  const { savedAs } = (await user.json("twin")).twins[0];
  const replay = () => user.json("twin", "--replay", savedAs, "--shrink-time", "1ms");
  expect((await replay()).twins[0].counterexample.flaky).toBe(false);
  user.write({ "src/ledger.ts": readFileSync(join(WALLET, "src", "ledger.ts"), "utf8") });
  expect((await replay()).verdict).toBe("green");
});

test("the correct wallet is green with overlaps, and its twin passes the litmus test", async (context) => {
  need(context, "postgres");
  const user = wallet("local");
  const overlapping = await user.json("twin", "--concurrency", "4", "--steps", "250");
  expect(overlapping.code, overlapping.text).toBe(0);
  expect(overlapping.twins[0].reach.groups).toBeGreaterThan(10);
  const litmus = await user.json("twin", "--litmus", "--runs", "5");
  expect(litmus.code, litmus.text).toBe(0);
  const caught = litmus.twins[0].litmus.filter(({ fate }) => fate === "caught");
  expect(new Set(caught.map(({ kind }) => kind)).size).toBe(4);
});
