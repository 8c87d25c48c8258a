// In the runner's main process: notes how it ended, and what the report held at that moment.

import { beginNotes, settings, writeNote } from "../notes-file.cjs";
import { onExit } from "./exits.cjs";

const { openSync, readFileSync }: typeof import("node:fs") = require("node:fs");
const { createHash }: typeof import("node:crypto") = require("node:crypto");

export function watchRunner(): void {
  const writesReport = [...process.execArgv, ...process.argv].some((word) => word.endsWith(settings.report));
  // Held open, so that the digest is of the file that the runner writes, even if another takes its place.
  const report = writesReport ? openSync(settings.report, "a+") : undefined;
  const resume = beginNotes();
  onExit(() => {
    resume();
    if (report !== undefined) noteDigestOf(report);
    writeNote({ kind: "end" });
  });
}

function noteDigestOf(report: number): void {
  writeNote({
    kind: "report-digest",
    digest: createHash("sha256").update(readFileSync(report)).digest("hex"),
  });
}

//# sourceURL=lackmus-probe
