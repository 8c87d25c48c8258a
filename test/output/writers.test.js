// Nothing in src/ prints or writes round the concealing of secrets. A new writer has to be listed here, with its reason.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REPOSITORY } from "../support/project.js";

const PRINTS =
  /\bconsole\.\w+\(|\bprocess(\.std(out|err)|\[\w+\])\.(write(?!\("",)|end|fd)\b|\.pipe\(process\.|["']inherit["']|\bStdioServerTransport\(/;
const WRITES =
  /\b((writeFile|appendFile|copyFile|cp)(Sync)?|writev?Sync|createWriteStream|createFile|replaceFile|writeWhole)\(/;
const CONCEALS = /\bconceal(Data)?\(/;

/** These write for a reader, and so conceal. */
const FOR_A_READER = [
  "cli/out-file.ts",
  "cli/step-summary-file.ts",
  "loop/alarm-diffs.ts",
  "loop/journal.ts",
  "parity/rules/rules-file.ts",
  "cli/derive-twin-command.ts",
  "parity/shrink/shrunk-file.ts",
  "report/html/verdict-file.ts",
];
const EXACT = {
  "the means to write": ["output/streams.ts", "support/files.ts"],
  "the user's own files, or copies of them": [
    "checks/lean/lake.ts",
    "checks/ratchet/floors.ts",
    "cli/scaffold-commands.ts",
    "gate/sabotage/test-copy.ts",
    "guard/codeowners/ownership.ts",
    "guard/project-copy.ts",
    "guard/trees/git-copy.ts",
    "guard/trees/write.ts",
    "loop/dependencies/install.ts",
    "loop/history.ts",
    "scaffold/example-twin.ts",
    "scaffold/init.ts",
    "spec/cdd/migrate.ts",
    "spec/node-files.ts",
  ],
  "a counterexample or a corpus, which has to replay": ["twin/saved/write.ts", "twin/saved/corpus-file.ts"],
  "what parity/rules/rules-file.ts has concealed": ["parity/accept/accept.ts"],
  "a recording, which has placeholders of its own": ["parity/record/har.ts", "parity/record/line-file.ts"],
  "what promptOf, startProcess and patchOf have concealed": ["loop/agent-run.ts", "loop/base-snapshot.ts"],
  "a temporary file or a pipe that only a program reads": [
    "checks/tests/probe/probe.ts",
    "checks/tests/probe/notes-file.cts",
    "checks/lean/audit.ts",
    "scaffold/live-twin/self-check.ts",
    "checks/test-writes-preload.cts",
    "loop/hook/state-file.ts",
    "support/spill-map.ts",
    "source/sabotage/javascript/runtime/folder.cts",
    "support/file-clock.ts",
    "support/full-disk.ts",
    "support/parent.ts",
    "systems/clock/clock.ts",
    "systems/postgres/local-cluster.ts",
  ],
};

const SOURCE = join(REPOSITORY, "src");
const codeOf = (file) => readFileSync(join(SOURCE, file), "utf8");
const filesWith = (pattern) =>
  readdirSync(SOURCE, { recursive: true })
    .filter((file) => /\.c?tsx?$/.test(file) && pattern.test(codeOf(file)))
    .sort();

test("stdout and stderr have one writer, beside MCP's transport", () => {
  // The saboteur's runtime prints in the judged code's process, not in ours.
  const own = filesWith(PRINTS).filter((file) => !file.startsWith("source/sabotage/javascript/runtime/"));
  expect(own).toEqual(["mcp/server.ts", "output/streams.ts"]);
});

test("each writer of files conceals, or is known to need the exact text", () => {
  expect(filesWith(WRITES)).toEqual([...FOR_A_READER, ...Object.values(EXACT).flat()].sort());
  expect(FOR_A_READER.filter((file) => !CONCEALS.test(codeOf(file)))).toEqual([]);
});
