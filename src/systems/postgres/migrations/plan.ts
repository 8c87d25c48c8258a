// Which of a project's .sql files make its database, and in what order. Where that is unclear, it is an error.

import { basename, dirname, join, resolve } from "node:path";
import { mistake } from "../../../support/errors.js";
import { isFile, isFolder, itemsIn, readTextFile } from "../../../support/files.js";
import { expand } from "../../../support/globs.js";
import { unique } from "../../../support/lists.js";
import { foldersAbove, isWithin, seenFrom } from "../../../support/paths.js";
import { quote } from "../../../support/text.js";
import { flywayOrder } from "./flyway.js";
import { checkLiquibaseChangelogs, drizzleOrder, sqitchOrder } from "./manifests.js";
import {
  holdsStatements,
  type Layout,
  type MigrationScript,
  MYBATIS_MARKER,
  NAMED_AS_UP,
  needsItsTool,
  OWN_COMMAND,
  readScript,
} from "./script.js";

const DOWN_FOLDER = /(^|\/)(down|undo|rollback|revert)s?\//i;
const DOWN_NAME = /(^|\.)(down|undo|rollback)\.sql$|^\d+\.undo\./i;
const DOWN_SUFFIX = /[._-](down|undo|rollback|revert)\.sql$/i;
const DOWN_WORD = /(^|[._-])(down|undo|rollback|revert)[._-]/i;
const POSTGRATOR_UP = /^\d+\.do\./;
const CODE_MIGRATION = /^(V?\d.*?)\.([cm]?[jt]s|go|py|rb|rs|java|kt|php|exs|sh)$/;
const DATED = /^20\d\d[01]\d[0-3]\d/;

/** Each answers only for the files of its own tool. */
const TOOLS: Record<string, (files: string[], root: string) => Layout | undefined> = {
  Sqitch: sqitchOrder,
  Drizzle: drizzleOrder,
  Flyway: flywayOrder,
  Postgrator: (files) => {
    const order = files.filter((file) => POSTGRATOR_UP.test(basename(file)));
    return order.length > 0 ? { order: sortedBy(order, (file) => byNumber(basename(file))) } : undefined;
  },
  Prisma: (files, root) => {
    const isOwn = (file: string): boolean =>
      basename(file) === "migration.sql" && isFile(resolve(root, file, "../../migration_lock.toml"));
    return files.some(isOwn) ? { order: files.filter(isOwn) } : undefined;
  },
  Supabase: (files) => {
    if (!files.every((file) => /(^|\/)supabase\/migrations\//.test(file))) return undefined;
    return { order: files.filter((file) => /supabase\/migrations\/\d+_[^/]*$/.test(file)) };
  },
  "graphile-migrate": (files, root) => {
    const first = files.find((file) => /(^|\/)committed\/\d{6}[^/]*$/.test(file));
    if (!first || !/^--! Hash:/m.test(textOf(root, first))) return undefined;
    const within = (...names: string[]): string[] =>
      names.flatMap((name) => files.filter((file) => isWithin(join(first, "../..", name), file)));
    return {
      order: sortedBy(within("committed", "current.sql", "current"), byNumber),
      unused: within("fixtures"),
    };
  },
  MyBatis: (files, root) => {
    const named = (pattern: RegExp): string[] => files.filter((file) => pattern.test(basename(file)));
    const [first, unused] = [named(/^bootstrap\.sql$/), named(/^onabort\.sql$/)];
    if (first.length + unused.length === 0) return undefined;
    if (!files.some((file) => textOf(root, file).search(MYBATIS_MARKER) >= 0)) return undefined;
    return { order: [...first, ...sortedBy(named(/^\d/), byNumber)], unused };
  },
};

export function planMigrations(root: string, entry: string): MigrationScript[] {
  const all = expand(root, entry, "**/*.sql");
  const files = withoutDownFiles(all);
  if (files.length === 0) {
    const fix = `Give a folder, file or glob of .sql files, relative to the project, or ${OWN_COMMAND}`;
    throw mistake(`The migrations ${quote(entry)} match no .sql file in ${root}.`, fix);
  }
  if (isFile(resolve(root, entry))) return files.map((file) => readScript(root, file));
  if (isFolder(resolve(root, entry))) checkNoneIsCode(all, root);
  for (const [tool, layoutOf] of Object.entries(TOOLS)) {
    const layout = layoutOf(files, root);
    if (layout) return scriptsOf(layout, tool, files, root);
  }
  const order = sortedBy(files, byNumber);
  checkNamesAreClear(order);
  checkLiquibaseChangelogs(order, root);
  return afterTheirDependencies(order.map((file) => readScript(root, file)));
}

function scriptsOf(
  { order, unused = [] }: Layout,
  tool: string,
  files: string[],
  root: string,
): MigrationScript[] {
  const known = new Set([...order.flat(), ...unused]);
  const unexpected = files.find((file) => !known.has(file) && holdsStatements(textOf(root, file)));
  if (unexpected)
    throw needsItsTool(
      `The migrations are ${tool}'s, and this file has no clear place among them.`,
      unexpected,
      {
        otherFix: "Make it a migration like the others, leave it out with a glob",
      },
    );
  // A glob may leave out what the tool lists. A listed file that is missing fails as it is read.
  const isMeant = (file: string): boolean => files.includes(file) || !isFile(resolve(root, file));
  return order.flatMap((group) =>
    [group]
      .flat()
      .filter(isMeant)
      .map((file, at, { length }) => ({ ...readScript(root, file), leadsOn: at < length - 1 })),
  );
}

function withoutDownFiles(files: string[]): string[] {
  const all = new Set(files);
  const top = foldersAbove(files[0] ?? "").find((folder) => files.every((file) => isWithin(folder, file)));
  // "add_drill_down.sql" is an ordinary migration, unless its other half stands beside it.
  const hasUpFile = (file: string): boolean =>
    DOWN_SUFFIX.test(file) &&
    ["_up", "-up", ".up", ...(/^V?\d/.test(basename(file)) ? [""] : [])].some((suffix) =>
      all.has(file.replace(DOWN_SUFFIX, `${suffix}.sql`)),
    );
  const isDown = (file: string): boolean =>
    DOWN_FOLDER.test(seenFrom(top ?? "", file)) ||
    (!POSTGRATOR_UP.test(basename(file)) && (DOWN_NAME.test(basename(file)) || hasUpFile(file)));
  return files.filter((file) => !isDown(file));
}

function checkNoneIsCode(files: string[], root: string): void {
  const names = files.map((file) => basename(file));
  if (!names.some((name) => /^V?\d/.test(name))) return;
  const hasSql = (stem: string): boolean =>
    names.some((name) => name === `${stem}.sql` || name === `${stem}-up.sql`);
  // db-migrate keeps its SQL in sqls/, and above that a file of code that runs it.
  const folders = unique(files.map((file) => dirname(file).replace(/(^|\/)sqls$/, "")));
  for (const folder of folders)
    for (const { name } of itemsIn(resolve(root, folder))) {
      const stem = CODE_MIGRATION.exec(name)?.[1];
      if (stem === undefined || /[._](test|undo|down)$/.test(stem) || hasSql(stem)) continue;
      throw needsItsTool("This migration is not SQL, so only its tool can run it.", join(folder, name), {
        otherFix: "Name the .sql files with a glob if they alone are meant",
      });
    }
}

function checkNamesAreClear(order: string[]): void {
  const versionOf = (file = ""): string => /^\d+(?=[._-][a-z])/i.exec(basename(file))?.[0] ?? "";
  for (const [at, file] of order.entries()) {
    const version = versionOf(file);
    if (version === "" || NAMED_AS_UP.test(basename(file))) continue;
    const [before, after] = [order[at - 1], order[at + 1]].map((other) =>
      other && dirname(other) === dirname(file) ? other : undefined,
    );
    const sibling = [before, after].find((other) => versionOf(other) === version);
    if (sibling && DOWN_WORD.test(basename(file)))
      throw needsItsTool(`This file may undo ${sibling}, which has the same number.`, file, {
        otherFix: "End its name with .down.sql if it does, and with .up.sql if not",
      });
    if (DATED.test(version) && DATED.test(versionOf(before)) && version < versionOf(before))
      throw needsItsTool(`Some tools run this file before ${before}, and others after it.`, file, {
        otherFix: "Give their dates the same number of digits",
      });
  }
}

/** yoyo's "-- depends: a b" puts those files first, and its post-apply hooks come last. */
function afterTheirDependencies(scripts: MigrationScript[]): MigrationScript[] {
  const unplaced = new Map(scripts.map((script) => [script.file, script]));
  const withDependencies = (file: string): MigrationScript[] => {
    const script = unplaced.get(file);
    if (!script) return [];
    unplaced.delete(file);
    const ids = [...script.sql.matchAll(/^[ \t]*--[ \t]*depends[ \t]*:(.*)/gm)].flatMap(
      ([, list = ""]) => list.match(/\S+/g) ?? [],
    );
    return [...ids.flatMap((id) => withDependencies(join(dirname(file), `${id}.sql`))), script];
  };
  const isHook = (file: string): string => String(basename(file).startsWith("post-apply"));
  return sortedBy([...unplaced.keys()], isHook).flatMap(withDependencies);
}

/** Numbers compare as numbers, a version comes before its subversions, and Diesel's dashed dates are one number. */
function byNumber(file: string): string {
  return file
    .replace(/(\d{4})-(\d\d)-(\d\d)-(\d{6})/, "$1$2$3$4")
    .replaceAll("__", " ")
    .replace(/\d+/g, (digits) => digits.padStart(24, "0"));
}

function sortedBy(files: string[], keyOf: (file: string) => string): string[] {
  return files.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : Number(keyOf(a) > keyOf(b))));
}

function textOf(root: string, file: string): string {
  return readTextFile(resolve(root, file), file).text;
}
