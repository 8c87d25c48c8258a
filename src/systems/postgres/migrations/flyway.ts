// The order in which Flyway migrates an empty database. It goes by the files' names, whatever their folders.

import { basename } from "node:path";
import { groupBy } from "../../../support/lists.js";
import { type Layout, needsItsTool } from "./script.js";

const VERSIONED = /^[VBU]\d[\d._]*__/i;
const NAME =
  /^(?:(?<kind>[VBU])(?<version>\d+(?:[._]\d+)*)|(?<event>R|[a-z]+[A-Z][A-Za-z]*))(?:__(?<text>.*))?\.sql$/is;
/** Callbacks that a successful `migrate` never calls. */
const OTHER_EVENT = /^(before|after)(Each)?(Clean|Undo|Repair|Info|Baseline)|Error$/;
const BEFORE = ["afterConnect", "beforeValidate", "afterValidate", "beforeMigrate"];
const AFTER = ["afterMigrateApplied", "afterMigrate"];

interface Named {
  file: string;
  /** The prefix, or a callback's event. */
  kind: string;
  /** Sorts as text: the version, or else the description. */
  key: string;
}

export function flywayOrder(files: string[]): Layout | undefined {
  const hasName = (pattern: RegExp): boolean => files.some((file) => pattern.test(basename(file)));
  // Among files that start with their number, an R__ file comes last by its name.
  if (!hasName(VERSIONED) && (!hasName(/^R__/i) || hasName(/^\d/))) return undefined;
  // Prefixes can be set to lower case. Beside the usual ones, Flyway would pass over such a file.
  const isLowerCase = !hasName(/^V\d/);
  const named = files
    .flatMap(parse)
    .map((each) =>
      isLowerCase && each.kind.length === 1 ? { ...each, kind: each.kind.toUpperCase() } : each,
    )
    .sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)));
  const of = (kind: string): Named[] => named.filter((each) => each.kind === kind);
  for (const [first, second] of ["V", "B", "R"].flatMap((kind) => [
    ...groupBy(of(kind), ({ key }) => key).values(),
  ]))
    if (first && second)
      throw needsItsTool(`${first.file} is the same Flyway migration as this file.`, second.file, {
        otherFix: "Rename one, name only the folder that is meant",
      });
  const baseline = of("B").slice(-1);
  const versioned = of("V").filter(({ key }) => key > (baseline[0]?.key ?? ""));
  // To refinery, a U file is a migration like any other.
  const undoes = of("U").filter(({ key }) => of("V").some((done) => done.key === key));
  const filesOf = (...lists: Named[][]): string[] => lists.flat().map(({ file }) => file);
  const withCallbacks = (migration: Named): string[] =>
    filesOf(of("beforeEachMigrate"), [migration], of("afterEachMigrate"));
  const repeatable = of("R");
  return {
    order: [
      ...filesOf(...BEFORE.map(of)),
      ...[...baseline, ...versioned].map(withCallbacks),
      ...filesOf(of("afterVersioned"), repeatable.length > 0 ? of("beforeRepeatables") : []),
      ...repeatable.map(withCallbacks),
      ...filesOf(...AFTER.map(of)),
    ],
    unused: filesOf(
      of("B"),
      of("V"),
      undoes,
      of("beforeRepeatables"),
      named.filter(({ kind }) => OTHER_EVENT.test(kind)),
    ),
  };
}

function parse(file: string): Named[] {
  const { kind, version, event, text = "" } = NAME.exec(basename(file))?.groups ?? {};
  if (event) return [{ file, kind: event, key: text.replaceAll("_", " ") }];
  if (!kind || !version) return [];
  // 1, 1.0 and 01 are one version, and so are 1.1 and 1_1.
  const parts = version.replace(/([._]0+)+$/, "").split(/[._]/);
  return [{ file, kind, key: parts.map((part) => part.padStart(40, "0")).join(".") }];
}
