// Adds the documents that "specs" lists to the graph, and an error for each requirement in them that is not read.

import { type Problem, problemsIn } from "../../support/errors.js";
import { count, shorten } from "../../support/text.js";
import { allCriteria, type Finding, type Graph } from "../graph.js";
import type { NodeOf } from "../nodes.js";
import { IdDeclarations } from "./declared-ids.js";
import { type FileRole, isRead, isReadme } from "./file-roles.js";
import { commentIn, withIgnoreHint } from "./ignores.js";
import { requirementsIn } from "./other-formats.js";
import {
  type Diagnostic,
  errorAt,
  type ParsedCriterion,
  type ParsedDocument,
  type ParsedSpec,
} from "./parsed.js";
import { readDocument } from "./read.js";
import { type AssignedIds, assignIds, scopesOf } from "./scopes.js";
import { isRecordId } from "./wording.js";

/** `graph` holds the stored nodes. Gives the problems of the files that cannot be read. */
export function addDocuments(graph: Graph, root: string, roles: Map<string, FileRole>): Problem[] {
  const stored = new Set([...graph.nodes, ...allCriteria(graph)].map(({ id }) => id));
  const parsedFiles = new Map<string, ParsedDocument>();
  const problems: Problem[] = [];
  for (const [file, role] of roles) {
    if (role === "archived" || role === "other") continue;
    try {
      parsedFiles.set(file, readDocument(root, file));
    } catch (error) {
      problems.push(...problemsIn(error).map((problem) => ({ line: 1, ...problem })));
    }
  }
  const isOverview = (file: string, parsed: ParsedDocument): boolean =>
    roles.get(file) === "optional" && onlyRepeats(parsed, stored);
  const read = new Map(
    [...parsedFiles].filter(
      ([file, parsed]) => isRead(roles.get(file) as FileRole) && !isOverview(file, parsed),
    ),
  );
  const declared = new IdDeclarations(read, stored);
  const documents = new Map(
    [...read].map(([file, { specs }]) => [file, declared.withoutMentions(specs, file)]),
  );
  const { ids, aliases } = assignIds(documents, stored);
  for (const [file, specs] of documents) {
    for (const node of specs.map((spec) => nodeOf(spec, ids))) {
      graph.nodes.push(node);
      graph.files.set(node, file);
    }
  }
  const findings = [...roles].flatMap(([file, role]) => {
    const parsed = parsedFiles.get(file);
    let diagnostics: Diagnostic[] = [];
    if (role === "other") diagnostics = requirementsIn(root, file, declared);
    else if (parsed && role === "companion") diagnostics = furtherIdsIn(parsed, file, declared);
    else if (parsed) {
      // A README that is no spec says what its readers must do.
      const byWords = isReadme(file) && !documents.get(file)?.length ? [] : parsed.missingIds;
      diagnostics = [
        ...parsed.diagnostics,
        ...parsed.undeclaredIds.filter((undeclaredId) => declared.isMissing(undeclaredId, file)),
        ...byWords,
      ];
      diagnostics.sort((one, other) => (one.line ?? 0) - (other.line ?? 0));
      if (role === "note") diagnostics.push(...criteriaInNote(parsed, file, declared));
      else if (documents.get(file)?.length === 0 && !(parsed.isIgnored && graph.nodes.length > 0))
        diagnostics.push(emptinessOf(parsed, file, role));
    }
    return diagnostics.map((diagnostic) => findingIn(file, diagnostic));
  });
  Object.assign(graph, { aliases, findings: [...findings, ...warningOnUnreadFiles(roles)] });
  return problems;
}

/** As an overview or an export of the nodes beside it does. */
function onlyRepeats(parsed: ParsedDocument, stored: ReadonlySet<string>): boolean {
  return parsed.specs.length > 0 && criteriaIn(parsed).every((criterion) => stored.has(idOf(criterion)));
}

const LIST_IT = 'If the file is a spec, list it by itself under "specs" in lackmus.json.';

function criteriaInNote(parsed: ParsedDocument, file: string, declared: IdDeclarations): Diagnostic[] {
  const lost = criteriaIn(parsed).find((criterion) => !declared.has(idOf(criterion), "anywhere"));
  const message = "This criterion is not read: the document counts as a note on the nodes beside it.";
  return lost ? [withIgnoreHint(errorAt(lost.line, message, LIST_IT), file)] : [];
}

/** A plan repeats the ids of its spec, and has ids of other kinds for its tasks. */
function furtherIdsIn(parsed: ParsedDocument, file: string, declared: IdDeclarations): Diagnostic[] {
  return criteriaIn(parsed).flatMap((criterion) => {
    const id = idOf(criterion);
    if (!criterion.isDeclared || isRecordId(id) || !declared.hasSimilarId(id) || declared.has(id, "anywhere"))
      return [];
    const message = `No spec declares ${id}, and this file is not read: it counts as a companion of the specs.`;
    return withIgnoreHint(errorAt(criterion.line, message, `Move ${id} to its spec. ${LIST_IT}`), file);
  });
}

function criteriaIn({ specs }: ParsedDocument): ParsedCriterion[] {
  return specs.flatMap(({ criteria }) => criteria);
}

function idOf({ names }: ParsedCriterion): string {
  return names[0]?.text ?? "";
}

function emptinessOf({ removes }: ParsedDocument, file: string, role: FileRole): Diagnostic {
  if (removes) {
    const message = "This change only removes or renames requirements, so it yields no criterion.";
    return {
      severity: "warning",
      message,
      fix: "Archive the change, to take them out of the specs.",
      line: 1,
    };
  }
  return {
    severity: role === "spec" ? "error" : "warning",
    message: "This document yields no criterion.",
    fix: `Write a scenario, or a list item that opens with an id, as in "- **REQ-1**: …". If it is no spec, narrow "specs" in lackmus.json, or put ${commentIn(file)} above its title.`,
    line: 1,
  };
}

function warningOnUnreadFiles(roles: Map<string, FileRole>): Finding[] {
  const files = [...roles]
    .filter(([, role]) => role === "companion" || role === "archived")
    .map(([file]) => file);
  if (!files[0]) return [];
  return [
    findingIn(files[0], {
      severity: "warning",
      message: `No criterion is read from ${count(files.length, "plan, task list or other companion", "plans, task lists and other companions")} of the specs: ${shorten(files.join(", "), 400)}.`,
      fix: 'Narrow "specs" in lackmus.json, as in "specs/*/spec.md". To have such a file read, list it by itself.',
    }),
  ];
}

function findingIn(file: string, { severity, message, fix, line }: Diagnostic): Finding {
  return { severity, id: scopesOf(file)[0], message, fix, file, line };
}

function nodeOf(spec: ParsedSpec, ids: AssignedIds["ids"]): NodeOf<"spec"> {
  const id = ids.get(spec) ?? "";
  const criteria = spec.criteria.map((criterion) => {
    const { text, line } = criterion;
    return { id: ids.get(criterion), given: "", when: "", then: text, text, line };
  });
  return { id, kind: "spec", title: spec.title || id, intent: spec.intent, line: spec.line, criteria };
}
