// What the reader of an XML format is shown.

import type { TestReport } from "./report.js";

export interface Element {
  name: string;
  attributes: Record<string, string | undefined>;
  /** Its first text, once it has ended, if the reader wants that. */
  text: string;
}

/** `around` holds the open elements, the root first. */
export interface ElementReader {
  /** The names of the elements whose text it reads. */
  textsWanted: Set<string>;
  enter(element: Element, around: Element[]): void;
  leave(element: Element, around: Element[]): void;
  comment?(text: string, around: Element[]): void;
  finish(): TestReport;
}

/** The sum of these attributes, as far as they are counts. */
export function total({ attributes }: Element, ...names: string[]): number {
  return names.reduce((sum, name) => sum + Math.max(0, Number(attributes[name]) || 0), 0);
}
