// Sends the canary into a guarded tests check, and reads back what it noted.

import { createHash, randomUUID } from "node:crypto";
import { createReadStream, lstatSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Problem } from "../../support/errors.js";
import type { Exit } from "../../systems/process.js";
import type { TestReport } from "../reports/report.js";
import { JOURNAL_DAMAGED, problemsIn } from "./findings.js";
import type { Note, Settings } from "./notes.js";

const PRELOAD = fileURLToPath(new URL("./preload.cjs", import.meta.url));

export interface Canary {
  env: Record<string, string>;
  /** `report` is absent if it could not be read. */
  conclude(report: TestReport | undefined, exit?: Exit): Promise<CanaryResult>;
}

export interface CanaryResult {
  /** In how many test processes (for Jest, files) the canary failed, as it must. */
  count: number;
  problems: Problem[];
}

export function prepareCanary(
  folder: string,
  reportPath: string,
  root: string,
  nodeOptions: string | undefined,
  oldTestCode?: string[],
): Canary {
  const journal = join(folder, "canary");
  const header = randomUUID();
  const option = `--require "${PRELOAD.replace(/["\\]/g, "\\$&")}"`;
  const settings: Settings = { journal, report: reportPath, root: realpathSync(root), option };
  writeFileSync(journal, `${header}\n`);
  if (oldTestCode) {
    settings.oldTestCode = join(folder, "old-test-code");
    writeFileSync(settings.oldTestCode, oldTestCode.join("\0"));
  }
  return {
    env: { NODE_OPTIONS: `${option} ${nodeOptions ?? ""}`.trim(), LACKMUS_CANARY: JSON.stringify(settings) },
    async conclude(report, exit) {
      const notes = readJournal(journal, header);
      if (!notes) return { count: 0, problems: [JOURNAL_DAMAGED] };
      const digest = report && (await digestOf(reportPath));
      return {
        count: notes.filter((note) => note.kind === "end" && note.canary).length,
        problems: problemsIn({ notes, report, digest, root, claimsSuccess: exit?.code === 0 }),
      };
    },
  };
}

/** A folder or a link in the place of a sealed report has another digest than any file. */
async function digestOf(path: string): Promise<string> {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) return "none";
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

function readJournal(path: string, header: string): Note[] | undefined {
  try {
    // Reading a pipe would never end.
    if (!statSync(path).isFile()) return undefined;
    const [first, ...lines] = readFileSync(path, "utf8").trimEnd().split("\n");
    return first === header ? lines.map((line) => Object(JSON.parse(line))) : undefined;
  } catch {
    return undefined;
  }
}
