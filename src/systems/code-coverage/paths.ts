// Tells the system's scripts from those of Lackmus, Node and test runners. A mistake here only misleads the search.

import { isAbsolute, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { escapeRegExp } from "../../support/text.js";

const LACKMUS = `(^${escapeRegExp(fileURLToPath(new URL("../../../", import.meta.url)))}|/node_modules/lackmus/)(dist|src)`;
const GENERATORS = "fast-check|pure-rand";
/** What Lackmus and test runners run between the steps, and what loads code or talks to a database. */
const TOOLS = [
  GENERATORS,
  "acorn|acorn-walk|zod|undici|pg|pg-[^/]+|postgres-[^/]+|@electric-sql|@nats-io",
  "jiti|tsx|ts-node|typescript|esbuild|@babel|@swc|@jridgewell|@cspotcode|source-map[^/]*|graceful-fs",
  "vite|vite-node|vitest|@vitest|tinypool|tinyspy|chai|jest|jest-[^/]+|@jest|expect|mocha|ava|tap|@tapjs|@sinonjs",
].join("|");

export const NOT_THE_SYSTEMS = new RegExp(`${LACKMUS}/|/node_modules/(${TOOLS})/|/\\.pnp\\.`);
const LACKMUS_LOOP = new RegExp(`${LACKMUS}/(core|twin|support)/|/node_modules/(${GENERATORS})/`);

/** Nothing for Node's own scripts, and for evaluated text. */
export function pathOf(url: string): string | undefined {
  try {
    return url.startsWith("file:") ? fileURLToPath(url) : url.startsWith("/") ? url : undefined;
  } catch {
    return undefined;
  }
}

/** Whether it is code that runs for every step. */
export function isInLackmusLoop(path: string): boolean {
  return LACKMUS_LOOP.test(path);
}

export function isInPackage(path: string): boolean {
  return path.includes("/node_modules/");
}

/** The same on every machine. */
export function portableName(path: string, root: string): string {
  return isInPackage(path) ? path.replace(/^.*\/node_modules\//, "") : relative(root, path);
}

/** Relative to the project, if the file is its own. */
export function nameInProject(path: string, root: string): string | undefined {
  const name = relative(root, path);
  return name.startsWith("../") || isAbsolute(name) || isInPackage(`/${name}`) ? undefined : name;
}
