// The table of gates: what the wallet's command prints from real runs is what the READMEs show.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { rowsOf } from "../../examples/wallet/table/rows.js";
import { project, REPOSITORY, run, tempFolder } from "../support/project.js";

const WALLET = join(REPOSITORY, "examples", "wallet");
const table = (args, env) => run(process.execPath, ["table/table.js", ...args], { cwd: WALLET, env });

test("six gates are green on the balance-cache fault and the twin is red, as the READMEs say", async () => {
  const env = { TMPDIR: tempFolder(), LACKMUS_POSTGRES: "pglite" };
  const look = () => [readdirSync(WALLET), readFileSync(join(WALLET, "src", "ledger.ts"), "utf8")];
  const before = look();
  const { code, stdout, text } = await table([], env);
  expect(code, text).toBe(0);
  expect(stdout.match(/\| (green|red) /g).join("")).toBe(`${"| green ".repeat(6)}| red `);
  expect(stdout).toMatch(/ ([1-9]\d*) of \1 mutants killed \(100%\)/);
  for (const folder of [WALLET, REPOSITORY])
    expect(readFileSync(join(folder, "README.md"), "utf8")).toContain(`\n\n${stdout}\n`);
  expect(look()).toEqual(before);
  expect(readdirSync(env.TMPDIR).filter((name) => name.startsWith("wallet-table"))).toEqual([]);
});

test("a patch that does not fit gives no table", async () => {
  const { path } = project({
    "a.patch": "--- a/src/balance.ts\n+++ b/src/balance.ts\n@@ -1 +1 @@\n-absent\n+new\n",
  });
  expect(await table([path("a.patch")])).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("does not fit src/balance.ts"),
  });
});

test("each row follows its own checks, and traceability needs an example test that ran", () => {
  const names = ["types", "lint", "architecture", "unit", "coverage", "mutation", "twin"];
  const criterion = (source, outcome) => ({ id: "A", required: true, evidence: [{ source, outcome }] });
  const notGreen = ({ red, nodes = [criterion("test", "passed")], findings = [] }) => {
    const checks = names.map((name) => ({ name, verdict: name === red ? "red" : "green", summary: "" }));
    return rowsOf({ checks, nodes, findings }).flatMap(({ verdict }, row) =>
      verdict === "green" ? [] : row,
    );
  };
  expect(names.map((red) => notGreen({ red }))).toEqual([[0], [1], [2], [4], [4], [5], [6]]);
  for (const result of [
    { nodes: [] },
    { nodes: [criterion("twin", "passed")] },
    { nodes: [criterion("test", "skipped")] },
    { nodes: [criterion("test", "passed"), { id: "B", convergence: "Orphaned" }] },
    { findings: [{ severity: "error", message: "A cycle." }] },
  ])
    expect(notGreen(result)).toEqual([3]);
});
