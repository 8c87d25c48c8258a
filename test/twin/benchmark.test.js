// The benchmark's figures rest on these: the known counterexamples are real, and the peer is no straw man.

import { describe, expect, test } from "vitest";
import { domains } from "../../bench/domains/index.ts";
import wallet from "../../bench/domains/wallet.ts";
import { heldOut } from "../../bench/held-out/index.ts";
import { commands } from "../../bench/peer/commands.ts";
import { hegelRules } from "../../bench/peer/hegel.ts";
import { runPeer } from "../../bench/peer/run.ts";
import { DEFAULT, TUNED } from "../../bench/peer/tuning.ts";
import { define } from "../../bench/support/twins.ts";
import { Driver } from "../../src/twin/driver.js";
import { rerun } from "../../src/twin/replay.js";

async function replay(definition, known) {
  const driver = new Driver(definition.system, { root: process.cwd(), note: () => {} }, 10_000);
  await driver.start();
  const planned = known.map((step) => ({ ...step, makes: [] }));
  const { steps, failure } = await rerun({ definition, driver }, planned);
  await driver.stop();
  return { sent: steps.length, failure: failure?.kind };
}

describe.each([...domains, ...heldOut])("the known counterexample in $name", (domain) => {
  test.each(Object.keys(domain.faults))(
    "fails at its last step with %s, and passes without",
    async (fault) => {
      const { shortest } = domain.faults[fault];
      const sent = shortest.length;
      expect(await replay(define(domain, fault), shortest)).toEqual({ sent, failure: "divergence" });
      expect(await replay(define(domain), shortest)).toEqual({ sent, failure: undefined });
    },
  );
});

describe.each([
  ["default", commands(DEFAULT)],
  ["tuned", commands(TUNED)],
])("the %s peer", (_name, engine) => {
  const options = { seed: 1, steps: 500, shrinkTimeMs: 60_000, engine };

  test("finds an overflow, and shrinks both its steps and its amount", async () => {
    const { verdict, counterexample } = await runPeer(define(wallet, "narrowBalance"), options);
    expect(verdict).toBe("red");
    expect(counterexample.steps).toEqual(wallet.faults.narrowBalance.shortest);
  });

  test("finds a fault that needs a key again", async () => {
    const { verdict } = await runPeer(define(wallet, "refusalBurnsKey"), { seed: 1, steps: 5000, engine });
    expect(verdict).toBe("red");
  });

  test.each(domains)("is green on the correct $name, after exactly its budget", async (domain) => {
    const result = await runPeer(define(domain), { ...options, steps: 200 });
    expect(result, result.report).toMatchObject({ verdict: "green", steps: 200 });
  });
});

test("Hegel finds an overflow and shrinks it, and is green on the correct wallet after exactly its budget", async () => {
  const options = { seed: 1, steps: 2000, shrinkTimeMs: 60_000, engine: hegelRules(DEFAULT) };
  const { counterexample } = await runPeer(define(wallet, "narrowBalance"), options);
  expect(counterexample.steps).toEqual(wallet.faults.narrowBalance.shortest);
  const correct = await runPeer(define(wallet), { ...options, steps: 200 });
  expect(correct, correct.report).toMatchObject({ verdict: "green", steps: 200 });
});
