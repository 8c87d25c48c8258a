// What Lean said of a theorem.

/** A part of a statement: the theorem's type, or one of the project's definitions in it. */
export interface StatementPart {
  name: string;
  /** Relative to the project. Lean's own constants and those of packages have none. */
  file: string | null;
  hash: string;
}

export interface Theorem {
  name: string;
  /** Absent if it is evidence. */
  fault?: string;
  /** These three are present if Lean's kernel accepts it. */
  file?: string;
  axioms?: string[];
  statement?: StatementPart[];
}
