// What a package.json says about its tests.

import { join } from "node:path";
import { exists } from "../support/files.js";
import { readJsonFile } from "../support/json.js";
import { under } from "../support/paths.js";
import { isNodeRunner, NODE_RUNNERS, type NodeRunner, runnerIn } from "./runners.js";

const MAX_SCRIPT_HOPS = 5;

export interface Manifest {
  isModule: boolean;
  packages: string[];
  /** With what it stands for, if it only runs another script. */
  testScript: string;
  /** The scripts that a package manager runs before the test script, and after it. */
  before: string[];
  after: string[];
  packageManager: string | undefined;
}

export function readManifest(root: string, folder = ""): Manifest {
  const file = under(folder, "package.json");
  const { type, dependencies, devDependencies, scripts, packageManager } = exists(join(root, file))
    ? Object(readJsonFile(join(root, file), file).value)
    : Object();
  return {
    isModule: type === "module",
    packages: Object.keys({ ...dependencies, ...devDependencies }),
    ...testScriptsAmong(Object(scripts)),
    packageManager: /^(npm|pnpm|yarn|bun)@/.exec(String(packageManager))?.[1],
  };
}

function testScriptsAmong(
  scripts: Record<string, unknown>,
): Pick<Manifest, "testScript" | "before" | "after"> {
  const names = new Set(["test"]);
  let script = String(scripts.test ?? "").trim();
  for (let hop = 0; hop < MAX_SCRIPT_HOPS; hop++) {
    const name = /^(?:npm|pnpm|yarn|bun) (?:run )?([\w:.-]+)$/.exec(script)?.[1] ?? "";
    const next = scripts[name];
    if (typeof next !== "string") break;
    names.add(name);
    script = next.trim();
  }
  const hooks = (prefix: string): string[] =>
    [...names].map((name) => prefix + name).filter((hook) => scripts[hook]);
  return {
    testScript: script.includes("no test specified") ? "" : script,
    before: hooks("pre"),
    after: hooks("post"),
  };
}

export function runnerInScript({ testScript }: Manifest): NodeRunner | undefined {
  const runner = runnerIn(testScript);
  return isNodeRunner(runner) ? runner : undefined;
}

/** The test script counts most, then what is installed. */
export function declaredRunner(manifest: Manifest): NodeRunner | undefined {
  return (
    runnerInScript(manifest) ??
    NODE_RUNNERS.find((runner) => runner !== "node" && manifest.packages.includes(runner))
  );
}
