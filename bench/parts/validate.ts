// `lackmus validate` on large graphs, beside a program that only reads and parses the same files.

import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { toEntry } from "../../dist/spec/cdd/entries.js";
import { createTempFolder } from "../../dist/systems/temp-folder.js";
import type { Settings } from "../settings.ts";
import { alert, median, printTable } from "../support/figures.ts";
import { COMMAND } from "../support/places.ts";

type Node = Record<string, unknown>;

const BARE = `const fs = require("node:fs");
for (const name of fs.readdirSync(".spot")) JSON.parse(fs.readFileSync(".spot/" + name, "utf8"));`;

const times = <Item>(length: number, make: (index: number) => Item): Item[] =>
  Array.from({ length }, (_, index) => make(index));

/** Each depends on the next `width`. */
function components(amount: number, width: number): Node[] {
  return times(amount, (index) => ({
    id: `comp-${index}`,
    kind: "component",
    name: `Component ${index}`,
    dependsOn: times(Math.min(width, amount - index - 1), (step) => `comp-${index + step + 1}`),
  }));
}

function specsWithTests(amount: number): Node[] {
  const criteria = times(3, (index) => ({
    given: "a balance",
    when: `${index} is spent`,
    then: "it is less",
  }));
  return times(amount / 4, (index) => `spec-${index}`).flatMap((id) => [
    { id, kind: "spec", title: `Title of ${id}`, intent: "Take credit out of an account", criteria },
    ...times(3, (index) => ({
      id: `${id}-test-${index + 1}`,
      kind: "test",
      specRef: id,
      name: "A test",
      derived: true,
    })),
  ]);
}

const GRAPHS: Record<string, () => Node[]> = {
  "34 components, each on the next 2": () => components(34, 2),
  "10,000 specs and tests": () => specsWithTests(10_000),
  "10,000 components in a chain": () => components(10_000, 1),
  "10,000 components, each on the next 100": () => components(10_000, 100),
  "40,000 components in a chain": () => components(40_000, 1),
};
const FORMATS: Record<string, (node: Node) => unknown> = { flat: (node) => node, cdd: toEntry };

export async function measureValidate({ seeds: repeats = 7, only }: Settings): Promise<void> {
  const rows: (string | number)[][] = [];
  for (const [name, make] of Object.entries(GRAPHS).filter(([name]) => only.test(name))) {
    for (const [format, stored] of Object.entries(FORMATS)) {
      const { bare, validate } = await timed(make(), stored, repeats);
      rows.push([name, format, Math.round(bare), Math.round(validate), (validate / bare).toFixed(1)]);
    }
  }
  printTable(["Graph", "Format", "Read and parse, ms", "`lackmus validate`, ms", "Ratio"], rows);
}

/** Both are whole processes, and take turns. */
async function timed(
  nodes: Node[],
  stored: (node: Node) => unknown,
  repeats: number,
): Promise<{ bare: number; validate: number }> {
  const { path: root, remove } = createTempFolder();
  try {
    mkdirSync(join(root, ".spot"));
    for (const node of nodes)
      writeFileSync(join(root, ".spot", `${node.id}.json`), JSON.stringify(stored(node), null, 2));
    const msOf = (expected: string, ...args: string[]): number => {
      const began = performance.now();
      const { status, stdout } = spawnSync(process.execPath, args, { cwd: root, encoding: "utf8" });
      if (status !== 0 || stdout.trim() !== expected)
        alert(`${args.at(-1)} exited with ${status}:\n${stdout}`);
      return performance.now() - began;
    };
    const summary = `${nodes.length.toLocaleString("en-US")} nodes: 0 errors, 0 warnings`;
    const rounds = times(repeats, () => ({
      bare: msOf("", "-e", BARE),
      validate: msOf(summary, COMMAND, "validate"),
    }));
    return {
      bare: median(rounds.map(({ bare }) => bare)),
      validate: median(rounds.map((each) => each.validate)),
    };
  } finally {
    await remove();
  }
}
