// The file in which GitHub's runner takes the summary of a step.

import { statSync, truncateSync, writeFileSync } from "node:fs";
import { concealData } from "../output/conceal.js";
import type { CiReport } from "../report/ci/report.js";
import { MAX_SUMMARY_BYTES, renderStepSummary } from "../report/ci/step-summary.js";
import { messageOf, mistake } from "../support/errors.js";
import { isFile, readTextFile } from "../support/files.js";
import { cannotWrite, isFullDisk } from "../support/full-disk.js";
import { log } from "./result.js";

/** Through these files, the judged code could write a summary or an output, or set up the steps that follow. */
const RUNNER_FILES = ["GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE"];

/** Keeps what the step has written so far, and drops what is added while the checks run. */
export function claimStepSummary(): (report: CiReport) => void {
  const file = process.env.GITHUB_STEP_SUMMARY;
  for (const name of RUNNER_FILES) delete process.env[name];
  if (!file) {
    log("GITHUB_STEP_SUMMARY is not set, so --github writes annotations alone.");
    return () => {};
  }
  const earlier = isFile(file) ? readTextFile(file, file).text : "";
  const before = earlier === "" ? "" : `${earlier.trimEnd()}\n\n`;
  return (report) => {
    const summary = renderStepSummary(concealData(report), MAX_SUMMARY_BYTES - Buffer.byteLength(before));
    try {
      writeFileSync(file, before + summary);
    } catch (error) {
      if (isFullDisk(error)) {
        // Half a summary could lack its failures.
        if (isFile(file)) truncateSync(file, Math.min(statSync(file).size, Buffer.byteLength(before)));
        throw cannotWrite(file, error);
      }
      const fix = "Check the path in GITHUB_STEP_SUMMARY, or leave out --github.";
      throw mistake(`The step's summary cannot be written: ${messageOf(error)}`, fix);
    }
  };
}
