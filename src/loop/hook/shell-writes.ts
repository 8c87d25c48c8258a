// Reads a shell command for the paths that it plainly writes or removes. What it cannot tell, it leaves out.

import { basename, isAbsolute } from "node:path";
import { readShell } from "../../source/shell.js";
import { exists, isFolder } from "../../support/files.js";

const PREFIX = /^(\w+=.*|sudo|env|exec|time|command)$/s;

export interface FileWrite {
  /** Absolute, and not normalised: ".." may follow a link. */
  path: string;
  /** The name itself goes, with all beneath it. Otherwise the write follows links. */
  removes?: boolean;
  /** What the file will hold, given what it holds now. Nothing where that is not known. */
  edit?(text: string): string | undefined;
}

export function pathFrom(folder: string, path: string): string {
  return isAbsolute(path) ? path : `${folder}/${path}`;
}

export function writesOf(command: string, cwd: string): FileWrite[] {
  const writes = readShell(command).commands.flatMap(({ words, outputs, folders }): FileWrite[] => {
    const folder = folders.reduce(pathFrom, cwd);
    const start = words.findIndex((word) => !PREFIX.test(word));
    const [program = "", ...args] = start < 0 ? [] : words.slice(start);
    return [
      ...outputs.map((path) => ({ path: pathFrom(folder, path) })),
      ...writesBy(basename(program), args, folder),
    ];
  });
  // Only the shell knows where these lead.
  return writes.filter(({ path }) => !/[$`]|\/~(\/|$)/.test(path.replace(cwd, "")));
}

function writesBy(program: string, args: string[], folder: string): FileWrite[] {
  const paths = args.filter((word) => word && !word.startsWith("-")).map((word) => pathFrom(folder, word));
  const has = (flag: RegExp): boolean => args.some((word) => flag.test(word));
  switch (program) {
    case "git":
      return /^(rm|mv)$/.test(args[0] ?? "") && !has(/^(-n|--dry-run|--cached)$/)
        ? writesBy(args[0] as string, args.slice(1), folder)
        : [];
    case "rm":
    case "unlink":
      return paths.map((path) => ({ path, removes: true }));
    case "tee":
    case "truncate":
      return paths.map((path) => ({ path }));
    case "touch":
      return paths.slice(has(/^-r$/) ? 1 : 0).map((path) => ({ path }));
    case "sed":
    case "perl":
      return has(/^(-[nEprl0]*i|--in-place)/) ? paths.filter(exists).map((path) => ({ path })) : [];
    case "dd":
      return args
        .filter((word) => word.startsWith("of="))
        .map((word) => ({ path: pathFrom(folder, word.slice(3)) }));
    case "cp":
    case "ln":
    case "mv": {
      const target = has(/^-t$/) ? paths.shift() : paths.pop();
      if (target === undefined || has(/^--target-directory/)) return [];
      const isInto = isFolder(target) || target.endsWith("/");
      return paths.flatMap((source) => [
        { path: isInto ? `${target}/${basename(source)}` : target },
        ...(program === "mv" ? [{ path: source, removes: true }] : []),
      ]);
    }
    default:
      return [];
  }
}
