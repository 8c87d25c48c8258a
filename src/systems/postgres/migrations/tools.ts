// Recognises a project's migration tool, and knows its command. That is only ever proposed, never run unasked.

import { resolve } from "node:path";
import { globSync } from "tinyglobby";
import { textIfFile } from "../../../support/files.js";
import { folderOf, foldersAbove, isWithin, seenFrom, under } from "../../../support/paths.js";
import { shellQuote } from "../../../support/text.js";

export interface MigrationTool {
  name: string;
  /** The file that shows it. */
  file: string;
  /** For `migrations: { command }`. It starts in the project's folder. */
  command: string;
}

interface Sign {
  name: string;
  /** Its first group is the folder that the command is about. */
  file: RegExp;
  /** What that file holds. */
  text?: RegExp;
  /** What a manifest of the project, at or above that file, holds. */
  manifest?: [name: string, text: RegExp];
  /** Runs in that folder, unless `{folder}` names it. */
  command: string;
}

const MAX_DEPTH = 10;
const ADDRESS = '"$DATABASE_URL"';
const JDBC = '"jdbc:postgresql://$PGHOST:$PGPORT/$PGDATABASE"';
const at = (path: string): RegExp => new RegExp(`^(.*?/|)${path}$`, "s");
const NUMBERED_SQL = at(String.raw`\d[^/]*\.sql`);
const npmPackage = (name: string): Pick<Sign, "file" | "text"> => ({
  file: at(String.raw`package\.json`),
  text: new RegExp(`"${name}"\\s*:`),
});

/** The first that fits counts. */
const SIGNS: Sign[] = [
  {
    name: "Prisma",
    file: at(String.raw`prisma/migrations/migration_lock\.toml`),
    command: "npx prisma migrate deploy",
  },
  { name: "Drizzle", file: at(String.raw`drizzle\.config\.\w+`), command: "npx drizzle-kit migrate" },
  { name: "Knex", file: at(String.raw`knexfile\.\w+`), command: "npx knex migrate:latest" },
  {
    name: "Sequelize",
    ...npmPackage("sequelize-cli"),
    command: `npx sequelize-cli db:migrate --url ${ADDRESS}`,
  },
  { name: "MikroORM", ...npmPackage("@mikro-orm/migrations"), command: "npx mikro-orm migration:up" },
  { name: "node-pg-migrate", ...npmPackage("node-pg-migrate"), command: "npx node-pg-migrate up" },
  { name: "graphile-migrate", ...npmPackage("graphile-migrate"), command: "npx graphile-migrate migrate" },
  { name: "db-migrate", ...npmPackage("db-migrate"), command: "npx db-migrate up" },
  { name: "Alembic", file: at(String.raw`alembic\.ini`), command: "alembic upgrade head" },
  { name: "Django", file: at(String.raw`manage\.py`), text: /django/i, command: "python3 manage.py migrate" },
  { name: "Rails", file: at(String.raw`db/migrate/\d[^/]*\.rb`), command: "bin/rails db:migrate" },
  { name: "Ecto", file: at(String.raw`priv/repo/migrations/\d[^/]*\.exs`), command: "mix ecto.migrate" },
  {
    name: "Laravel",
    file: at("artisan"),
    command: `DB_CONNECTION=pgsql DB_URL=${ADDRESS} php artisan migrate --force`,
  },
  {
    name: "Entity Framework",
    file: at(String.raw`Migrations/[^/]*ModelSnapshot\.cs`),
    command:
      'dotnet ef database update --connection "Host=$PGHOST;Port=$PGPORT;Database=$PGDATABASE;Username=$PGUSER;Password=$PGPASSWORD"',
  },
  { name: "Diesel", file: at(String.raw`diesel\.toml`), command: "diesel migration run" },
  { name: "Sqitch", file: at(String.raw`sqitch\.plan`), command: 'sqitch deploy "db:pg:$PGDATABASE"' },
  {
    name: "Atlas",
    file: at(String.raw`atlas\.sum`),
    command: `atlas migrate apply --dir file://{folder} --url ${ADDRESS}`,
  },
  {
    name: "Liquibase",
    file: at(String.raw`[^/]*(?:changelog|master)[^/]*\.(?:xml|ya?ml|json)`),
    text: /databaseChangeLog[\s\S]*\binclude/,
    command: `liquibase update --changelog-file={file} --url=${JDBC} --username="$PGUSER" --password="$PGPASSWORD"`,
  },
  {
    name: "refinery",
    file: at(String.raw`[VU]\d+__[^/]*\.sql`),
    manifest: ["Cargo.toml", /\brefinery\b/],
    command: "refinery migrate -e DATABASE_URL -p {folder}",
  },
  {
    name: "Flyway",
    // It goes by version, in all folders beneath its location.
    file: /^((?:.*\/)?db\/migration\/|.*?\/|)(?:(?<=db\/migration\/).*\/)?[VB]\d[\d._]*__[^/]*\.sql$/s,
    command: `flyway -url=${JDBC} -user="$PGUSER" -password="$PGPASSWORD" -locations=filesystem:{folder} migrate`,
  },
  {
    name: "goose",
    file: NUMBERED_SQL,
    text: /^--\s*\+goose\s/im,
    command: `goose -dir {folder} postgres ${ADDRESS} up`,
  },
  {
    name: "dbmate",
    file: NUMBERED_SQL,
    text: /^--\s*migrate:up/m,
    command: "dbmate --migrations-dir {folder} --no-dump-schema migrate",
  },
  {
    name: "tern",
    file: NUMBERED_SQL,
    text: /---- create above \/ drop below ----/,
    command: "tern migrate --migrations {folder}",
  },
  { name: "yoyo", file: at(String.raw`yoyo\.ini`), command: `yoyo apply --batch --database ${ADDRESS}` },
  {
    name: "sqlx",
    file: NUMBERED_SQL,
    manifest: ["Cargo.toml", /\bsqlx\b/],
    command: "sqlx migrate run --source {folder}",
  },
  {
    name: "golang-migrate",
    file: at(String.raw`\d[^/]*\.up\.sql`),
    manifest: ["go.mod", /^/],
    command: `migrate -path {folder} -database ${ADDRESS} up`,
  },
];

/** `files` are relative to `root`. */
export function migrationToolAmong(root: string, files: string[]): MigrationTool | undefined {
  const holds = (file: string, pattern: RegExp): boolean => {
    const text = textIfFile(resolve(root, file));
    return text !== undefined && pattern.test(text);
  };
  for (const { name, file: path, text, manifest, command } of SIGNS) {
    const file = files.find(
      (each) =>
        path.test(each) &&
        (!text || holds(each, text)) &&
        (!manifest || foldersAbove(each).some((folder) => holds(under(folder, manifest[0]), manifest[1]))),
    );
    if (file !== undefined)
      return { name, file, command: filledIn(command, path.exec(file)?.[1] ?? "", file) };
  }
  return undefined;
}

/** The tool of the migrations that `entry` names, by those files and the ones in the folders above them. */
export function migrationToolNear(root: string, entry: string): MigrationTool | undefined {
  const place = seenFrom(root, resolve(root, entry.replace(/(^|\/)[^/]*[*?{[].*/s, "")));
  const isNear = (file: string): boolean => isWithin(place, file) || isWithin(folderOf(file), place);
  const ignore = ["**/{node_modules,target,build,dist,venv}/**"];
  return migrationToolAmong(
    root,
    globSync("**", { cwd: root, ignore, deep: MAX_DEPTH }).filter(isNear).sort(),
  );
}

function filledIn(command: string, folder: string, file: string): string {
  const words = { "{folder}": folder.slice(0, -1) || ".", "{file}": file };
  const word = (path: string): string => shellQuote(path.replace(/^-/, "./-"));
  const filled = command.replace(/\{(folder|file)\}/g, (key) => word(words[key as keyof typeof words]));
  return filled === command && folder !== "" ? `cd ${word(words["{folder}"])} && ${command}` : filled;
}
