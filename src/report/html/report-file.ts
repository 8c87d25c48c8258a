// Tells a report from other files, by how it begins.

import { closeSync, openSync, readSync, statSync } from "node:fs";
import { escapeRegExp } from "../../support/text.js";

export const REPORT_OPENING = '<!doctype html>\n<html lang="en" data-generator="lackmus">';
export const REPORT_START = new RegExp(`^${escapeRegExp(REPORT_OPENING)}`);

export function isReportFile(path: string): boolean {
  try {
    if (!statSync(path).isFile()) return false;
    const [start, file] = [Buffer.alloc(REPORT_OPENING.length), openSync(path, "r")];
    readSync(file, start);
    closeSync(file);
    return String(start) === REPORT_OPENING;
  } catch {
    return false;
  }
}
