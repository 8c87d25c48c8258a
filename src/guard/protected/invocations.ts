// Which programs some commands run, as far as their text and that of their scripts shows it.

import { nameOf, under } from "../../support/paths.js";
import { type BaseFiles, manifestIn, scriptsOf } from "./references.js";

export interface Invocations {
  /** Each program with its arguments, through npm scripts and shell scripts. */
  calls: string[][];
  /** The commands and their scripts. */
  text: string;
  /** It runs a script that was not found. */
  hasMissingScript: boolean;
  /** None of it has loops, functions or the like, which are not followed. */
  isPlain: boolean;
}

const BUILT_IN =
  /^(i|install|ci|add|exec|dlx|publish|pack|version|config|set|audit|rebuild|cache|link|view|whoami)$/;
const OWN_SCRIPT = /\.(ba)?sh$|^\.\/(?!node_modules)/;

export function invocationsOf(commands: string[], sources: BaseFiles): Invocations {
  const { textOf } = sources;
  const visited: string[] = [];
  const found: Invocations = { calls: [], text: "", hasMissingScript: false, isPlain: true };
  const scripts = scriptsOf(commands, sources, (command, uses, cwd) => {
    const textsAt = (folders: string[], path: string): string[] =>
      folders.flatMap((folder) => textOf(under(cwd, folder, path)) ?? []);
    const isDefined = (folders: string[], name: string): boolean =>
      textsAt(folders, "package.json").some((text) => Object.hasOwn(Object(manifestIn(text).scripts), name));
    visited.push(command);
    found.calls.push(...uses.calls.map(([program = "", ...args]) => [nameOf(program), ...args]));
    found.isPlain &&= uses.isPlain;
    found.hasMissingScript ||=
      uses.scripts.some(({ folders, name }) => !BUILT_IN.test(name) && !isDefined(folders, name)) ||
      uses.files.some(({ folders, path }) => OWN_SCRIPT.test(path) && textsAt(folders, path).length === 0);
  });
  return { ...found, text: [...visited, ...scripts.map(textOf)].join("\n") };
}

/** Whether `text` has this word, and not only a longer one or a part of a URL. */
export function mentions(text: string, pattern: string): boolean {
  return new RegExp(`(?<![\\w]|//[\\w./-]*)(${pattern})(?!\\w)`).test(text);
}
