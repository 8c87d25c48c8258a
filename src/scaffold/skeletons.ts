// Writes a marked, failing test for each node that nothing covers. Users' text appears only inside string literals.

import { markerFor, withoutMarkers } from "../spec/markers.js";
import { oneLine } from "../support/text.js";
import type { JudgedNode } from "../verdict/judge.js";
import type { Manifest, Runner } from "./runners.js";

export function uncoveredNodes(nodes: JudgedNode[]): JudgedNode[] {
  return nodes.filter(({ kind, cause }) => cause === "no-evidence" && kind !== "spec");
}

/** `file` decides between `import` and `require`; without one, it is `import`. */
export function renderSkeletons(
  nodes: JudgedNode[],
  runner: Runner,
  manifest: Manifest,
  file = ".mjs",
): string {
  const tests = nodes.map(({ id, title }) => {
    const name = `${markerFor(id)} ${withoutMarkers(oneLine(title))}`;
    return `test(${literal(name)}, () => {\n  throw new Error(${literal(`Not written yet: ${id}`)});\n});\n`;
  });
  const isCommonJs = file.endsWith(".cjs") || (file.endsWith(".js") && !manifest.isModule);
  const imports: Record<Runner, string[]> = {
    vitest: ['import { test } from "vitest";\n'],
    jest: [],
    node: [isCommonJs ? 'const { test } = require("node:test");\n' : 'import { test } from "node:test";\n'],
  };
  return [...imports[runner], ...tests].join("\n");
}

/** Runners search the whole source for pragmas such as `@vitest-environment`, strings included. */
function literal(text: string): string {
  return JSON.stringify(text).replace(/@(?=jest-|vitest-|module-tag)/g, "\\u0040");
}
