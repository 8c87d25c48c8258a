// Finds the reports that a command has left beside those that it names. In any language, they are not its runner's.

import { basename } from "node:path";
import { readShell } from "../../../source/shell.js";

const WRITES_NO_REPORT = ["mkdir", "rm", "cd", "export", "set"];

/** None unless each step of the command names one, since a step that does not may choose the names itself. */
export function unnamedAmong(reports: string[], command: string): string[] {
  const named = readShell(command)
    .commands.filter(({ isSubstituted }) => !isSubstituted)
    .map(({ words, outputs }) => [...words, ...outputs])
    .filter(([program = ""]) => !WRITES_NO_REPORT.includes(program))
    .map((words) =>
      reports.filter((path) => words.some((word) => word.split(/[/=:,]/).includes(basename(path)))),
    );
  return named.every(({ length }) => length > 0)
    ? reports.filter((path) => !named.flat().includes(path))
    : [];
}
