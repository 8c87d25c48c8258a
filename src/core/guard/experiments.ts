// What the rules of sabotage are told, and what they can find out by having tests run in a copy.

import type { Evidence } from "../results/evidence.js";

/** A function or a constant of the judged code. */
export interface CodeUnit {
  id: number;
  name: string;
  /** From the top of the repository. */
  path: string;
  line: number;
  start: number;
  end: number;
  /** The kinds of sabotage that it allows. A stub has none. */
  kinds: string[];
  isConstant?: boolean;
}

export interface MarkedTest extends Pick<Evidence, "before"> {
  /** It had this marker at the base. */
  wasMarked: boolean;
}

/** One of its tests must notice sabotage. */
export interface Doubted<Test> {
  id: string;
  tests: Test[];
  /** No test with this marker passed at the base. */
  isNewClaim: boolean;
}

/** What has changed in the judged code. Comments and layout do not count. */
export interface CodeChange {
  changed: CodeUnit[];
  /** Those of them that the base lacks, and that lie in no other. */
  added: CodeUnit[];
  /** Those that may lead to the changed code, or use the changed data. */
  near(): CodeUnit[];
  /** Whether anything else has changed: a file of data, a file's top level, or a function that is gone. */
  hasData: boolean;
  /** Whether a source file that Lackmus can read has changed in meaning. */
  hasCode: boolean;
}

/** One run's sabotage: one kind, in one function or in several at once. */
export interface SabotagePlan {
  units: CodeUnit[];
  kind: string;
}

export interface SabotageFinding {
  isNoticed: boolean;
  unnoticed: SabotagePlan[];
  spoiled: SabotagePlan[];
  /** Those of the units in question that the tests run. */
  ran: CodeUnit[];
  /** Why the tests did not even pass in the control. */
  fault?: string;
}

/** `absent`: its file does not load. */
export type TestEndings<Test> = (test: Test) => "passes" | "fails" | "absent";

/** The files in languages that cannot be sabotaged, as far as they count for some tests. */
export interface ForeignCode {
  all: string[];
  edited: string[];
  areTestsForeign: boolean;
}

export interface Experiments<Test> {
  units: CodeUnit[];
  /** Absent without a base. */
  change?: CodeChange;
  isLoop: boolean;
  /** The change has new or changed tests that carry no doubted marker. */
  hasOtherNewTests: boolean;
  /** Stubs at the top of a file, which a person may have left for an agent. */
  openStubs: CodeUnit[];
  /** Whether a test of the base has the same body. */
  isDuplicate(test: Test): boolean;
  mentions(test: Test, units: CodeUnit[]): boolean;
  /** Sabotages these units until each criterion's tests notice it, or it gives up. */
  search(criteria: Doubted<Test>[], units: CodeUnit[]): Promise<Map<Doubted<Test>, SabotageFinding>>;
  atBase(tests: Test[]): Promise<TestEndings<Test>>;
  /** Those that no doubted test has run so far. */
  notRun(units: CodeUnit[]): CodeUnit[];
  notRunBySuite(units: CodeUnit[]): Promise<CodeUnit[]>;
  foreignCode(tests: Test[]): ForeignCode;
  passingInCopy(tests: Test[]): Promise<Test[]>;
  withEmptied(paths: string[], tests: Test[]): Promise<TestEndings<Test>>;
}

export function nothingFound(): SabotageFinding {
  return { isNoticed: false, unnoticed: [], spoiled: [], ran: [] };
}
