// How long the command takes to print its help, beside a Node that does nothing.

import { spawnSync } from "node:child_process";
import type { Settings } from "../settings.ts";
import { alert, median, printTable } from "../support/figures.ts";
import { COMMAND } from "../support/places.ts";

function msOf(...args: string[]): number {
  const began = performance.now();
  const { status } = spawnSync(process.execPath, args);
  if (status !== 0) alert(`node ${args.join(" ")} exited with ${status}.`);
  return performance.now() - began;
}

export async function measureStart({ seeds: repeats = 41 }: Settings): Promise<void> {
  const rounds = Array.from({ length: repeats }, () => ({
    bare: msOf("-e", "0"),
    help: msOf(COMMAND, "--help"),
  }));
  const [bare, help] = [median(rounds.map((each) => each.bare)), median(rounds.map((each) => each.help))];
  printTable(
    ["`node -e 0`, ms", "`lackmus --help`, ms", "Ratio"],
    [[Math.round(bare), Math.round(help), (help / bare).toFixed(1)]],
  );
}
