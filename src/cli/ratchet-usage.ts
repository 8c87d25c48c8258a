// The flags of the command that raises floors.

import type { DefineCommands } from "./usage.js";

export const defineRatchetCommand: DefineCommands = (command, run) => {
  command(
    "ratchet [name...]",
    "measure the ratchets, or those named, and raise their floors; none is ever lowered",
    "ratchet coverage --write",
  )
    .option("--write", "write the new and better floors to floors.json")
    .action(async (names, options) =>
      run((await import("./ratchet-command.js")).ratchetCommand(names, options)),
    );
};
