// Writes a command's verdict where --junit, --sarif and --github ask for it, however the command ends.

import { createRequire } from "node:module";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { writeData } from "../output/streams.js";
import { renderAnnotations } from "../report/ci/annotations.js";
import { renderJunit } from "../report/ci/junit.js";
import type { CiReport } from "../report/ci/report.js";
import { renderSarif } from "../report/ci/sarif.js";
import { LackmusError, mistake, type Problem, problemsIn } from "../support/errors.js";
import { ciReportOf } from "./ci-report.js";
import { claimOutFile } from "./out-file.js";
import {
  type CommandResult,
  escapeWorkflowCommands,
  logProblems,
  onResult,
  resultOfProblems,
  withFullDisks,
} from "./result.js";
import { claimStepSummary } from "./step-summary-file.js";

type Write = (report: CiReport) => void;

const FILES = {
  junit: {
    earlier: /^\s*(<\?xml[^>]*>\s*)?<testsuites?[\s>/]/,
    render: renderJunit,
  },
  sarif: {
    earlier: /^\s*\{[^{]*"(\$schema"\s*:\s*"[^"]*sarif|runs"\s*:\s*\[)/,
    render: (report: CiReport): string =>
      renderSarif(report, createRequire(import.meta.url)("../../package.json").version),
  },
};

/** `args` are read here and not by commander, which stops at the first bad one. */
export function openCiOutputs(command: string, args: string[]): void {
  const options = { junit: { type: "string" }, sarif: { type: "string" } } as const;
  const { junit, sarif, github, reveal } = parseArgs({ args, options, strict: false }).values;
  const writers: Write[] = [];
  const problems = problemsOf([
    () => github && writers.push(claimStepSummary()),
    () => typeof junit === "string" && writers.push(claimFile("junit", junit)),
    () => typeof sarif === "string" && writers.push(claimFile("sarif", sarif, junit)),
  ]);
  if (github) escapeWorkflowCommands();
  let isFinished = writers.length === 0;
  onResult((result) => {
    if (isFinished) return;
    isFinished = true;
    publish(command, result, writers, Boolean(github));
  });
  if (reveal && writers.length > 0) {
    const fix = "Leave out --reveal here, and use it on your own machine.";
    problems.push({ message: "--reveal would put the holdout's details into CI's reports.", fix });
  }
  if (problems.length > 0) throw new LackmusError(problems);
}

function claimFile(format: keyof typeof FILES, file: string, taken?: string | boolean): Write {
  if (typeof taken === "string" && resolve(taken) === resolve(file))
    throw mistake("--junit and --sarif name the same file.", "Give each its own.", { file });
  const write = claimOutFile(`--${format}`, file, FILES[format].earlier);
  return (report) => write(report, FILES[format].render);
}

/** If a file cannot be written, a green command ends as unknown, and so the other outputs must say that too. */
function publish(command: string, result: CommandResult, writers: Write[], annotates: boolean): void {
  const writeAll = (report: CiReport): Problem[] => problemsOf(writers.map((write) => () => write(report)));
  let report = ciReportOf(command, result);
  const problems = writeAll(report);
  if (problems.length > 0) {
    report = ciReportOf(
      command,
      result.verdict === "green" ? resultOfProblems(problems) : withFullDisks(result),
    );
    writeAll(report);
  }
  if (annotates) writeData("stderr", report, renderAnnotations);
  if (problems.length === 0) return;
  if (result.verdict === "green") throw new LackmusError(problems);
  logProblems(problems);
}

function problemsOf(steps: (() => unknown)[]): Problem[] {
  return steps.flatMap((step) => {
    try {
      step();
      return [];
    } catch (error) {
      return problemsIn(error);
    }
  });
}
