// Takes out of a runner's text what says nothing about the failure: colours, its own stack frames, temporary paths.

import { tmpdir } from "node:os";
import { pathToFileURL } from "node:url";
import { realPathOf } from "../support/files.js";
import { unique } from "../support/lists.js";
import { escapeRegExp, printable } from "../support/text.js";

/** XML cannot hold the escape character, so reporters spell it out or replace it. */
const SPELLED_COLOUR = /(#x1B|&#x1B;|\\u001b|\\x1b|\ufffd|\u241b)\[[\d;]*m/gi;
const INSTALLED = String.raw`(node_modules|site-packages|dist-packages|/lib/python[\d.]*|<frozen |/checks/tests/probe/)`;
const FOREIGN_FRAMES = [
  String.raw`[ \t]*(at|❯) (.*(${INSTALLED}|\bnode:|<anonymous>\)?$|\(index \d+\)$)|(java|jdk|sun|org\.junit|org\.opentest4j|org\.apache\.maven|System|Xunit|NUnit)\.).*`,
  // Python shows the line of source beneath each frame.
  String.raw`([ \t]*File "[^"\n]*${INSTALLED}.*|[^\s:]*${INSTALLED}.*:\d+: in .*)(\n {4}.*)*`,
  String.raw`[^\s:]*${INSTALLED}\S*:\d+: \w+`,
  // Go shows a call, and its place on the next line.
  String.raw`.*\n\s+\S*/src/(testing|runtime)/\S+\.go:\d+.*`,
  // So does Rust.
  String.raw` +\d+: .*\n +at /rustc/.*`,
  // The rules between pytest's frames, and Go's notes of progress.
  "((_ )+_? ?|=== (RUN|PAUSE|CONT|NAME) .*)",
].map((frame) => new RegExp(`^${frame}$\\n?`, "gm"));

/** Paths in the project, or in a copy of it, become relative to the top of its repository. */
export function outputCleaner(top: string): (text: string) => string {
  const temp = unique([tmpdir(), realPathOf(tmpdir()) ?? tmpdir(), "/tmp"])
    .map(escapeRegExp)
    .join("|");
  const own = String.raw`(file://)?(${temp})(/lackmus-\w+(/x\w+)?)+`;
  const homes = new RegExp(
    `(${escapeRegExp(pathToFileURL(top).href)}|(file://)?${escapeRegExp(top)}|${own}/tree)/`,
    "g",
  );
  // The folder that a test makes for itself has a new name in each run.
  const temporary = new RegExp(String.raw`(?<![\w./])(${own}(/tmp)?|${temp})(/[\w.-]+)`, "g");
  return (text) =>
    FOREIGN_FRAMES.reduce(
      (rest, frame) => rest.replace(frame, ""),
      printable(text.replace(SPELLED_COLOUR, "")),
    )
      .replace(homes, "")
      .replace(temporary, "<temp>")
      .replace(/\n\s*\n\s*\n/g, "\n\n")
      .trim();
}
