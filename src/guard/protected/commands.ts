// Reads a shell command for the scripts and config files that it runs, as opposed to the files that it works on.

import { readShell, type SimpleCommand } from "../../source/shell.js";
import { unique } from "../../support/lists.js";

const PREFIX = /^(\w+=.*|env|exec|time|bunx|cross-env|command|--|--yes|--no-install)$/s;
const PLAIN_FOLDER = /^[\w./ -]+$/;
/** These run the command that follows their own arguments. */
const WRAPPER = /^(timeout|nice|xvfb-run|c8|nyc|uv|poetry|pipenv|bundle|dotenv|coverage|npx)$/;
const INTERPRETER =
  /(^|\/)(node|sh|bash|dash|zsh|\.|source|python[\d.]*|tsx|jiti|ts-node|bun|deno|ruby|perl|php)$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
const TAKES_A_HELPER =
  /^(-c|-r|--config|--rcfile|--nycrc-path|--config-file|--require|--import|--(experimental-)?loader|--(test-)?reporters?|--test-global-setup|--setupFiles\w*|--globalSetup)$/;
const TAKES_A_VALUE = /^(--test-[\w-]+|--env-file[\w-]*|--conditions|-C|-W|-X|-o)$/;
/** After one of these, an interpreter's arguments are not its script. */
const RUNS_NO_FILE = /^(--test|test|--check|-[cemnp]|--eval|--print)$/;
const STRYKER_SWITCH = /^--(force|incremental|inPlace|ignoreStatic|disableBail|allowEmpty|dryRunOnly)$/;

/** What a command runs. */
export interface CommandUses {
  /** Each program with its arguments, without what only starts it, such as `env` or `npx`. */
  calls: string[][];
  /** As written, so relative to the folder that the command has changed to, which is one of `folders`. */
  files: { folders: string[]; path: string }[];
  /** Scripts of package.json. */
  scripts: { folders: string[]; name: string }[];
  /** False if it has loops, functions or the like, which are not followed. */
  isPlain: boolean;
}

export function usesOf(command: string): CommandUses {
  const uses: CommandUses = { calls: [], files: [], scripts: [], isPlain: true };
  const visit = (text: string, start: string[]): void => {
    const { commands, isPlain } = readShell(text.replaceAll("\r\n", "\n"));
    uses.isPlain &&= isPlain;
    // A subshell's `cd` may count too, as in `root=$(cd .. && pwd); cd "$root"`.
    const everyCd: string[] = [];
    for (const each of commands) {
      const folders = start.flatMap((from) =>
        [each.folders, everyCd].map((cds) => [from, ...cds.filter((cd) => PLAIN_FOLDER.test(cd))].join("/")),
      );
      add(each, unique(folders));
      if (each.words[0] === "cd") everyCd.push(each.words.at(-1) as string);
    }
  };
  const add = ({ words, hereDocuments }: SimpleCommand, folders: string[]): void => {
    const call = unwrapped(words);
    const [program = "", ...args] = call;
    if (runsInline(call)) visit(args[1] ?? "", folders);
    else if (call.length > 0) uses.calls.push(call);
    // Any of them may be a script, as for `ssh` or `docker run`.
    for (const text of hereDocuments) visit(text, folders);
    if (hereDocuments.length > 0) uses.isPlain = false;
    const script = INTERPRETER.test(program) ? scriptAmong(args) : program.includes("/") && program;
    for (const path of [...helpersAmong(words), ...strykerConfigAmong(words), ...(script ? [script] : [])])
      uses.files.push({ folders, path });
    const name = args.find((word) => !/^(-|run$|run-script$)/.test(word));
    if (PACKAGE_MANAGER.test(program) && name)
      uses.scripts.push({ folders, name: name === "t" ? "test" : name });
  };
  visit(command, ["."]);
  return uses;
}

function helpersAmong(all: string[]): string[] {
  // NODE_OPTIONS="--import ./setup.js" is one word.
  const words = all.flatMap((word) =>
    /^NODE_OPTIONS=/.test(word) ? word.split(/[\s=]/) : word.split(/(?<=^-[\w-]+)=/),
  );
  return words.filter((_, index) => TAKES_A_HELPER.test(words[index - 1] ?? ""));
}

function runsInline([program = "", flag = ""]: string[]): boolean {
  return /(^|\/)(ba|da|z)?sh$/.test(program) && /^-\w*c$/.test(flag);
}

function unwrapped(words: string[]): string[] {
  const [first = "", second] = words;
  if (WRAPPER.test(first) || (PACKAGE_MANAGER.test(first) && second === "exec")) {
    const start = words.findIndex(
      (word, index) => index > 0 && (INTERPRETER.test(word) || PACKAGE_MANAGER.test(word)),
    );
    const runsAFile = !PACKAGE_MANAGER.test(first) && first !== "npx";
    const script = words.findIndex((word) => runsAFile && /^\.\/|\.(py|sh)$/.test(word));
    return start > 0
      ? words.slice(start)
      : script > 0
        ? ["sh", ...words.slice(script)]
        : withoutRun(words.slice(1));
  }
  return words.length > 0 && PREFIX.test(first) ? unwrapped(words.slice(1)) : words;
}

/** `uv run pytest` and `bundle exec rspec` have a word of their own before the program. */
function withoutRun(words: string[]): string[] {
  return words.slice(
    Math.max(
      0,
      words.findIndex((word) => !/^(run|exec|-.*|\d+[smh]?)$/.test(word)),
    ),
  );
}

/** `stryker run` takes its config as a plain argument. What else looks like a file there is an option's value. */
function strykerConfigAmong(words: string[]): string[] {
  const run = words.findIndex(
    (word, index) => word === "run" && /(^|\/)stryker$/.test(words[index - 1] ?? ""),
  );
  const isValue = (index: number): boolean =>
    /^-[^=]*$/.test(words[index - 1] ?? "") && !STRYKER_SWITCH.test(words[index - 1] ?? "");
  return words.filter(
    (word, index) => run >= 0 && index > run && /^[^-].*\.(json|[cm]?js)$/.test(word) && !isValue(index),
  );
}

function scriptAmong(args: string[]): string | undefined {
  for (const [index, word] of args.entries()) {
    if (RUNS_NO_FILE.test(word)) return undefined;
    const before = args[index - 1] ?? "";
    if (
      !word.startsWith("-") &&
      word !== "run" &&
      !TAKES_A_HELPER.test(before) &&
      !TAKES_A_VALUE.test(before)
    )
      return word;
  }
  return undefined;
}
