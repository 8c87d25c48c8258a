// The flags of `lackmus migrate`.

import type { DefineCommands } from "./usage.js";

export const defineMigrateCommand: DefineCommands = (command, run) => {
  command("migrate", "convert the nodes of the F# tool cdd to flat nodes", "migrate --write")
    .option("--write", "rewrite the files")
    .action(async (options) => run((await import("./migrate-command.js")).migrateCommand(options)));
};
