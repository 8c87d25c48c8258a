// The wallet's proofs, on a copy and on real Lean: the theorems hold, and of the model that the twin drives.

import { cpSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { applyPatch } from "diff";
import { expect, test } from "vitest";
import * as lackmus from "../../src/index.js";
import { loadTwins } from "../../src/twin/load.js";
import { need } from "../support/needs.js";
import { COMMAND, convergenceOf, project, REPOSITORY, run } from "../support/project.js";
import { started } from "../support/systems.js";
import { shorthand } from "../support/wallet.js";

const WALLET = join(REPOSITORY, "examples", "wallet");
const MODEL = "proofs/Wallet/Model.lean";

function wallet(fault) {
  const user = project();
  const isKept = (path) => !["node_modules", ".lake"].includes(basename(path));
  cpSync(WALLET, user.root, { recursive: true, filter: isKept });
  if (!fault) return user.withPackages();
  const patched = applyPatch(user.read(MODEL), user.read(`proofs/faults/${fault}.patch`));
  expect(patched, "the patch applies").toBeTypeOf("string");
  return user.write({ [MODEL]: patched }).withPackages();
}

async function gate(user, ...flags) {
  const config = JSON.parse(user.read("proofs/lackmus.json"));
  Object.assign(config.checks.service, { seed: 1, runs: 5 });
  Object.assign(config.checks.model, { seed: 1, runs: 15 });
  user.write({ "proofs/lackmus.json": config });
  const ended = await run(process.execPath, [COMMAND, "gate", "--json", ...flags], {
    cwd: user.path("proofs"),
  });
  const result = JSON.parse(ended.stdout);
  return {
    ...ended,
    ...result,
    checks: Object.fromEntries(result.checks.map((check) => [check.name, check])),
  };
}

test("the gate is green on the proofs, the service and the model, and the model is no evidence", async (context) => {
  need(context, "lean");
  const { code, text, nodes, checks } = await gate(wallet());
  expect(code, text).toBe(0);
  const checksFor = (id) => new Set(nodes.find((node) => node.id === id).evidence.map(({ check }) => check));
  for (const id of ["REQ-SPD-11", "inv-conservation", "inv-refusal"])
    expect([...checksFor(id)], id).toEqual(expect.arrayContaining(["proofs", "service"]));
  expect(nodes.filter(({ id }) => checksFor(id).has("model"))).toEqual([]);

  const outcomesOf = ({ twins: [{ reach }] }) =>
    Object.entries(reach.outcomes).flatMap(([name, all]) => all.map(({ outcome }) => `${name} ${outcome}`));
  expect(outcomesOf(checks.model).sort()).toEqual([
    ...["open 200", "open 201", "open 409"],
    ...["spend 200", "spend 400", "spend 404", "spend 409"],
    ...["topUp 200", "topUp 400", "topUp 404"],
  ]);
});

test("an overdraft by one in the model breaks the proof", async (context) => {
  need(context, "lean");
  const result = await gate(wallet("overdraft"), "--only", "proofs");
  expect([result.code, result.checks.proofs.verdict], result.text).toEqual([1, "red"]);
  expect(convergenceOf(result)["REQ-SPD-11"]).toBe("Diverged");
  expect(result.text).toMatch(/Theorems\.lean/);
});

test("a model that refuses the full balance keeps its proofs, and diverges from the twin", async (context) => {
  need(context, "lean");
  const { code, text, checks } = await gate(wallet("full-balance"), "--only", "proofs", "model");
  expect([code, checks.proofs.verdict, checks.model.verdict], text).toEqual([1, "green", "red"]);
  expect(shorthand(checks.model.twins[0].counterexample)).toBe("open, topUp(1), spend(1)");
});

test("the model gives the spec's refusals that the twin never draws", async (context) => {
  need(context, "lean");
  const user = wallet();
  const [{ system }] = await loadTwins(user.path("proofs/model.twin.ts"), lackmus);
  const { handle: api } = await started(system, user.path("proofs"));
  const open = (body, key) => api.post("/accounts", body, { headers: { "idempotency-key": key } });
  const { id } = (await open({ owner: "ada" }, "1")).body;
  const change = (action, amount) => api.post(`/accounts/${id}/${action}`, { amount });
  const answers = await Promise.all([
    ...[open({}, "2"), open({ owner: "ada" }), change("credit", 1.5), change("debit", "1")],
    ...[change("credit", 2 ** 53), change("credit", 2 ** 53 - 1), change("credit", 1)],
    api.get("/accounts/nobody/balance"),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([400, 400, 400, 400, 400, 200, 409, 404]);
});

test("the model has nothing that would run in place of what is proved", () => {
  const text = readFileSync(join(WALLET, MODEL), "utf8");
  expect(text).toContain("def step ");
  expect(text).not.toMatch(/\b(import|partial|unsafe|opaque|implemented_by|extern)\b/);
});
