// What a reader finds in one document, before the ids are settled among all documents.

import { createHash } from "node:crypto";
import type { Finding } from "../graph.js";

/** One way to call a spec or a criterion. */
export interface Name {
  text: string;
  /** It means nothing without its document's scope, as a number or a scenario's name does. */
  needsScope: boolean;
}

export interface ParsedCriterion {
  /** The shortest first. A later one serves if the document has an earlier one twice. */
  names: Name[];
  text: string;
  line: number;
  /** Its author wrote its id. */
  isDeclared?: boolean;
  /** A row or a heading may only repeat an id that is declared there. */
  mentionIf?: DeclaredIn;
}

/**
 * Where else an id must be declared for this place to be a mention of it: in a node; in a document too, if the
 * project's ids are unique, and do not start anew in each document; or anywhere.
 */
export type DeclaredIn = "nodes" | "unique" | "anywhere";

export interface ParsedSpec {
  names: Name[];
  title: string;
  intent?: string;
  line: number;
  criteria: ParsedCriterion[];
}

export type Diagnostic = Pick<Finding, "severity" | "message" | "fix" | "line"> & { isInRow?: boolean };

/** An error, unless the other files show that the place only mentions the id. */
export interface UndeclaredId extends Diagnostic {
  id: string;
  mentionIf: DeclaredIn;
  /** It looks like a requirement only if the project has criteria with ids like it. */
  needsSimilarId?: boolean;
}

export function errorAt(line: number, message: string, fix: string): Diagnostic {
  return { severity: "error", message, fix, line };
}

export interface ParsedDocument {
  specs: ParsedSpec[];
  diagnostics: Diagnostic[];
  undeclaredIds: UndeclaredId[];
  /** Errors on passages that have no id, and look like requirements by their words alone. */
  missingIds: Diagnostic[];
  /** A comment says that none of it is a requirement. */
  isIgnored?: boolean;
  /** It is a change that removes or renames requirements, so it may well declare none. */
  removes?: boolean;
}

/** The name of a spec that stands for its whole document. */
export const DOCUMENT_NAME: Name = { text: "", needsScope: true };

const MAX_ID_LENGTH = 160;

export function ownName(id: string): Name {
  return { text: id, needsScope: false };
}

export function scopedName(text: string): Name {
  return { text, needsScope: true };
}

export function childName(parent: Name, part: string): Name {
  return { ...parent, text: joined(parent.text, part) };
}

export function joined(...parts: string[]): string {
  return fitted(parts.filter(Boolean).join("."));
}

/** Adds a last resort for two of one name. It follows from the text, so it survives reordering, as a counter would not. */
export function withHashFallback(names: Name[], text: string): Name[] {
  return [...names, ...names.slice(-1).map((last) => ({ ...last, text: `${last.text}-${digestOf(text)}` }))];
}

/** The words of a name, in any script, as part of an id. */
export function slugOf(name: string): string {
  const words = name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/['’]/g, "")
    .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}]*/gu);
  return words ? fitted(words.join("-")) : "unnamed";
}

/** Cuts what is too long for an id, and keeps it apart from others that begin alike. */
function fitted(id: string): string {
  if (id.length <= MAX_ID_LENGTH) return id;
  const end = `-${digestOf(id)}`;
  return id.slice(0, MAX_ID_LENGTH - end.length).replace(/[\ud800-\udbff]$/, "") + end;
}

export function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}
