// The peak memory of a real gate that judges a report of 100,000 cases, in each format, beside a report of 100.

import { spawnSync } from "node:child_process";
import { createWriteStream, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { fileURLToPath } from "node:url";
import { createTempFolder } from "../../dist/systems/temp-folder.js";
import type { Settings } from "../settings.ts";
import { alert, printTable } from "../support/figures.ts";
import { CRITERIA, FORMATS } from "../support/large-reports.ts";
import { COMMAND } from "../support/places.ts";

const PRELOAD = fileURLToPath(new URL("../support/peak-memory.cjs", import.meta.url));
const CASES = 100_000;
const TARGET_MB = 300;

const megabytes = (bytes: number): number => Math.round(bytes / 1e6);

export async function measureReports({ steps: cases = CASES, only }: Settings): Promise<void> {
  const { path: folder, remove } = createTempFolder();
  const [root, report] = [join(folder, "project"), join(folder, "report")];
  try {
    writeProject(root);
    const rows: (string | number)[][] = [];
    for (const [format, textOf] of Object.entries(FORMATS).filter(([name]) => only.test(name))) {
      await pipeline(textOf({ cases: CRITERIA }), createWriteStream(report));
      const small = gate(root, CRITERIA, 0);
      await pipeline(textOf({ cases }), createWriteStream(report));
      const green = gate(root, cases, 0);
      // The last case fails, so a gate that stopped reading early would show.
      await pipeline(textOf({ cases, failing: cases - 1 }), createWriteStream(report));
      const red = gate(root, cases - 1, 1);
      const peak = Math.max(green.peakMb, red.peakMb);
      if (cases <= CASES && peak >= TARGET_MB)
        alert(`${format} takes ${peak} MB, and the target is ${TARGET_MB}.`);
      rows.push([format, megabytes(statSync(report).size), small.peakMb, peak, green.seconds.toFixed(1)]);
    }
    const amount = cases.toLocaleString("en-US");
    printTable(
      ["Format", "Report, MB", `Peak with ${CRITERIA} cases, MB`, `With ${amount}, MB`, "Gate, s"],
      rows,
    );
  } finally {
    await remove();
  }
}

function writeProject(root: string): void {
  const criteria = Array.from({ length: CRITERIA }, (_, index) => ({
    id: `REQ-${index}`,
    given: "a limit",
    when: "an order is over it",
    then: "it is refused",
  }));
  const unit = { kind: "tests", run: "cat ../report > {report}" };
  mkdirSync(join(root, ".spot"), { recursive: true });
  writeFileSync(join(root, "lackmus.json"), JSON.stringify({ checks: { unit } }));
  writeFileSync(
    join(root, ".spot/spec-orders.json"),
    JSON.stringify({ id: "spec-orders", kind: "spec", title: "Orders", criteria }),
  );
}

/** With --json, which lists every case as evidence and so takes the most. */
function gate(root: string, passed: number, exitCode: number): { peakMb: number; seconds: number } {
  const began = performance.now();
  const { status, output } = spawnSync(process.execPath, ["--require", PRELOAD, COMMAND, "gate", "--json"], {
    cwd: root,
    encoding: "utf8",
    maxBuffer: 2 ** 30,
    stdio: ["ignore", "pipe", "inherit", "pipe"],
  });
  const seconds = (performance.now() - began) / 1000;
  const [check] = JSON.parse(output[1] || "{}").checks ?? [];
  if (status !== exitCode || check?.passed !== passed)
    alert(`The gate exited with ${status}, and its check says: ${check?.summary}.`);
  return { peakMb: megabytes(Number(output[3])), seconds };
}
