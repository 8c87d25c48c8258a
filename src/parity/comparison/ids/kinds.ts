// What an id in a given place is of. A long id speaks for itself, but a 3 may be an order, a user or an amount,
// and only the name of its field, its parameter or the path before it tells which. These are guesses from English
// names: they propose a kind, and the id table then holds each binding one to one.

import type { Location } from "../../rules/paths.js";
import { looksChosen } from "../../rules/routes.js";
import type { Mask } from "../../rules/rules.js";

/** Stands for the one kind, if there is just one, that has an id of this value. */
export const ANY_KIND = "*";

const ID_WORDS = new Set(["id", "ids", "uuid", "uuids", "guid", "pk"]);
const ROLES = new Set(
  "parent child source target destination from to ref reference related original".split(" "),
);
const PEOPLE = new Set(
  "owner author creator assignee sender recipient buyer seller me viewer profile self".split(" "),
);
const PERSON_KINDS = ["user", "account", "customer", "person"];
const PAGING =
  /^((next|prev|previous|start|end)( page)?( cursor| token)?|cursor|after|before|(page|continuation) token)$/;
const WRAPPERS = new Set("body data result payload node attributes value object".split(" "));
const LIST_WRAPPERS = new Set("results records content edges nodes list hits".split(" "));
/** These may as well be the parts of one thing, as the items of an order are. */
const PARTS = new Set(["items", "rows", "entries"]);
const MAX_REMEMBERED = 10_000;

/** What a route is about. */
export interface Resource {
  kind: string;
  /** A read of a path that ends in the collection's name. */
  isList: boolean;
  /** The path ends in an id. */
  isOne?: boolean;
  /** The kind is that of a plural in the path. */
  isCollection?: boolean;
  /** For the places about which it knows more than the route does. */
  kindsAt?(location: Location, kinds: Kinds): string[] | undefined;
}

export function wordsOf(name: string): string[] {
  return (
    name
      .replace(/([a-z\d])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[a-z\d]+/g) ?? []
  );
}

export function isPlural(word: string): boolean {
  return word === "people" || /[^su]s$/.test(word);
}

/** Not English, only the same for a noun and its plural: "movie" and "movies" are both "movy". */
export function kindNamed(name: string): string {
  const word = wordsOf(name).at(-1) ?? name;
  if (word === "people") return "person";
  const singular = isPlural(word) ? word.slice(0, -1) : word;
  return singular.replace(/ie$/, "y").replace(/(?<=s|x|ch|sh)e$/, "");
}

/** What a mask has to say for `kindNamed` to give this kind. A word of `route` is taken where the kind is no word. */
export function nameOfKind(kind: string, route: string): string {
  const word =
    wordsOf(route).findLast((each) => kindNamed(each) === kind) ?? (isPlural(kind) ? `${kind}e` : kind);
  return word === `${kind}s` ? kind : word;
}

/** `route` is a method and a path, as a rule has it. */
export function resourceOfRoute(route: string): Resource {
  const path = route.replace(/^[^/]*\/|[?\s].*/g, "").split("/");
  return resourceOf(path.map((segment) => (/^[:{*]/.test(segment) ? ":id" : segment)));
}

export function resourceOf(template: string[], isWrite = false): Resource {
  const names = template.filter((segment) => segment !== ":id" && segment !== "" && !looksChosen(segment));
  const bare = (segment: string): string => segment.replace(/\.\w+$/, "").toLowerCase();
  const collection = names.findLast((segment) => isPlural(bare(segment)));
  const name = collection ?? names.at(-1) ?? "";
  return {
    kind: kindNamed(name.replace(/\.\w+$/, "")),
    isList: !isWrite && collection !== undefined && collection === template.at(-1),
    isOne: template.at(-1) === ":id",
    isCollection: collection !== undefined,
  };
}

export class Kinds {
  /** From the masks that say so, by the words of a field's name. */
  readonly #stated = new Map<string, string>();
  readonly #excepted = new Set<string>();
  readonly #remembered = new Map<string, string[]>();

  constructor(masks: Mask[]) {
    for (const { data, path } of masks) {
      for (const field of data.except ?? []) this.#excepted.add(wordsOf(field).join(" "));
      if (data.as !== "id" || (data.kind === undefined && data.fields === undefined)) continue;
      const own = path.names.findLast((name) => name !== undefined) ?? "";
      const kind = kindNamed(data.kind ?? this.#kindOfMask(own, data.route));
      const isOwnTelling = data.kind !== undefined && !isBareId(own) && !["location", "body"].includes(own);
      for (const field of [...(data.fields ?? []), ...(isOwnTelling ? [own] : [])])
        this.#stated.set(wordsOf(field).join(" "), kind);
    }
  }

  #kindOfMask(field: string, route = ""): string {
    const resource = resourceOfRoute(route);
    return (field === "location" ? undefined : this.#guess(field, resource.kind, true)[0]) ?? resource.kind;
  }

  /** The kinds that a value here may be an id of, likeliest first. */
  at(place: Location, resource: Resource): string[] {
    // A row's id is of its table, whatever was done to it.
    const location = place[0] === "rows" ? place.toSpliced(2, 1) : place;
    const known = resource.kindsAt?.(location, this);
    if (known) return known;
    let at = location.length - 1;
    while (typeof location[at] === "number") at--;
    const name = String(location[at] ?? "");
    if (!isBareId(name) && name !== "body") return this.named(name, resource.kind, at < location.length - 1);
    if (name === "body") return [resource.kind];
    // A list is wrapped from outside, so what stands inside an element wraps none.
    const element = location.findIndex(
      (key, depth) => typeof key === "number" && (depth > 1 || location[0] === "body"),
    );
    const owner = location
      .slice(0, at)
      .findLast(
        (key, depth) =>
          typeof key === "string" &&
          !WRAPPERS.has(key) &&
          !((element < 0 || depth < element) && wrapsList(key, resource)),
      );
    if (owner === undefined || (owner === "events" && location[0] === "events"))
      return withPeople(resource.kind);
    return this.named(`${String(owner).replaceAll("/:id", "")} id`, resource.kind, false);
  }

  /** For a field, a parameter or a header. `isInList` tells `orders: [3]` from the count in `orders: 3`. */
  named(name: string, resourceKind: string, isInList: boolean): string[] {
    const key = `${isInList ? "[" : ""}${resourceKind} ${name}`;
    let kinds = this.#remembered.get(key);
    if (kinds) return kinds;
    const words = wordsOf(name).join(" ");
    const stated = this.#stated.get(words);
    if (this.#excepted.has(words)) kinds = [];
    else kinds = stated === undefined ? this.#guess(name, resourceKind, isInList) : [stated];
    if (this.#remembered.size >= MAX_REMEMBERED) this.#remembered.clear();
    this.#remembered.set(key, kinds);
    return kinds;
  }

  #guess(name: string, resourceKind: string, isInList: boolean): string[] {
    const words = wordsOf(name);
    if (isCursorName(name))
      return [`${resourceKind} cursor`, ...(/^(after|before)$/.test(name) ? [resourceKind] : [])];
    const endsInId = ID_WORDS.has(words.at(-1) ?? "");
    const noun = words.at(endsInId ? -2 : -1);
    if (noun === undefined) return endsInId ? withPeople(resourceKind) : [];
    if (!endsInId && isPlural(noun) && !isInList) return [];
    // Masks that name their fields have said all there is to say.
    if (ROLES.has(noun) && this.#stated.size === 0) return [noun, resourceKind, ANY_KIND];
    return withPeople(kindNamed(noun));
  }
}

export function isIdName(name: string): boolean {
  return /id|pk/i.test(name) && ID_WORDS.has(wordsOf(name).at(-1) ?? "");
}

export function isCursorName(name: string): boolean {
  return PAGING.test(wordsOf(name).join(" "));
}

export function isBareId(name: string): boolean {
  return ID_WORDS.has((name.startsWith("_") ? name.slice(1) : name).toLowerCase());
}

function wrapsList(name: string, { isList, isOne }: Resource): boolean {
  return PARTS.has(name) ? isList : !isOne && LIST_WRAPPERS.has(name);
}

function withPeople(kind: string): string[] {
  return PEOPLE.has(kind) ? [kind, ...PERSON_KINDS] : [kind];
}
