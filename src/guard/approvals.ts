// What a person has approved, what else a run found that needs it, and the flag that would approve that too.

import { type Approval, type ApprovalItem, isApproved } from "../core/guard/approvals.js";
import { addTo, unique } from "../support/lists.js";
import { under } from "../support/paths.js";
import { oneLine, printable, shellQuote } from "../support/text.js";

/** With more items than this, the flag names groups of them. */
const MAX_SINGLE = 20;

type ReportedItem = Pick<ApprovalItem, "kind" | "name" | "file">;

export interface ApprovalReport {
  /** For a POSIX shell: all that is approved already, and all that is `open`. Absent if nothing is open. */
  flag?: string;
  open: ReportedItem[];
  granted: ReportedItem[];
}

/** One for each measurement, since it notes what it is asked. */
export class Approvals {
  readonly coversProtectedSet: boolean;
  readonly #given: Set<string>;
  readonly #approval: Approval;
  readonly #prefix: string;
  readonly #asked = new Map<string, ApprovalItem>();

  /** `prefix` is the project's folder in its repository. */
  constructor(approval: Approval = {}, prefix = "") {
    this.#approval = approval;
    this.coversProtectedSet = approval.protectedSet === true;
    this.#given = new Set(approval.names);
    this.#prefix = prefix;
  }

  get isEmpty(): boolean {
    return !this.coversProtectedSet && this.#given.size === 0;
  }

  /** Only looks. */
  has(item: ApprovalItem): boolean {
    return isApproved(item, this.#namesOf(item), this.#approval);
  }

  /** Says that the verdict depends on this item, so that it is listed, and tells whether it is approved. */
  ask(item: ApprovalItem): boolean {
    this.#asked.set(JSON.stringify([item.kind, item.name, item.file]), item);
    return this.has(item);
  }

  /** Those that were asked about, and are approved. */
  granted(): ApprovalItem[] {
    return [...this.#asked.values()].filter((item) => this.has(item));
  }

  /** The names of `--approve` that none of the items has. */
  unused(others: ApprovalItem[] = []): string[] {
    const used = new Set([...this.#asked.values(), ...others].flatMap((item) => this.#namesOf(item)));
    return [...this.#given].filter((name) => !used.has(name));
  }

  report(): ApprovalReport | undefined {
    const items = [...this.#asked.values()];
    if (items.length === 0) return undefined;
    const reported = (isGranted: boolean): ReportedItem[] =>
      items
        .filter((item) => this.has(item) === isGranted)
        .map((item) => ({
          kind: item.kind,
          name: printedName(item),
          ...(item.file && { file: this.#groupOf(item) }),
        }));
    const open = reported(false);
    return { ...(open.length > 0 && { flag: this.#flagFor(items) }), open, granted: reported(true) };
  }

  #flagFor(items: ApprovalItem[]): string {
    const files = items.filter(({ kind }) => kind === "file");
    const isWhole = this.coversProtectedSet || files.length > MAX_SINGLE;
    const names = this.#fewNamesFor(isWhole ? items.filter(({ kind }) => kind !== "file") : items);
    // A name with a dash in front would be read as a flag.
    const [dashed, plain] = [true, false].map((is) => names.filter((name) => name.startsWith("-") === is));
    return [
      ...(isWhole ? ["--approved"] : []),
      ...(plain?.length ? ["--approve", ...plain.map(shellQuote)] : []),
      ...(dashed ?? []).map((name) => `--approve=${shellQuote(name)}`),
    ].join(" ");
  }

  /** Groups stand in for their tests, the largest first, until the names are few enough. */
  #fewNamesFor(items: ApprovalItem[]): string[] {
    const groups = new Map<string, ApprovalItem[]>();
    for (const item of items) addTo(groups, this.#groupOf(item) ?? printedName(item), item);
    const grouped = new Set<string | undefined>();
    let amount = items.length;
    for (const [group, { length }] of [...groups].sort(([, a], [, b]) => b.length - a.length)) {
      if (!this.#given.has(group) && (amount <= MAX_SINGLE || length === 1)) continue;
      grouped.add(group);
      amount -= length - 1;
    }
    return unique(
      [...groups].flatMap(([group, members]) => (grouped.has(group) ? group : members.map(printedName))),
    );
  }

  #groupOf({ file, check }: ApprovalItem): string | undefined {
    if (file) return escaped(under(this.#prefix, file));
    return check === undefined ? undefined : `tests:${escaped(check)}`;
  }

  #namesOf(item: ApprovalItem): string[] {
    return [printedName(item), item.name, this.#groupOf(item), item.file, ...(item.aliases ?? [])].filter(
      (name) => name !== undefined,
    );
  }
}

/** As it is printed: on one line, and with nothing that a terminal would act on. */
export function printedName({ kind, name }: ApprovalItem): string {
  return kind === "test" ? printable(oneLine(name)) : escaped(name);
}

/** Two files never share a name. */
function escaped(path: string): string {
  return path.replace(
    /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}\\]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
