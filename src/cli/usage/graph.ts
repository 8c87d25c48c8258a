// The flags of the commands that read or write the graph.

import { type DefineCommands, withCiFlags } from "./shared.js";

const graphCommands = (): Promise<typeof import("../graph-commands.js")> => import("../graph-commands.js");

export const defineGraphCommands: DefineCommands = (command, run) => {
  command("list", "list the nodes of the graph", "list --json").action(async () =>
    run((await graphCommands()).listCommand()),
  );
  withCiFlags(command("validate", "check the graph for errors", "validate")).action(async () =>
    run((await graphCommands()).validateCommand()),
  );
  command("derive-tests", "give each criterion its test node", "derive-tests --write")
    .option("--write", "write the nodes")
    .action(async (options) => run((await graphCommands()).deriveTestsCommand(options)));
  command("sync-code", "compare the components with the packages and their dependencies", "sync-code --write")
    .option("--write", "note each component's convergence in its node")
    .action(async (options) => run((await import("../sync-code-command.js")).syncCodeCommand(options)));

  command("migrate", "convert the nodes of the F# tool cdd to flat nodes", "migrate --write")
    .option("--write", "rewrite the files")
    .action(async (options) => run((await graphCommands()).migrateCommand(options)));
};
