// What the audit and the second check add to compiling a proof: the manual's example, beside a bare `lean`.

import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../dist/support/programs.js";
import { createTempFolder } from "../../dist/systems/temp-folder.js";
import type { Settings } from "../settings.ts";
import { alert, median, printTable } from "../support/figures.ts";
import { COMMAND } from "../support/places.ts";

const PAGE = new URL("../../docs/proofs.md", import.meta.url);

export async function measureProofs({ seeds: repeats = 7 }: Settings): Promise<void> {
  if (!findProgram("lean")) return console.log("Skipped: `lean` is not on the PATH.");
  const { path: root, remove } = createTempFolder();
  try {
    const proofs = { kind: "lean", files: ["Spend.lean"], theorems: { never_negative: [] } };
    writeFileSync(join(root, "lackmus.json"), JSON.stringify({ specs: [], checks: { proofs } }));
    writeFileSync(join(root, "Spend.lean"), /```lean\n(.*?)```/s.exec(readFileSync(PAGE, "utf8"))?.[1] ?? "");
    const msOf = (program: string, ...args: string[]): number => {
      const began = performance.now();
      const { status, stdout } = spawnSync(program, args, { cwd: root });
      if (status !== 0) alert(`${args.join(" ")} exited with ${status}:\n${stdout}`);
      return performance.now() - began;
    };
    const rounds = Array.from({ length: repeats }, () => ({
      bare: msOf("lean", "Spend.lean"),
      gate: msOf(process.execPath, COMMAND, "gate"),
    }));
    const [bare, gate] = [median(rounds.map((each) => each.bare)), median(rounds.map((each) => each.gate))];
    printTable(
      ["`lean`, ms", "`lackmus gate`, ms", "Ratio"],
      [[Math.round(bare), Math.round(gate), (gate / bare).toFixed(1)]],
    );
  } finally {
    await remove();
  }
}
