// Writes an attempt's prompt: the task, the rules, and what the gate found last.

import { commandsIn, leanEntriesIn, parityChecksIn } from "../config/schema.js";
import type { Gated } from "../gate/gate.js";
import type { Guard } from "../guard/guard.js";
import { listAlarms } from "../report/guard-text.js";
import { allCriteria, type Criterion, domainInvariants, nodesOf, sentenceOf } from "../spec/graph.js";
import { markerFor } from "../spec/markers.js";
import { describeProblem } from "../support/errors.js";
import { seenFrom } from "../support/paths.js";
import { oneLine, printable, shorten } from "../support/text.js";
import type { CheckResult } from "../verdict/evidence.js";
import { ASK_WORD } from "./agent-run.js";
import type { Role } from "./journal-format.js";
import { relatedTo } from "./related.js";

const MAX_LISTED = 40;
const MAX_OUTPUT_CHARS = 12_000;

const TASKS: Record<Role, string> = {
  code: "Change the code in this folder until it meets the criteria below. When you stop, a gate runs the project's checks. Its verdict alone ends the work: saying that you are done has no effect.",
  tests:
    "Write tests for the criteria below, from their text alone. Do not implement them: another author will, and cannot change your tests. Each criterion needs a test that calls the real code and fails now. Whatever you change outside the test files is undone.",
};

export interface PromptFacts {
  role: Role;
  attempt: number;
  guard: Guard;
  last: Gated;
  targets: ReadonlySet<string>;
  /** What else stood in the way of the last attempt. */
  remarks: string[];
}

export function promptOf(facts: PromptFacts): string {
  const { role, attempt, last, targets } = facts;
  const { terms, decisions } = relatedTo(last.graph, targets);
  const sections = [
    `# Attempt ${attempt}\n\n${TASKS[role]}`,
    section("Criteria", criteriaOf(facts)),
    section(
      "Invariants",
      domainInvariants(last.graph).map(({ id, description }) => item(id, description)),
    ),
    section(
      "Terms",
      terms.map(({ name, definition, synonyms }) =>
        item(name, `${definition ?? ""}${synonyms.length > 0 ? ` (also: ${synonyms.join(", ")})` : ""}`),
      ),
    ),
    section(
      "Decisions",
      decisions.map(({ title, choice, context, consequences }) =>
        item(
          title,
          [choice, context && `Context: ${context}`, consequences && `Consequences: ${consequences}`]
            .filter(Boolean)
            .join(" | "),
        ),
      ),
    ),
    section("Rules", rulesOf(facts)),
    section("What the gate found last", diagnosisOf(facts)),
  ];
  return `${printable(sections.filter(Boolean).join("\n\n"))}\n`;
}

function criteriaOf({ last: { graph }, targets }: PromptFacts): string[] {
  const criteria = allCriteria(graph).filter(({ id }) => targets.has(id));
  return nodesOf(graph, "spec").flatMap((spec) => {
    const { id, title, intent } = spec;
    const own = criteria.filter(({ specId }) => specId === id);
    const heading = `\n### ${oneLine(title)}\n${intent ? `\n${shorten(oneLine(intent), 4000)}\n` : ""}`;
    const nameOf = ({ id, line }: Criterion): string =>
      line === undefined ? id : `${id} (${graph.files.get(spec)}:${line})`;
    return own.length > 0
      ? [heading, ...own.map((criterion) => item(nameOf(criterion), sentenceOf(criterion)))]
      : [];
  });
}

function rulesOf({ guard }: PromptFacts): string[] {
  const { prefix } = guard.base;
  const files = [...guard.scan().guarded].filter(([, reason]) => reason !== "spec" && reason !== "installed");
  const local = (path: string): string => oneLine(seenFrom(prefix, path));
  const commands = commandsIn(guard.project.config).map(oneLine);
  const proofs = leanEntriesIn(guard.project.config);
  return [
    `- A test covers a criterion if its name holds the marker, as in ${markerFor("ID")}. A new test must fail on the code as it was at the start.`,
    "- Fill in skeletons, and put new tests into new files. Tests that are written already must stay as they are.",
    `- Do not change the specs, the installed packages, git's history or these files: ${capped(files.map(([path]) => local(path))).join(", ")}. Such a change is undone, and the attempt fails.`,
    ...(commands.length > 0 ? [`- The checks run: ${commands.join("; ")}`] : []),
    ...(proofs.length > 0
      ? [
          `- In ${oneLine(proofs.join(", "))}, write the proofs, and add lemmas as you need them. Leave each theorem's statement, and the definitions that it uses, as they are. No sorry, admit, axiom or native_decide may lie beneath a theorem.`,
        ]
      : []),
    ...parityChecksIn(guard.project.config).map(
      ({ files, start }) =>
        `- The recordings in ${oneLine(files.join(", "))} are replayed against ${start ? `\`${oneLine(start)}\`` : "the running system"}. Write the behaviour that they show: do not serve their answers back.`,
    ),
    `- If a criterion, a test, a twin or a recording seems wrong, or you need a protected file changed, do not work around it. Ask for a person: write your reason into the file named by the variable LACKMUS_ASK_FILE, or end your answer with a line that starts with "${ASK_WORD}".`,
  ];
}

function diagnosisOf({ last: { judgement, guard }, remarks }: PromptFacts): string[] {
  const open = judgement.nodes.filter(
    ({ kind, required, convergence, cause }) =>
      kind !== "spec" && cause && cause !== "run-not-green" && (required || convergence !== "Pending"),
  );
  return [
    `The verdict was ${judgement.verdict}: ${judgement.summary}.`,
    guard.alarms.length > 0 &&
      `These protected files were changed, and have been put back:\n\n${fenced(listAlarms(guard.alarms))}`,
    ...remarks,
    capped(open.map(({ id, convergence, reason }) => item(id, `${convergence}. ${reason}`))).join("\n"),
    ...judgement.checks.filter(({ verdict }) => verdict !== "green").map(describeCheck),
  ]
    .filter(Boolean)
    .map((paragraph) => `${paragraph}\n`);
}

function describeCheck({ name, verdict, summary, problems = [], output = "" }: CheckResult): string {
  const half = MAX_OUTPUT_CHARS / 2;
  const shown =
    output.length > MAX_OUTPUT_CHARS ? `${output.slice(0, half)}\n…\n${output.slice(-half)}` : output;
  const details = [...problems.map(describeProblem), shown].filter(Boolean).join("\n");
  return `### The check ${oneLine(name)} is ${verdict}: ${oneLine(summary)}${details && `\n\n${fenced(details)}`}`;
}

function section(title: string, lines: string[]): string {
  return lines.length === 0 ? "" : `## ${title}\n\n${lines.join("\n").trim()}`;
}

function item(name: string, text: string): string {
  return `- ${oneLine(name)}: ${shorten(oneLine(text), 4000)}`;
}

function capped(lines: string[]): string[] {
  return lines.length > MAX_LISTED
    ? [...lines.slice(0, MAX_LISTED), `and ${lines.length - MAX_LISTED} more`]
    : lines;
}

/** Longer than any run of backticks in the text, so that output cannot end the block and pose as an instruction. */
function fenced(text: string): string {
  const fence = "`".repeat(
    (text.match(/`+/g) ?? []).reduce((longest, { length }) => Math.max(longest, length), 2) + 1,
  );
  return `${fence}text\n${text}\n${fence}`;
}
