// `lackmus derive-twin`: writes a live twin from recordings.

import { basename, relative, resolve } from "node:path";
import { openProject } from "../config/project.js";
import { conceal, learnSecretsIn } from "../output/conceal.js";
import { openRecording } from "../parity/recording/reader.js";
import { maskLine } from "../parity/rules/mask-line.js";
import { NO_RULES, readRules } from "../parity/rules/rules.js";
import { badge } from "../report/style.js";
import { draftOf, variablesOf } from "../scaffold/live-twin/draft.js";
import { readOpenApi } from "../scaffold/live-twin/openapi/document.js";
import { type Draft, renderTwin } from "../scaffold/live-twin/render.js";
import { selfCheck } from "../scaffold/live-twin/self-check.js";
import { mistake } from "../support/errors.js";
import { createFile, exists } from "../support/files.js";
import { count, listing, printable, shellQuote } from "../support/text.js";
import { ifGiven } from "./network-values.js";
import type { CommandResult } from "./result.js";

const EFFORT = { minSteps: 1000, stepsPerOperation: 100, timeMs: 120_000 };

interface DeriveTwinFlags {
  oracle: string;
  start: string;
  out: string;
  exclude?: string[];
  openapi?: string;
  rules?: string;
  ready?: string;
  migrations?: string;
  reset?: string;
  steps?: number;
  time?: number;
}

export async function deriveTwinCommand(files: string[], flags: DeriveTwinFlags): Promise<CommandResult> {
  const { oracle, start, out, ready, reset } = flags;
  if (!/\.twin\.ts$/.test(out))
    throw mistake("--out writes a twin in TypeScript.", "Give a name that ends in .twin.ts.", { file: out });
  if (exists(resolve(out)))
    throw mistake("The file exists already and was left as it is.", "Give --out a new name.", { file: out });
  const { root } = openProject(process.cwd());
  const fromRoot = (file: string): string => relative(root, resolve(file));
  const { draft, unseen } = draftOf(
    files.map((file) => openRecording(resolve(file), file, flags.exclude)),
    {
      name: basename(out, ".twin.ts"),
      commands: { oracle, system: start },
      cwd: fromRoot(".") || undefined,
      ready,
      reset,
      migrations: ifGiven(flags.migrations, fromRoot),
      rules:
        ifGiven(flags.rules, (file) => ({ ...readRules(resolve(file), file), file: fromRoot(file) })) ??
        NO_RULES,
      openapi: ifGiven(flags.openapi, (file) => readOpenApi(resolve(file), file)),
    },
  );
  for (const command of [oracle, start, reset ?? ""]) learnSecretsIn(command);
  checkNoSecretIn(draft);
  const variables = variablesOf(draft);
  const missing = variables.filter((name) => process.env[name] === undefined);
  if (missing.length > 0)
    throw mistake(
      `The twin needs credentials that no answer gives: ${missing.join(", ")}.`,
      "Set these environment variables, as for a replay.",
    );
  const {
    steps = Math.max(EFFORT.minSteps, EFFORT.stepsPerOperation * draft.operations.length),
    time = EFFORT.timeMs,
  } = flags;
  const check = await selfCheck(draft, root, { steps, timeMs: time });
  checkNoSecretIn(draft);
  createFile(resolve(out), renderTwin(draft));

  const verdict = check.verdict === "green" ? "green" : "unknown";
  const operations = draft.operations.map(({ name }) => name);
  const leftOut = [...draft.leftOut].map(([what, reason]) => ({ what, reason }));
  const notes = [
    ...[...draft.unmade].map(
      ({ name }) => `No generated request made a ${name}, so none is sent that exists.`,
    ),
    ...check.notes.filter((note) => verdict === "green" && !note.startsWith("The run never met")),
  ];
  const ending =
    verdict === "green"
      ? `agreed with itself in ${count(check.steps, "step")}`
      : "could not be held to itself";
  const summary = `created ${out} with ${count(operations.length, "operation")}; the old system ${ending}`;
  const paragraphs = [
    listing("Operations:", operations),
    listing(`In ${flags.openapi}, and never in the traffic:`, unseen),
    listing(
      "Left out:",
      leftOut.map(({ what, reason }) => `${what}, since ${reason}`),
    ),
    listing(
      "Masks in the twin. Read each one, since a rewrite is not held to what it covers:",
      draft.masks.map(maskLine),
    ),
    listing("It reads these environment variables:", variables),
    notes.join("\n"),
    verdict === "green"
      ? `Next: npx lackmus twin ${shellQuote(out)}`
      : `With the old system on both sides:\n${check.report}`,
  ];
  return {
    verdict,
    text: `${printable(paragraphs.filter(Boolean).join("\n\n"))}\n\n${badge(verdict)}: ${printable(summary)}`,
    json: {
      verdict,
      summary,
      file: out,
      operations,
      unseen,
      leftOut,
      masks: draft.masks,
      variables,
      notes,
      problems: check.problems,
    },
  };
}

function checkNoSecretIn(draft: Draft): void {
  const code = renderTwin(draft).split("\n");
  const line = code.find((each) => conceal(each) !== each);
  if (line !== undefined)
    throw mistake(
      `The twin would hold a secret, so it was not written: ${conceal(line).trim()}`,
      "In a command, write $NAME within single quotes. If the recording has the secret, record again with --secret NAME.",
    );
}
