// Writes an attempt's prompt: the task, the rules, and what the gate found last.

import { commandsIn, leanEntriesIn, parityChecksIn } from "../../config/schema.js";
import type { GateResult } from "../../gate/gate.js";
import type { Guard } from "../../guard/guard.js";
import { allCriteria, type Criterion, domainInvariants, nodesOf, sentenceOf } from "../../spec/graph.js";
import { seenFrom } from "../../support/paths.js";
import { oneLine, printable, shellQuote, shorten } from "../../support/text.js";
import { ASK_WORD } from "../agent-run.js";
import { OWN_COMMAND } from "../agents/launch.js";
import { howToRequest } from "../dependencies/request.js";
import type { Role, Settings } from "../journal-format.js";
import { changesOf, diagnosisOf, type LastAttempt } from "./diagnosis.js";
import { capped, item, section } from "./markdown.js";
import { markingOf } from "./marking.js";
import { relatedTo } from "./related.js";

const TASKS: Record<Role, string> = {
  code: "Change the code in this folder until it meets the criteria below. When you stop, a gate runs the project's checks. Its verdict alone ends the work: saying that you are done has no effect.",
  tests:
    "Write tests for the criteria below, from their text alone. Do not implement them: another author does, and cannot change what your tests expect. Each criterion needs a test that calls the real code and checks what it gives or does. It is right if that test fails while the code is missing or wrong. Whatever you change outside the test files is undone.",
};

export interface PromptFacts {
  role: Role;
  attempt: number;
  guard: Guard;
  last: GateResult;
  lastAttempt: LastAttempt | undefined;
  settings: Settings;
  targets: ReadonlySet<string>;
  /** What else stood in the way of the last attempt. */
  remarks: string[];
}

export function promptOf(facts: PromptFacts): string {
  const { role, attempt, guard, last, lastAttempt, targets, remarks } = facts;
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
    section("What the last attempt changed", lastAttempt ? changesOf(lastAttempt) : []),
    section("What the gate found last", diagnosisOf(last, guard.base, remarks)),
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

function rulesOf({ guard, last, targets, settings: { criteria } }: PromptFacts): string[] {
  const { prefix } = guard.base;
  const files = [...guard.scan().protectedFiles].filter(
    ([, reason]) => reason !== "spec" && reason !== "installed",
  );
  const local = (path: string): string => oneLine(seenFrom(prefix, path));
  const editable = files
    .filter(([path, reason]) => reason === "manifest" && guard.set.mayChange(path))
    .map(([path]) => local(path));
  const commands = commandsIn(guard.project.config).map(oneLine);
  const proofs = leanEntriesIn(guard.project.config);
  const untested = last.judgement.nodes.find(({ id, cause }) => targets.has(id) && cause === "no-evidence");
  const [example = "ID"] = untested ? [untested.id] : targets;
  const gate = ["gate", ...(criteria ? ["--criteria", ...criteria] : [])].map(shellQuote).join(" ");
  const request = howToRequest(guard.base);
  return [
    ...markingOf(guard, oneLine(example)),
    "- A test counts only if it notices sabotage: the gate makes the code give wrong values, or do nothing, and the test must then fail. So call the real code, and assert exact results or effects. A check that something exists, has a type or does not throw proves nothing. Neither does a marker on an old test: write a new one.",
    "- You may fill in skeletons, add tests, rows and imports to any test file, and rename or move tests. The tests also run on your code as they were at the start. Do not delete or skip one. Change what one expects only if a criterion demands it: a person then has to approve that.",
    `- Do not change the specs, the installed packages, git's history or these files: ${capped(files.map(([path]) => local(path))).join(", ")}. Such a change is undone, and the attempt fails.`,
    ...(editable.length > 0
      ? [
          `- In ${capped(editable).join(", ")} you may still edit what bears on no check, such as the version or the description.`,
        ]
      : []),
    `- You may run \`lackmus ${gate}\` at any time, to see what the checks find. With \`--litmus\` it also sabotages the code. If your shell does not find it, run \`${OWN_COMMAND} ${gate}\`.`,
    ...(commands.length > 0 ? [`- The checks run: ${commands.join("; ")}`] : []),
    ...(request ? [`- ${request}`] : []),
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
