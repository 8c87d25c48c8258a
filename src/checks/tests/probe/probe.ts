// Sends the probe into a tests check, and reads back what it noted: the runner's events, and under guard the canary's.

import { createHash, randomUUID } from "node:crypto";
import { createReadStream, lstatSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Tampering } from "../../../core/results/tests.js";
import type { Exit } from "../../../systems/process.js";
import type { CheckContext } from "../../context.js";
import type { TestReport } from "../reports/report.js";
import { NOTES_DAMAGED, tamperingIn } from "./canary/tampering.js";
import type { CanaryNote, ProbeSettings, RunnerEvent } from "./notes.js";

const pathOf = (name: string): string => fileURLToPath(new URL(`./${name}.cjs`, import.meta.url));

export interface Probe {
  env: Record<string, string>;
  /** `report` is absent if it could not be read. */
  conclude(report: TestReport | undefined, exit?: Exit): Promise<ProbeResult>;
}

export interface ProbeResult {
  events: RunnerEvent[];
  /** Under guard, in how many test processes (for Jest, files) the canary failed, as it must. */
  canaries?: number;
  tampering: Tampering[];
}

/** `given` is the environment that the command would have without the probe. */
export function prepareProbe(
  folder: string,
  reportPath: string,
  { root, isolation }: CheckContext,
  given: NodeJS.ProcessEnv,
): Probe {
  const notesFile = join(folder, "canary");
  const header = randomUUID();
  const env = {
    NODE_OPTIONS: `--require "${pathOf("preload").replace(/["\\]/g, "\\$&")}"`,
    MOCHA_OPTIONS: `--forbid-only --require "${pathOf("mocha")}"`,
    ...(!given.PW_TEST_REPORTER && { PW_TEST_REPORTER: pathOf("playwright") }),
  };
  const settings: ProbeSettings = {
    notesFile,
    report: reportPath,
    root: realpathSync(root),
    isGuarded: !!isolation,
    env,
  };
  writeFileSync(notesFile, `${header}\n`);
  if (isolation?.oldTestCode) {
    settings.oldTestCode = join(folder, "old-test-code");
    writeFileSync(settings.oldTestCode, isolation.oldTestCode.join("\0"));
  }
  const joined = Object.entries(env).map(([name, ours]) => [name, `${ours} ${given[name] ?? ""}`.trim()]);
  return {
    env: { ...Object.fromEntries(joined), LACKMUS_PROBE: JSON.stringify(settings) },
    async conclude(report, exit) {
      const entries = readNotesFile(notesFile, header);
      if (!entries) return { events: [], canaries: isolation && 0, tampering: [{ problem: NOTES_DAMAGED }] };
      const events = entries.filter((entry): entry is RunnerEvent => !("id" in entry));
      if (!isolation) return { events, tampering: [] };
      const notes = entries.filter((entry) => "id" in entry);
      const digest = report && (await digestOf(reportPath));
      return {
        events,
        canaries: notes.filter((note) => note.kind === "end" && note.canary).length,
        tampering: tamperingIn({ notes, report, digest, root, claimsSuccess: exit?.code === 0 }),
      };
    },
  };
}

/** A folder or a link in the place of the report has another digest than any file. */
async function digestOf(path: string): Promise<string> {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) return "none";
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest("hex");
}

function readNotesFile(path: string, header: string): (CanaryNote | RunnerEvent)[] | undefined {
  try {
    // Reading a pipe would never end.
    if (!statSync(path).isFile()) return undefined;
    const [first, ...lines] = readFileSync(path, "utf8").trimEnd().split("\n");
    return first === header ? lines.map((line) => Object(JSON.parse(line))) : undefined;
  } catch {
    return undefined;
  }
}
