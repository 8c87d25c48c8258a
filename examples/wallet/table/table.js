// Plants the balance-cache fault, or the patches given, in a copy of the wallet. Runs seven gates on it,
// and prints what each found. Exits with 0 only if the twin alone is red.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { copyWallet, plant } from "./copy.js";
import { rowsOf, tableOf } from "./rows.js";

const LACKMUS = join(
  dirname(createRequire(import.meta.url).resolve("lackmus/package.json")),
  "bin/lackmus.js",
);
const BALANCE_CACHE = join(import.meta.dirname, "../faults/balance-cache.patch");

async function gateIn(cwd) {
  const gate = spawn(process.execPath, [LACKMUS, "gate", "--json"], {
    cwd,
    stdio: ["ignore", "pipe", "inherit"],
  });
  // The gate stops its checks first, and the copy is removed after that.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => gate.kill(signal));
  const [json] = await Promise.all([text(gate.stdout), once(gate, "close")]);
  const result = json === "" ? { checks: [] } : JSON.parse(json);
  if (result.checks.length === 0) throw new Error("The gate gave no verdict.");
  return result;
}

function explain({ gate, verdict, checks }) {
  console.error(`\n${gate} is ${verdict}.`);
  for (const { problems, output } of checks)
    for (const line of [...problems.map(({ message, fix }) => `${message} ${fix}`), output])
      if (line) console.error(line);
}

const patches = process.argv.length > 2 ? process.argv.slice(2) : [BALANCE_CACHE];
const folder = mkdtempSync(join(realpathSync(tmpdir()), "wallet-table-"));
try {
  const copy = copyWallet(folder);
  for (const patch of patches) plant(copy, patch);
  console.error(
    `Running seven gates on a copy of the wallet with ${patches.map((patch) => basename(patch)).join(", ")} …\n`,
  );
  const rows = rowsOf(await gateIn(copy));
  console.log(tableOf(rows));
  const surprises = rows.filter(({ gate, verdict }) => verdict !== (gate === "Twin" ? "red" : "green"));
  surprises.forEach(explain);
  process.exitCode = surprises.length === 0 ? 0 : 1;
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
} finally {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
