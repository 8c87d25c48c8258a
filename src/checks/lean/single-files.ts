// Compiles Lean files that belong to no Lake project, each after the files that it imports.

import { mkdirSync, mkdtempSync } from "node:fs";
import { delimiter, dirname, join, relative } from "node:path";
import { mistake } from "../../support/errors.js";
import { exists, realPathOf } from "../../support/files.js";
import { groupBy } from "../../support/lists.js";
import { isWithin } from "../../support/paths.js";
import { oneLine } from "../../support/text.js";
import { tryJson } from "../../support/try-json.js";
import { type Build, type BuildContext, foldersUpToProject, sourceOf } from "./build.js";

/** One build for each folder from which module names start. */
export async function buildSingleFiles(
  files: string[],
  context: BuildContext,
  flags: string[],
): Promise<Build[]> {
  const trusted = [context.lean.library];
  const imports = await importsOf(files, trusted, context);
  const rootOf = (file: string): string | undefined =>
    foldersUpToProject(file, context.root).find((folder) =>
      imports.get(file)?.some((path) => sourceOf(path, [folder])),
    );
  const importing = groupBy(files.filter(rootOf), (file) => rootOf(file) as string);
  const builds: Build[] = [];
  const done = new Set<string>();
  const build = async ([root, members]: [string, string[]]): Promise<void> =>
    void builds.push(await compile(members, { roots: [root], trusted, flags, imports, done }, context));
  for (const group of importing) await build(group);
  const others = files.filter((file) => !done.has(file));
  for (const group of groupBy(others, dirname)) await build(group);
  return builds;
}

interface Plan extends Pick<Build, "roots" | "trusted"> {
  flags: string[];
  /** Of the files whose headers have been read already. */
  imports?: Map<string, string[]>;
  /** Gains each source that was tried. */
  done?: Set<string>;
}

export async function compile(files: string[], plan: Plan, context: BuildContext): Promise<Build> {
  const { roots, trusted, flags } = plan;
  const out = mkdtempSync(join(context.temp, "build"));
  const build: Build = { files: [], own: [out], trusted, roots, errors: [] };
  const compiles = new Map<string, boolean>();

  const visit = async (file: string, isListed: boolean): Promise<boolean> => {
    const root = roots.filter((each) => isWithin(each, file)).sort((a, b) => b.length - a.length)[0] ?? "/";
    const modulePath = relative(root, file).replace(/\.lean$/i, "");
    const compiled = join(out, `${modulePath}.olean`);
    const shown = relative(context.root, file);
    const [head = ""] = modulePath.split("/");
    if (isAmong(trusted, head))
      throw mistake(`Lean has a module ${head} already.`, "Rename that file or folder.", { file: shown });
    if (!compiles.has(file)) {
      // In a cycle, Lean itself then says which import is missing.
      compiles.set(file, true);
      plan.done?.add(file);
      const needed = plan.imports?.get(file) ?? (await importsOf([file], trusted, context)).get(file) ?? [];
      let isReady = true;
      for (const source of needed.flatMap((path) => sourceOf(path, roots) ?? []))
        isReady = (await visit(source, false)) && isReady;
      const errors = isReady ? await errorsIn(shown, root, compiled) : [];
      build.errors.push(...errors);
      compiles.set(file, isReady && errors.length === 0);
    }
    if (isListed && compiles.get(file)) build.files.push(compiled);
    return compiles.get(file) === true;
  };

  const errorsIn = async (shown: string, root: string, compiled: string): Promise<string[]> => {
    mkdirSync(dirname(compiled), { recursive: true });
    // Lean wants the file beneath its root once links are followed.
    const target = realPathOf(join(context.root, shown)) ?? root;
    const start = isWithin(realPathOf(root) ?? root, target) ? root : dirname(target);
    const args = ["--json", ...flags, `--root=${start}`, `--o=${compiled}`, "--", shown];
    const env = { LEAN_PATH: [...trusted, out].join(delimiter) };
    const { isOk, ending, stdout, stderr } = await context.lean.run("lean", args, context.root, env);
    if (isOk) return exists(compiled) ? [] : [`${shown}: Lean ended before the end of the file.`];
    const errors = errorMessagesIn(stdout, shown);
    return errors.length > 0 ? errors : [`${shown}: Lean ${ending}. ${oneLine(stderr)}`];
  };

  for (const file of files) await visit(file, true);
  return build;
}

function isAmong(folders: string[], modulePath: string): boolean {
  return folders.some((folder) => exists(join(folder, `${modulePath}.olean`)));
}

/** The paths of the modules that each file imports, but for the trusted ones. A broken header imports nothing. */
async function importsOf(
  files: string[],
  trusted: string[],
  context: BuildContext,
): Promise<Map<string, string[]>> {
  const { stdout } = await context.lean.run("lean", ["--deps-json", "--", ...files], context.root);
  const headers = (Object(tryJson(stdout)).imports ?? []) as { result?: { imports: { module: string }[] } }[];
  const pathOf = ({ module }: { module: string }): string =>
    [...module.matchAll(/«([^»]*)»|[^.]+/g)].map(([part, quoted]) => quoted ?? part).join("/");
  return new Map(
    files.map((file, index) => [
      file,
      (headers[index]?.result?.imports ?? []).map(pathOf).filter((path) => !isAmong(trusted, path)),
    ]),
  );
}

function errorMessagesIn(stdout: string, file: string): string[] {
  return stdout
    .split("\n")
    .map((line) => Object(tryJson(line)))
    .filter((message) => message.severity === "error")
    .map((message) => {
      const { line, column } = Object(message.pos);
      return `${file}:${line}:${column}: ${message.data}`;
    });
}
