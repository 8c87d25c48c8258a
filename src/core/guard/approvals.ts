// What a person can approve. Nothing else is excused: no failing test, and no file that was touched while the checks ran.

export interface ApprovalItem {
  /**
   * - `file`: the change to a protected file, or to a theorem's statement in it;
   * - `test`: its loss, or its changed expectation;
   * - `criterion`: its new wording, or that its tests notice no sabotage;
   * - `component`: the loss of its package;
   * - `check`: a further report;
   * - `helper`: that it replaces an assertion function.
   */
  kind: "file" | "test" | "criterion" | "component" | "check" | "helper";
  /** A protected file's path from the top of the repository, a test's name, or an id. */
  name: string;
  /** A test's file, relative to the project. It approves all of its tests. */
  file?: string;
  /** A test's check. `tests:CHECK` approves those of its tests whose file is not known. */
  check?: string;
  /** Other names that approve it, such as a criterion's id without its scope. */
  aliases?: string[];
  /** Changes with what a person would have to read. */
  version?: string;
}

export type ItemVersion = Pick<ApprovalItem, "name" | "file" | "version"> & { kind: string };

export interface Approval {
  /** `--approved`. */
  protectedSet?: boolean;
  /** `--approve`. */
  names?: string[];
  /** In a loop: what was approved before. That holds only for the version that the person saw. */
  earlier?: ItemVersion[];
}

/** `spellings` are all the names under which `--approve` can mean the item. */
export function isApproved(item: ApprovalItem, spellings: string[], approval: Approval): boolean {
  return (
    (item.kind === "file" && approval.protectedSet === true) ||
    spellings.some((name) => approval.names?.includes(name)) ||
    hasVersion(approval.earlier ?? [], item)
  );
}

export function hasVersion(versions: ItemVersion[], { kind, name, file, version }: ItemVersion): boolean {
  return versions.some(
    (other) => other.kind === kind && other.name === name && other.file === file && other.version === version,
  );
}
