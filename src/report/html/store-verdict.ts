// Stores the verdict of the command that this process runs, for `lackmus report`. Only a full disk fails that command.

import { join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { CONFIG_FILE } from "../../config/schema.js";
import type { GateResult } from "../../gate/gate.js";
import type { JudgedFiles } from "../../gate/judged-files.js";
import { type Workspace, workspaceOf } from "../../guard/base.js";
import { projectEntriesOf } from "../../guard/content-hash.js";
import { headCommitOf } from "../../guard/trees/git.js";
import { writeText } from "../../output/streams.js";
import type { Graph } from "../../spec/graph.js";
import type { GraphNode } from "../../spec/nodes.js";
import { messageOf, type Problem } from "../../support/errors.js";
import { exists } from "../../support/files.js";
import { withoutHoldoutDetails } from "./hide-holdout.js";
import { isReportFile } from "./report-file.js";
import type { Detail, StoredFiles } from "./schema.js";
import { verdictFileOf, writeVerdictFile } from "./verdict-file.js";

/** What the command prints with --json. */
type Json = Record<string, unknown>;

interface Run {
  top: string;
  file: string | undefined;
  facts: { command: string; pid: number; startedAt: string; commit: string | undefined };
  last?: Partial<Pick<GateResult, "graph" | "files">>;
}

/** They run no gate, which would say what it judged. */
const GATELESS = ["twin", "replay"];

/** What the page tells of a node, beyond its title. Not `endpoint` and `config`, which may hold logins. */
const DETAIL_FIELDS = [
  ...["intent", "definition", "synonyms", "likelihood", "impact", "mitigation"],
  ...["context", "choice", "consequences", "rationale", "takeaways", "purpose", "provider"],
];

let current: Run | undefined;

/** From here on no earlier verdict is the last one, even if this run is killed. */
export function storeStart(command: string): void {
  store(command, () => ({}));
}

export function storeProgress(json: Json, graph: Graph, files: JudgedFiles): void {
  if (!current) return;
  current.last = { graph, files };
  store(current.facts.command, (run) => contentOf(run, json, run.last));
}

export function storeEnd(
  command: string,
  { json, judged }: { json: Json; judged?: { gated: GateResult } },
): void {
  store(command, (run) => ({ ...contentOf(run, json, judged?.gated ?? run.last), hasEnded: true }));
}

/** With --reveal, a message may name a file of the holdout, or quote it. */
export function storeFailure(command: string, problems: Problem[], reveals: boolean): void {
  const hidden = {
    message: "It ended with an error, which is not kept after --reveal.",
    fix: "Read it in the terminal.",
  };
  storeEnd(command, { json: { verdict: "unknown", problems: reveals ? [hidden] : problems } });
}

function store(command: string, content: (run: Run) => object): void {
  // What a loop's agent runs for itself must not take the loop's place.
  if (process.env.LACKMUS_ATTEMPT !== undefined) return;
  try {
    current ??= begin(command);
    if (current.file) writeVerdictFile(current.file, { ...current.facts, ...content(current) });
  } catch (error) {
    if (process.env.LACKMUS_DEBUG)
      writeText("stderr", `The verdict was not kept for the report: ${messageOf(error)}\n`);
  }
}

function begin(command: string): Run {
  const workspace = workspaceOf(process.cwd());
  const [startedAt, commit] = [new Date().toISOString(), headCommitOf(workspace.disk.top)];
  const root = workspace.disk.pathOf(workspace.prefix);
  // A check may call Lackmus too, and its green must not stand for the run that it is a part of.
  const file = process.env.LACKMUS_JUDGING === root ? undefined : verdictFileOf(workspace);
  process.env.LACKMUS_JUDGING = root;
  const facts = { command, pid: process.pid, startedAt, commit };
  const files = file && GATELESS.includes(command) ? projectFilesOf(workspace) : undefined;
  return { top: workspace.disk.top, file, facts, last: { files } };
}

/** A folder that is no project may be as large as a home folder. */
function projectFilesOf(workspace: Workspace): JudgedFiles | undefined {
  const root = workspace.disk.pathOf(workspace.prefix);
  if (![CONFIG_FILE, "package.json"].some((name) => exists(join(root, name)))) return undefined;
  return { entries: projectEntriesOf(workspace), edited: [], outputs: [] };
}

function contentOf({ top }: Run, json: Json, last: Run["last"]): object {
  return {
    measuredAt: new Date().toISOString(),
    files: last?.files && storedFilesOf(last.files, top),
    result: withoutHoldoutDetails(json),
    details: last?.graph && detailsIn(last.graph),
  };
}

function storedFilesOf({ entries, edited, outputs }: JudgedFiles, top: string): StoredFiles {
  const options = { junit: { type: "string" }, sarif: { type: "string" } } as const;
  const { junit, sarif } = parseArgs({ options, strict: false }).values;
  const own = [junit, sarif].flatMap((file) =>
    typeof file === "string" ? relative(top, resolve(file)) : [],
  );
  const ids = Object.fromEntries([...entries].map(([path, { id }]) => [path, id]));
  const pages = [...entries.keys()].filter((path) => path.endsWith(".html") && isReportFile(join(top, path)));
  return { ids, edited, outputs: [...outputs, ...own, ...pages] };
}

function detailsIn({ nodes }: Graph): Detail[] {
  return nodes
    .map((node) => ({ id: node.id, fields: fieldsOf(node) }))
    .filter(({ fields }) => fields.length > 0);
}

function fieldsOf(node: GraphNode): Detail["fields"] {
  return Object.entries(node)
    .filter(([name]) => DETAIL_FIELDS.includes(name))
    .map(([name, value]): [string, string] => [name, [value ?? ""].flat().join("; ")])
    .filter(([, text]) => text !== "");
}
