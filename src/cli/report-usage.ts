// The flags of `lackmus report`, and the commands whose verdict it shows.

import { Option } from "commander";
import type { DefineCommands } from "./usage.js";
import { integer } from "./values.js";

const STORE_THEIR_VERDICT = ["gate", "diff", "sync-tests", "loop", "twin", "replay"];

export async function verdictStoreFor(
  command: string,
): Promise<typeof import("../report/html/store-verdict.js") | undefined> {
  return STORE_THEIR_VERDICT.includes(command) ? import("../report/html/store-verdict.js") : undefined;
}

export const defineReportCommand: DefineCommands = (command, run) => {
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
    .action(async (options) => run((await import("./report-command.js")).reportCommand(options)));
};
