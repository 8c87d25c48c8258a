// What each language's writer gets, and what it hands back.

export interface Skeleton {
  id: string;
  /** `[spot: ID]`. An id holds nothing that could end a comment, so this alone may stand in one. */
  marker: string;
  /** The marker and the user's text, on one line. It belongs in a string literal. */
  label: string;
  failure: string;
}

export interface GeneratedCode {
  code: string;
  /** What the user has to do before the runner finds these tests. */
  notes: string[];
}

/** `path` is absolute. It need not be written: code for stdout is made for a likely place. */
export type Writer = (skeletons: Skeleton[], path: string) => GeneratedCode;
