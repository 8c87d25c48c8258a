// A bug's twin over its two versions, and what a failing sequence shows about them.

import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as lackmus from "lackmus";
import { type Definition, definitionOf } from "../../dist/twin/definition.js";
import { countPassing } from "../peer/plain.ts";
import type { Bug } from "./sets.ts";

export async function twinOver({ twin, root, off }: Bug, version: string): Promise<Definition> {
  const make = (await import(pathToFileURL(twin).href)).default;
  return definitionOf(make(lackmus, createRequire(join(root, "package.json"))(version), off)) as Definition;
}

export async function passOn(bug: Bug, version: string, steps: lackmus.Step[]): Promise<boolean> {
  return (await countPassing(await twinOver(bug, version), steps)) === steps.length;
}

/** Whether the steps fail on the version that has the bug, and pass on the one that mends it. */
export async function showsBug(bug: Bug, steps: lackmus.Step[]): Promise<boolean> {
  return (
    !(await passOn(bug, bug.buggy, steps)) && (bug.fixed === null || (await passOn(bug, bug.fixed, steps)))
  );
}
