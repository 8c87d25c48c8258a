// What the reader of an XML format is shown.

import type { TestReport } from "./report.js";

export interface XmlElement {
  name: string;
  attributes: Record<string, string | undefined>;
  /** Its first text, once it has ended, if the reader wants that. */
  text: string;
}

/** `around` holds the open elements, the root first. */
export interface ElementReader {
  /** The names of the elements whose text it reads. */
  textsWanted: Set<string>;
  enter(element: XmlElement, around: XmlElement[]): void;
  leave(element: XmlElement, around: XmlElement[]): void;
  comment?(text: string, around: XmlElement[]): void;
  finish(): TestReport;
}

/** The sum of these attributes, as far as they are counts. */
export function sumOfCounts({ attributes }: XmlElement, ...names: string[]): number {
  return names.reduce((sum, name) => sum + Math.max(0, Number(attributes[name]) || 0), 0);
}
