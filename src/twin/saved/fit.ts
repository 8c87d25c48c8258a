// Tells whether saved arguments still have the fields and types that an operation takes. Ranges may have changed since;
// but a field that is missing, or of another type, may pass on both sides without showing what it once did.

import { shapeOf } from "../../core/values/shapes.js";
import { isRecord } from "../../support/objects.js";
import { quote } from "../../support/text.js";
import type { DrawContext } from "../arbitraries.js";
import type { Operation } from "../definition.js";
import { type ArgumentSource, draw, sourcesOf } from "../draws.js";
import { recognises } from "../fast-check.js";
import { Rng } from "../rng.js";
import { runModelCode } from "../user-code.js";

/** An arbitrary shows its fields only in what it draws. A misfit must hold for many draws, as a variant may be rare. */
const DRAWS = { first: 200, toConfirm: 3000, toTell: 50 };

const ANY_ID: DrawContext = { pickId: (kind) => `<${kind}#1>`, pickRepeat: () => undefined };
const UNKNOWN_ID: DrawContext = { ...ANY_ID, pickId: (kind, unknown) => unknown ?? `<${kind}#1>` };

/** `model` is needed only where `args` is a function of it. */
export function misfitOfArgs(operation: Operation, args: unknown, model?: unknown): string | undefined {
  const name = quote(operation.name);
  return runModelCode(`"args" of ${name}`, () => {
    const sources = sourcesOf(operation, { model });
    const [first] = sources;
    if (first && first.field === undefined) return misfitOfValue(first, args, name);
    const given = isRecord(args) ? args : {};
    const [wanted, saved] = [sources.map(({ field }) => field as string), Object.keys(given)].map(braced);
    if (wanted !== saved) return `${name} now takes ${wanted}, not ${saved}`;
    return firstOf(sources, (source) =>
      misfitOfValue(source, given[source.field as string], `${quote(source.field as string)} of ${name}`),
    );
  });
}

function misfitOfValue(source: ArgumentSource, value: unknown, subject: string): string | undefined {
  const sample = (length: number): unknown[] => {
    const rng = new Rng(0);
    const draws = Array.from({ length }, (_, index) =>
      draw(source, rng, index % 2 ? UNKNOWN_ID : ANY_ID, () => undefined, {}),
    );
    return draws.flatMap((drawn) => (drawn ? [drawn.value] : []));
  };
  const fitsAtOnce = shapeOf(value) === "primitive" && sample(1).map(formOf).includes(formOf(value));
  if (fitsAtOnce || recognises(source.arbitrary, value)) return undefined;
  const misfit = misfitAmong(sample(DRAWS.first), value) && misfitAmong(sample(DRAWS.toConfirm), value);
  return misfit && `${subject} now takes ${misfit}`;
}

function misfitAmong(drawn: unknown[], saved: unknown): string | undefined {
  if (drawn.length < DRAWS.toTell) return undefined;
  const alike = drawn.filter((value) => formOf(value) === formOf(saved));
  if (alike.length === 0) return `${formOf(drawn[0])}, not ${formOf(saved)}`;
  if (Array.isArray(saved)) {
    const items = alike.flat();
    return firstOf(saved, (item) => misfitAmong(items, item));
  }
  if (shapeOf(saved) !== "object" || alike.length < DRAWS.toTell) return undefined;
  const [records, fields] = [alike, saved] as [Record<string, unknown>[], Record<string, unknown>];
  const namesIn = (some: object[]): Set<string> => new Set(some.flatMap((record) => Object.keys(record)));
  const [names, known] = [Object.keys(fields), namesIn(records)];
  // A dictionary keeps drawing new names.
  if (namesIn(records.slice(records.length / 2)).size < known.size) return undefined;
  const having = (some: string[]): typeof records =>
    records.filter((record) => some.every((name) => Object.hasOwn(record, name)));
  // In a union, the variants that have the saved fields say which others go with them.
  const variants = having(names).length < DRAWS.toTell ? records : having(names);
  const isRequired = (name: string): boolean => variants.every((record) => Object.hasOwn(record, name));
  if (
    [...known].some((name) => isRequired(name) && !names.includes(name)) ||
    !names.every((name) => known.has(name))
  )
    return `${braced([...known])}, not ${braced(names)}`;
  return firstOf(names, (name) =>
    misfitAmong(
      having([name]).map((record) => record[name]),
      fields[name],
    ),
  );
}

function formOf(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  // In JSON, a large number cannot be told from a bigint.
  if (typeof value === "bigint") return "a number";
  if (typeof value !== "object") return `a ${typeof value}`;
  if (Array.isArray(value)) return "a list";
  return shapeOf(value) === "object" ? "an object" : "an instance";
}

function braced(names: string[]): string {
  return names.length > 0 ? `{ ${names.toSorted().join(", ")} }` : "{}";
}

function firstOf<Item>(items: Item[], find: (item: Item) => string | undefined): string | undefined {
  return items.reduce<string | undefined>((found, item) => found ?? find(item), undefined);
}
