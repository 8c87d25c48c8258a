// Settles the ids of all documents: each is its shortest name that nothing else has.

import { addTo, unique } from "../../support/lists.js";
import { digestOf, joined, type ParsedCriterion, type ParsedSpec, slugOf } from "./parsed.js";

type Named = ParsedSpec | ParsedCriterion;

/** Such a file is known by its folder. */
const GENERIC_NAME = /^(?:spec|requirements|bugfix|readme|index)$/;

/** The file's name, then with one folder more each time. They follow from the path alone. */
export function scopesOf(file: string): [string, ...string[]] {
  const parts = file
    .replace(/\.\w+$/, "")
    .split(/[\\/]/)
    .filter((part) => part !== "..")
    .map(slugOf);
  const known = parts.length > 1 && GENERIC_NAME.test(parts.at(-1) ?? "") ? parts.slice(0, -1) : parts;
  const [shortest = "", ...longer] = known.map((_, index) => known.slice(-1 - index).join("."));
  return [shortest, ...longer, parts.join("."), `${shortest}-${digestOf(file.normalize())}`];
}

export interface AssignedIds {
  ids: Map<Named, string>;
  aliases: Map<string, string[]>;
}

/** `stored` are the ids in node files. A spec gives way to them; a criterion does not, so validation reports it. */
export function assignIds(documents: Map<string, ParsedSpec[]>, stored: ReadonlySet<string>): AssignedIds {
  const entries = [...documents].flatMap(([file, specs]) => entriesOf(file, specs));
  const holders = new Map<string, Entry[]>();
  for (const entry of entries) for (const name of entry.all) addTo(holders, name, entry);

  const ids = new Map<Named, string>();
  for (const { named, file, usable } of entries) {
    const isFree = (name: string): boolean => {
      const all = holders.get(name) ?? [];
      // They are in the order of their files.
      return all[0]?.file === file && all.at(-1)?.file === file && !("criteria" in named && stored.has(name));
    };
    ids.set(named, usable.find(isFree) ?? usable[0] ?? "");
  }

  const taken = new Set([...stored, ...ids.values()]);
  const aliases = new Map<string, string[]>();
  for (const [name, all] of holders)
    if (!taken.has(name)) aliases.set(name, unique(all.map(({ named }) => ids.get(named) ?? "")));
  // A runner may report accents in the other Unicode form.
  for (const id of ids.values()) if (!taken.has(id.normalize("NFD"))) aliases.set(id.normalize("NFD"), [id]);
  return { ids, aliases };
}

interface Entry {
  named: Named;
  file: string;
  /** Every name that may mean it. */
  all: string[];
  /** Those that tell it from the rest of its own document. */
  usable: string[];
}

function entriesOf(file: string, specs: ParsedSpec[]): Entry[] {
  const scopes = scopesOf(file);
  const everything = specs.flatMap((spec) => [spec, ...spec.criteria]);
  const uses = new Map<string, number>();
  for (const { text } of everything.flatMap(({ names }) => names)) uses.set(text, (uses.get(text) ?? 0) + 1);
  return everything.map((named) => {
    const spellings = named.names.map(({ text, needsScope }) =>
      (needsScope ? scopes : ["", ...scopes]).map((scope) => joined(scope, text)),
    );
    const first = named.names.findIndex(({ text }) => uses.get(text) === 1);
    return { named, file, all: unique(spellings.flat()), usable: spellings[Math.max(first, 0)] ?? [] };
  });
}
