// The interface between the streaming XML parser and the reader of one format.

import type { TestReport } from "./report.js";

export interface ReportElement {
  name: string;
  attributes: Record<string, string | undefined>;
  /** Its first text, once it has ended, if the reader wants that. */
  text: string;
}

/** `around` holds the open elements, the root first. */
export interface ElementReader {
  /** The names of the elements whose text it reads. */
  textsWanted: Set<string>;
  enter(element: ReportElement, around: ReportElement[]): void;
  leave(element: ReportElement, around: ReportElement[]): void;
  comment?(text: string, around: ReportElement[]): void;
  finish(): TestReport;
}

/** The sum of these attributes, as far as they are counts. */
export function sumOfCounts({ attributes }: ReportElement, ...names: string[]): number {
  return names.reduce((sum, name) => sum + Math.max(0, Number(attributes[name]) || 0), 0);
}
