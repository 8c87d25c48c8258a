// Adds the documents that "specs" lists to the graph.

import { isLackmusError, type Problem } from "../../support/errors.js";
import { count, shorten } from "../../support/text.js";
import { allCriteria, type Finding, type Graph } from "../graph.js";
import type { NodeOf } from "../nodes.js";
import type { Draft, Remark, SpecDraft } from "./draft.js";
import { readDocument, yieldsCriteria } from "./read.js";
import { type Naming, scopesOf, settleIds } from "./scopes.js";
import { isInStore, isRead, isReadme, type Role } from "./selection.js";

/** `graph` holds the stored nodes. Gives the problems of the files that cannot be read. */
export function addDocuments(graph: Graph, root: string, roles: Map<string, Role>): Problem[] {
  const stored = new Set([...graph.nodes, ...allCriteria(graph)].map(({ id }) => id));
  const documents = new Map<string, SpecDraft[]>();
  const findings: Finding[] = [];
  const problems: Problem[] = [];
  for (const [file, role] of roles) {
    if (role === "note" && !(isInStore(file) && isReadme(file)) && yieldsCriteria(root, file))
      findings.push(findingIn(file, UNREAD_NOTE));
    if (!isRead(role)) continue;
    try {
      const draft = readDocument(root, file);
      if (role === "optional" && draft.specs.length > 0 && onlyRepeats(draft, stored)) continue;
      documents.set(file, draft.specs);
      // A slip in what is only a note must not turn the nodes beside it red.
      const isNote = role === "optional" && draft.specs.length === 0;
      for (const remark of [...draft.remarks, ...emptinessOf(draft, role)])
        findings.push(findingIn(file, isNote ? { ...remark, severity: "warning" } : remark));
    } catch (error) {
      if (!isLackmusError(error)) throw error;
      if (role === "spec") problems.push(...error.problems);
      else
        findings.push(
          ...error.problems.map((problem) => findingIn(file, { ...problem, severity: "warning" })),
        );
    }
  }
  const { ids, aliases } = settleIds(documents, stored);
  for (const [file, specs] of documents) {
    for (const node of specs.map((spec) => nodeOf(spec, ids))) {
      graph.nodes.push(node);
      graph.files.set(node, file);
    }
  }
  Object.assign(graph, { aliases, findings: [...findings, ...passedOver(roles)] });
  return problems;
}

const UNREAD_NOTE: Remark = {
  severity: "warning",
  message: "This document holds criteria, which are not read: it counts as a note on the nodes beside it.",
  fix: 'If it is a spec, list it by itself under "specs" in lackmus.json.',
};

/** As an overview or an export of the nodes beside it does. */
function onlyRepeats({ specs }: Draft, stored: ReadonlySet<string>): boolean {
  return specs.every(({ criteria }) => criteria.every(({ names }) => stored.has(names[0]?.text ?? "")));
}

function emptinessOf({ specs, removes }: Draft, role: Role): Remark[] {
  if (specs.length > 0) return [];
  if (removes) {
    const message = "This change only removes or renames requirements, so it yields no criterion.";
    return [
      { severity: "warning", message, fix: "Archive the change, to take them out of the specs.", line: 1 },
    ];
  }
  return [
    {
      severity: role === "spec" ? "error" : "warning",
      message: "This document yields no criterion.",
      fix: 'Write a scenario, or a list item that opens with an id, as in "- **REQ-1**: …". If it is no spec, narrow "specs" in lackmus.json.',
      line: 1,
    },
  ];
}

function passedOver(roles: Map<string, Role>): Finding[] {
  const files = [...roles].filter(([, role]) => role === "companion").map(([file]) => file);
  if (!files[0]) return [];
  return [
    findingIn(files[0], {
      severity: "warning",
      message: `No criterion is read from ${count(files.length, "plan, task list or other companion", "plans, task lists and other companions")} of the specs: ${shorten(files.join(", "), 400)}.`,
      fix: 'Narrow "specs" in lackmus.json, as in "specs/*/spec.md". To have such a file read, list it by itself.',
    }),
  ];
}

function findingIn(file: string, { severity, message, fix, line }: Remark): Finding {
  return { severity, id: scopesOf(file)[0], message, fix, file, line };
}

function nodeOf(spec: SpecDraft, ids: Naming["ids"]): NodeOf<"spec"> {
  const id = ids.get(spec) ?? "";
  const criteria = spec.criteria.map((criterion) => {
    const { text, line } = criterion;
    return { id: ids.get(criterion), given: "", when: "", then: text, text, line };
  });
  return { id, kind: "spec", title: spec.title || id, intent: spec.intent, line: spec.line, criteria };
}
