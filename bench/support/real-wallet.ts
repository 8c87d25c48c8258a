// The example wallet, over HTTP and Postgres, in a temporary copy that a fault can be patched into.

import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { applyPatch, parsePatch } from "diff";
import * as lackmus from "../../dist/index.js";
import { createTempFolder } from "../../dist/systems/temp-folder.js";
import type { Definition } from "../../dist/twin/definition.js";
import { loadTwins } from "../../dist/twin/load.js";
import { REPOSITORY } from "./places.ts";

const WALLET = join(REPOSITORY, "examples", "wallet");
const PATCH_FOLDERS = [join(WALLET, "faults"), join(REPOSITORY, "bench", "wallet-faults")];

export interface Patch {
  name: string;
  file: string;
}

export interface Wallet {
  definition: Definition;
  root: string;
}

export function walletPatches(): Patch[] {
  return PATCH_FOLDERS.flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => name.endsWith(".patch"))
      .map((name) => ({ name: basename(name, ".patch"), file: join(folder, name) })),
  );
}

/** Every wallet that starts within `use` gets a new database on one server: LACKMUS_POSTGRES, or a local one. */
export async function withPostgres<Result>(use: () => Promise<Result>): Promise<Result> {
  if (process.env.LACKMUS_POSTGRES?.includes("://")) return use();
  const system = lackmus.postgres({ server: "local" });
  const database = await system.start();
  process.env.LACKMUS_POSTGRES = database.url;
  try {
    return await use();
  } finally {
    delete process.env.LACKMUS_POSTGRES;
    await system.stop(database);
  }
}

export async function inWalletCopy<Result>(use: (root: string) => Promise<Result>): Promise<Result> {
  const { path: root, remove } = createTempFolder();
  try {
    cpSync(WALLET, root, { recursive: true, filter: (path) => basename(path) !== "node_modules" });
    symlinkSync(join(REPOSITORY, "node_modules"), join(root, "node_modules"));
    return await use(root);
  } finally {
    await remove();
  }
}

export function withWallet<Result>(
  patch: Patch | undefined,
  use: (wallet: Wallet) => Promise<Result>,
): Promise<Result> {
  return inWalletCopy(async (root) => {
    if (patch) apply(patch, root);
    const [twin] = (await loadTwins(join(root, "twin", "wallet.twin.ts"), lackmus)) as [Definition];
    // A restart takes as long as hundreds of steps, and would be all that is measured.
    const operations = twin.operations.filter(({ isRestart }) => !isRestart);
    return use({ definition: { ...twin, operations }, root });
  });
}

function apply({ file }: Patch, root: string): void {
  for (const change of parsePatch(readFileSync(file, "utf8"))) {
    const target = join(root, (change.newFileName ?? "").replace(/^b\//, ""));
    const patched = applyPatch(readFileSync(target, "utf8"), change);
    if (patched === false) throw new Error(`${file} no longer applies to the wallet. Make it anew.`);
    writeFileSync(target, patched);
  }
}
