// What has changed in the judged code since the base, by syntax: comments and layout do not count.

import { parse } from "node:path";
import type { CodeChange, CodeUnit } from "../../core/guard/experiments.js";
import { CODE_FILE } from "../../guard/protected/naming.js";
import { type Change, pathsOf, type Tree, textsOf } from "../../guard/trees/tree.js";
import { fingerprintsOf } from "../../source/fingerprints.js";
import { saboteurFor } from "../../source/sabotage/saboteurs.js";
import { addTo, groupBy } from "../../support/lists.js";
import { encloses, identifiersIn, type JudgedCode } from "./code.js";

/** `foreign` is the changed code in languages that cannot be sabotaged. */
export function changeIn(
  code: JudgedCode,
  base: Tree,
  changes: Change[],
): CodeChange & { foreign: string[] } {
  const textAtBase = textsOf(base);
  const unitsIn = groupBy(code.units, ({ path }) => path);
  const paths = pathsOf(changes).filter((path) => code.isJudged(path));
  const sources = paths.filter(saboteurFor).map((path) => {
    const [before, now, units] = [textAtBase(path) ?? "", code.textOf(path) ?? "", unitsIn.get(path) ?? []];
    const old = saboteurFor(path)?.targetsIn(path, before) ?? [];
    return {
      path,
      units,
      old,
      before: fingerprintsOf(path, before, old),
      now: fingerprintsOf(path, now, units),
    };
  });
  // A function may have moved to another file.
  const known = new Set(
    sources.flatMap(({ old, before }) => old.map(({ name }, index) => `${name} ${before.parts[index]}`)),
  );
  const knownNames = new Set(sources.flatMap(({ old }) => old.map(({ name }) => name)));
  const changed = sources.flatMap(({ units, now }) =>
    units.filter(({ name }, index) => !known.has(`${name} ${now.parts[index]}`)),
  );
  const around = (unit: CodeUnit): CodeUnit[] =>
    (unitsIn.get(unit.path) ?? []).filter((each) => encloses(each, unit));

  const reshaped = sources
    .filter(
      ({ units, old, before, now }) =>
        before.rest !== now.rest || old.some(({ name }) => !units.some((unit) => unit.name === name)),
    )
    .map(({ path }) => path);
  const data = [...reshaped, ...paths.filter((path) => !saboteurFor(path))];
  const stems = data.map((path) => parse(path).name);
  const usesData = (path: string): boolean =>
    data.includes(path) || stems.some((stem) => code.textOf(path)?.includes(stem));
  return {
    changed,
    added: changed.filter((unit) => !knownNames.has(unit.name) && around(unit).length === 0),
    near: () => {
      const users = [...unitsIn].flatMap(([path, units]) => (usesData(path) ? units : []));
      return withCallers([...changed, ...changed.flatMap(around), ...users], code);
    },
    hasData: data.length > 0,
    hasCode: changed.length + reshaped.length > 0,
    foreign: paths.filter((path) => CODE_FILE.test(path) && !saboteurFor(path)),
  };
}

/** By names alone, so it errs toward too many. */
function withCallers(units: CodeUnit[], code: JudgedCode): CodeUnit[] {
  const users = new Map<string, CodeUnit[]>();
  for (const unit of code.units)
    for (const word of new Set(identifiersIn(code.textOf(unit.path)?.slice(unit.start, unit.end) ?? "")))
      addTo(users, word, unit);
  const found = new Set(units);
  for (const { name } of found) {
    // A method may be reached by the name of its class, as a constructor is.
    for (const word of identifiersIn(name)) {
      for (const user of users.get(word) ?? []) found.add(user);
      users.delete(word);
    }
  }
  return code.units.filter((unit) => found.has(unit));
}
