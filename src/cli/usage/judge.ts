// The flags of the commands that run the checks, and of the one that shows their verdict.

import { Option } from "commander";
import { type DefineCommands, withCiFlags, withGuardOptions } from "./shared.js";
import { integer } from "./values.js";

const gateCommands = (): Promise<typeof import("../gate-commands.js")> => import("../gate-commands.js");

export const defineJudgeCommands: DefineCommands = (command, run) => {
  const gate = withGuardOptions(
    command("gate", "run every check and give the verdict", "gate --base origin/main"),
  )
    .option("--only <check...>", "run these checks and what they need; a partial run is never green")
    .option("--fail-fast", "stop all checks at the first that is red")
    .option("--jobs <n>", "how many checks run at once (default: the cores, and at least 4)", integer(1))
    .option("--progress", "say which checks are running, also where stderr is no terminal")
    .option("--base <ref>", "judge by the config, specs and oracles of this commit, under guard")
    .option("--litmus", "every criterion's tests must notice sabotage of the code, new or not")
    .option("--approved", "a code owner has reviewed the changes to the protected set; approves nothing else")
    .option(
      "--approve <item...>",
      "approve single files, tests or criteria, by the names that the verdict prints",
    )
    .option("--reveal", "show why the holdout failed; not where an agent can read it");
  withCiFlags(gate).action(async (options) => run((await gateCommands()).gateCommand(options)));
  command("diff", "run every check, and show only what is not Aligned and why", "diff").action(async () =>
    run((await gateCommands()).gateCommand({}, true)),
  );
  command("sync-tests", "run every check, and note each test node's convergence", "sync-tests --write")
    .option("--write", "write the notes into the nodes")
    .action(async (options) => run((await gateCommands()).syncTestsCommand(options)));

  command("report", "write the last verdict as one HTML file that works offline", "report --out report.html")
    .option("--out <file>", "where to write it (default: lackmus-report.html)")
    .option("--from <file>", "show this saved --json output of gate, loop, twin or replay instead")
    .addOption(
      new Option("--serve", "show it on loopback until Ctrl-C, and follow a running loop").conflicts([
        "out",
        "from",
      ]),
    )
    .option("--port <n>", "the port for --serve (default: a free one)", integer(0, 65_535))
    .action(async (options) => run((await import("../report-command.js")).reportCommand(options)));

  command(
    "ratchet [name...]",
    "measure the ratchets, or those named, and raise their floors; none is ever lowered",
    "ratchet coverage --write",
  )
    .option("--write", "write the new and better floors to floors.json")
    .action(async (names, options) =>
      run((await import("../ratchet-command.js")).ratchetCommand(names, options)),
    );
};
