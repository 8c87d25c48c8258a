// Reports and floors for ratchets, and a ratchet run in this process.

import { runCheck } from "../../src/checks/run-check.js";
import { openProject } from "../../src/config/project.js";
import { asShown } from "./checks.js";
import { project } from "./project.js";

export const COPY = "cat given > {report}";
export const SOURCE = "export const add = (a, b) => a + b;\n";

export const floorOf = (floor, measures = "lines", better = "higher") => ({ measures, better, floor });

/** One file, whose first `covered` lines ran. */
export function lcov(covered, total) {
  const lines = Array.from({ length: total }, (_, index) => `DA:${index + 1},${index < covered ? 3 : 0}\n`);
  return `TN:\nSF:src/a.js\n${lines.join("")}LF:${total}\nLH:${covered}\nend_of_record\n`;
}

export function mutationReport(statuses, more = {}) {
  const mutants = statuses.map((status, index) => ({
    id: String(index),
    mutatorName: "ArithmeticOperator",
    replacement: "a - b",
    status,
    location: { start: { line: 1, column: 30 }, end: { line: 1, column: 35 } },
  }));
  const files = { "src/a.js": { language: "javascript", source: SOURCE, mutants } };
  return { schemaVersion: "1.0", thresholds: { high: 80, low: 60 }, files, ...more };
}

/** Its ratchet `figure` copies the file `given` to its report. */
export function ratchetProject(given, { floor, files, ...check } = {}) {
  const user = project({
    "lackmus.json": { specs: [], checks: { figure: { kind: "ratchet", run: COPY, ...check } } },
    "src/a.js": SOURCE,
    given,
    ...(floor && { "floors.json": { floors: { figure: floor } } }),
    ...files,
  });
  const measure = (context) => {
    const opened = openProject(user.root);
    return runCheck(opened, "figure", opened.config.checks.figure, { cwd: user.root, ...context }).then(
      asShown,
    );
  };
  return Object.assign(user, { measure });
}

export const measure = (given, options) => ratchetProject(given, options).measure();
