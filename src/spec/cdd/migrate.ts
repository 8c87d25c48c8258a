// Rewrites cdd's files as flat nodes, each under its own name. A store that is half done is a mixed store, and works.

import { resolve } from "node:path";
import { z } from "zod";
import { LackmusError, type Problem } from "../../support/errors.js";
import { replaceFile } from "../../support/files.js";
import { type JsonFile, locate, readJsonFile } from "../../support/json.js";
import { writeInTurn } from "../../support/temp-file.js";
import { quote } from "../../support/text.js";
import type { Graph } from "../graph.js";
import { NODE_FORMAT_VERSION } from "../nodes.js";
import { type CddEntry, firstLoss, toEntry, toFlat } from "./entries.js";
import { isFromCdd } from "./origin.js";
import { lineEndOf } from "./write.js";

export interface NodeMigration {
  id: string;
  file: string;
  stored: JsonFile;
  text: string;
}

/** Refuses the whole store unless each new text converts back to all that its file holds. */
export function planMigration(root: string, graph: Graph): NodeMigration[] {
  const migrations = graph.nodes.filter(isFromCdd).map((node) => {
    const file = graph.files.get(node) as string;
    const stored = readJsonFile(resolve(root, file), file);
    const flat = { version: NODE_FORMAT_VERSION, ...toFlat(stored.value as CddEntry) };
    const text = `${JSON.stringify(flat, null, 2)}\n`.replaceAll("\n", lineEndOf(stored.text));
    return { id: node.id, file, stored, text };
  });
  const problems = migrations.flatMap(lossIn);
  if (problems.length > 0) throw new LackmusError(problems);
  return migrations;
}

export function applyMigration(root: string, migrations: NodeMigration[]): Promise<void> {
  return writeInTurn(
    migrations.map(
      ({ file, stored, text }) =>
        () =>
          replaceFile(resolve(root, file), { ...stored, text }),
    ),
  );
}

function lossIn({ stored, text }: NodeMigration): Problem[] {
  const path = firstLoss(stored.value, toEntry(JSON.parse(text)));
  if (!path) return [];
  const message = `A flat node has no place for ${quote(z.core.toDotPath([...path]))}, so it would be lost.`;
  const fix = "Move what it says into a field that cdd knows, or remove it. Nothing was written.";
  return [{ ...locate(stored, path), message, fix }];
}
