// Runs a project's suite plainly, or the real `lackmus gate --base`, and times it.

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { globSync } from "tinyglobby";
import { readReport } from "../../dist/checks/tests/reports/read.js";
import type { TestCase } from "../../dist/checks/tests/reports/report.js";
import { checksOf, openProject } from "../../dist/config/project.js";
import { shellQuote } from "../../dist/support/text.js";
import { sum } from "../support/figures.ts";
import { COMMAND } from "../support/places.ts";
import { CRITERION } from "./tests.ts";

const NODE_REPORTER = new URL("../../dist/checks/tests/reports/node-reporter.js", import.meta.url).href;
const TIMEOUT_MS = 600_000;
/** Nobody waits for the processes in a sandbox. Their CPU time counts only for the first process of a PID namespace. */
const NAMESPACE = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc"];

export interface Time {
  wallMs: number;
  /** Absent without the right to make a PID namespace. */
  cpuMs?: number;
}

export interface PlainRun extends Time {
  hasPassed: boolean;
  cases: TestCase[];
}

export interface GateRun extends Time {
  verdict: string;
  summary: string;
  /** Why the criterion is not Aligned. */
  cause?: string;
  reason?: string;
  /** The files and tests that the verdict asks a person to approve. */
  open: string[];
}

interface Printed {
  verdict: string;
  summary?: string;
  problems?: { message: string }[];
  nodes: { id: string; cause?: string; reason?: string }[];
  guard?: { approval?: { open: { kind: string; name: string; file?: string }[] } };
}

/** The commands of the tests and command checks, in a shell and without Lackmus. */
export function runPlainly(root: string): Promise<PlainRun> {
  return inTemp(async (temp) => {
    const checks = checksOf(openProject(root)).flatMap(([, check]) =>
      check.kind === "tests" || check.kind === "command" ? [check] : [],
    );
    const script = checks.map(({ run, env }, index) => {
      const exports = Object.entries(env).map((entry) => `export ${shellQuote(entry.join("="))}; `);
      const command = run
        .replaceAll("{report}", () => shellQuote(join(temp, `report-${index}`)))
        .replaceAll("{node-reporter}", () => shellQuote(NODE_REPORTER));
      return `(${exports.join("")}${command}\n)`;
    });
    const listed = checks.flatMap((check) => (check.kind === "tests" && check.reports) || []);
    const found = (entries: string[], cwd: string): string[] => globSync(entries, { cwd, absolute: true });
    for (const stale of found(listed, root)) rmSync(stale);
    const {
      status,
      stdout: _,
      ...time
    } = timed(script.join(" && "), root, temp, {
      CI: "true",
      // Cached bytecode could hide an edit.
      PYTHONDONTWRITEBYTECODE: "1",
      PATH: [join(root, "node_modules", ".bin"), process.env.PATH].join(delimiter),
    });
    const paths = [...found(["report-*", "report-*/**"], temp), ...found(listed, root)];
    const reports = await Promise.all(paths.map(readReport));
    const cases = reports.flatMap((report) => (typeof report === "string" ? [] : report.cases));
    return { ...time, hasPassed: status === 0, cases };
  });
}

export function runGate(root: string, approved: string[] = []): Promise<GateRun> {
  return inTemp(async (temp) => {
    const flags = approved.map((name) => `--approve=${name}`);
    const words = [process.execPath, COMMAND, "gate", "--json", "--base", "HEAD^", ...flags];
    const { status, stdout, ...time } = timed(words.map(shellQuote).join(" "), root, temp);
    if (!stdout.startsWith("{")) return { ...time, verdict: "none", summary: `exit ${status}`, open: [] };
    const { verdict, summary, problems, nodes, guard }: Printed = JSON.parse(stdout);
    const { cause, reason } = nodes.find(({ id }) => id === CRITERION) ?? {};
    const open = (guard?.approval?.open ?? [])
      .filter(({ kind }) => kind !== "criterion")
      .map(({ name, file }) => file ?? name);
    const said = summary ?? problems?.[0]?.message ?? "";
    return { ...time, verdict, summary: said, cause, reason, open: [...new Set(open)] };
  });
}

export function runInit(root: string): void {
  spawnSync(process.execPath, [COMMAND, "init"], { cwd: root });
}

async function inTemp<Result>(use: (temp: string) => Promise<Result>): Promise<Result> {
  const temp = mkdtempSync(join(tmpdir(), "history-"));
  try {
    return await use(temp);
  } finally {
    rmSync(temp, { recursive: true, force: true });
  }
}

let hasNamespace: boolean | undefined;

/** Each run has its own TMPDIR, since from a namespace every other process that keeps files there looks dead. */
function timed(
  script: string,
  cwd: string,
  temp: string,
  env: Record<string, string> = {},
): Time & { status: number | null; stdout: string } {
  hasNamespace ??= spawnSync("env", [...NAMESPACE, "true"]).status === 0;
  const shell = ["sh", "-c", `(${script}) 3>&-; status=$?; times >&3; exit $status`];
  const began = performance.now();
  const { status, output } = spawnSync("env", [...(hasNamespace ? NAMESPACE : []), ...shell], {
    cwd,
    env: { ...process.env, TMPDIR: temp, ...env },
    stdio: ["ignore", "pipe", "ignore", "pipe"],
    maxBuffer: 2 ** 30,
    timeout: TIMEOUT_MS,
    killSignal: "SIGKILL",
  });
  const wallMs = performance.now() - began;
  const parts = [...String(output[3]).matchAll(/(\d+)m([\d.]+)s/g)];
  const cpuMs = 1000 * sum(parts.map(([, minutes, seconds]) => 60 * Number(minutes) + Number(seconds)));
  return { status, stdout: String(output[1]), wallMs, ...(hasNamespace && { cpuMs }) };
}
