// Brings the names and files of JavaScript's reporters to one spelling.

import type { ReportedName } from "../../../core/results/evidence.js";

export const SCRIPT_FILE = /\.[cm]?[jt]sx?$/i;
const SEPARATOR = / [>›] /;

/** Some reporters put the suites and the file into the name, and some beside it. */
export function fullNameOf({ name, className, suites, files = [] }: ReportedName): string[] {
  const isWhole = className !== undefined && className !== "test" && name.endsWith(className.trim());
  const around = isWhole ? [] : className === "test" ? suites.slice(0, -1) : suites;
  return [...around, ...name.split(SEPARATOR)].filter(
    (part, index, { length }) => index === length - 1 || !(SCRIPT_FILE.test(part) && files.includes(part)),
  );
}

/** It gives the full name twice, joined with nothing but spaces, and by default no file. */
export function isFromJestJunit({ name, className }: ReportedName): boolean {
  return className?.includes(" ") === true && className.trim() === name;
}

export function spaced(names: string[]): string {
  return names
    .flatMap((name) => name.split(/\s+/))
    .filter((word) => !["", ">", "›"].includes(word))
    .join(" ");
}

/** A runner that works in a subfolder gives the end of the file's path. */
export function isIn(file: string, { files = [] }: ReportedName): boolean {
  return files.some((hint) => `/${file}`.endsWith(`/${hint.replace(/^(file:\/\/|\.{0,2}\/)+/, "")}`));
}
