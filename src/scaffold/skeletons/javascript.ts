// Skeletons for Vitest, Jest, Mocha, node:test and Playwright. The marker is in the test's name.

import { dirname } from "node:path";
import { utf16Literal } from "../../source/quoting.js";
import { readManifest } from "../manifest.js";
import { filesAbove } from "../nearby.js";
import type { NodeRunner } from "../runners.js";
import type { Writer } from "./language.js";

export function javascriptWriter(runner: NodeRunner | "playwright"): Writer {
  return (skeletons, path) => {
    const tests = skeletons.map(
      ({ label, failure }) =>
        `${runner === "mocha" ? "it" : "test"}(${literal(label)}, () => {\n  throw new Error(${literal(failure)});\n});\n`,
    );
    return { code: [...importsOf(runner, path), ...tests].join("\n"), notes: [] };
  };
}

function importsOf(runner: NodeRunner | "playwright", path: string): string[] {
  if (runner === "vitest") return ['import { test } from "vitest";\n'];
  if (runner === "playwright") return ['import { test } from "@playwright/test";\n'];
  if (runner !== "node") return [];
  return [
    isCommonJs(path) ? 'const { test } = require("node:test");\n' : 'import { test } from "node:test";\n',
  ];
}

function isCommonJs(path: string): boolean {
  if (!path.endsWith(".js")) return path.endsWith(".cjs");
  const [manifest] = filesAbove(dirname(path), /^package\.json$/);
  return manifest === undefined || !readManifest(dirname(manifest)).isModule;
}

/** Runners search the whole source for pragmas such as `@vitest-environment`, strings included. */
function literal(text: string): string {
  return utf16Literal(text).replace(/@(?=jest-|vitest-|module-tag)/g, "\\u0040");
}
