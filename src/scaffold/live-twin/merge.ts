// Merges the templates of one operation's samples into one expression, and the arguments that it takes.
// Every list here has an entry for each sample, which is `undefined` where the sample has nothing.

import { type Json, sameJson } from "../../support/exact-json.js";
import { addTo, unique } from "../../support/lists.js";
import {
  access,
  array,
  type Code,
  call,
  field,
  identifiers,
  literal,
  object,
  oneLineOf,
  templateLiteral,
} from "./code.js";
import type { Domain } from "./domains.js";
import { HELPER_NAMES } from "./helpers.js";
import { constants, oneOf, rangeOf } from "./ranges.js";
import { type Piece, type Slot, skeletonOf, type Template } from "./templates.js";

type BySample<Item> = (Item | undefined)[];

export interface Argument {
  name: string;
  arbitrary: Code;
  domains: Domain[];
  values: BySample<Json>;
}

/** What all scopes of one operation share. */
export interface Findings {
  /** Such as "no body.title" and "wrong headers.authorization". */
  variants: string[];
  domains: Set<Domain>;
  /** The secrets that it may send. */
  secrets: Set<string>;
}

/** `path` is how a variant names the place, if one can. */
interface Place {
  name: string;
  path: string | undefined;
}

const present = <Item>(items: BySample<Item>): Item[] => items.filter((item) => item !== undefined);

/** The arguments of an operation, of an element of a list, or of a part that may be absent. */
export class Scope {
  readonly arguments: Argument[] = [];
  readonly #findings: Findings;
  /** Its lists are by the same samples. */
  readonly #outer: Scope | undefined;
  readonly #identifier: (wanted: string) => string;

  constructor(findings: Findings, outer?: Scope) {
    [this.#findings, this.#outer] = [findings, outer];
    this.#identifier = identifiers([...HELPER_NAMES, ...this.#visible.map(({ name }) => name)]);
  }

  /** Where the samples differ in shape, the richer shape stands. */
  merge(templates: BySample<Template>, place: Place): Code {
    const objects = templates.map((each) => (each && "fields" in each ? each.fields : undefined));
    if (objects.some(Boolean)) return object(this.fields(objects, place));
    const lists = templates.map((each) => (each && "items" in each ? each : undefined));
    if (lists.some(Boolean)) return this.#list(lists, place);
    const parts = this.text(
      templates.map((each) => (each && "pieces" in each ? each.pieces : undefined)),
      place,
    );
    const [only] = parts;
    if (parts.every((part) => typeof part === "string")) return literal(parts.join(""));
    return parts.length === 1 && typeof only === "object" ? only.expression : templateLiteral(parts);
  }

  fields(objects: BySample<[Piece[], Template][]>, { name: owner, path }: Place): Code[] {
    const byKey = new Map<string, BySample<[Piece[], Template]>>();
    for (const [at, fields] of objects.entries()) {
      const seen = new Map<string, true[]>();
      for (const entry of fields ?? []) {
        const skeleton = skeletonOf(entry[0]);
        addTo(seen, skeleton, true);
        const key = `${seen.get(skeleton)?.length} ${skeleton}`;
        if (!byKey.has(key))
          byKey.set(
            key,
            objects.map(() => undefined),
          );
        byKey.get(key)?.splice(at, 1, entry);
      }
    }
    return [...byKey.values()].flatMap((entries, index): Code[] => {
      const key = this.text(
        entries.map((entry) => entry?.[0]),
        { name: "", path: undefined },
      );
      const name = key.every((part) => typeof part === "string") ? key.join("") : undefined;
      const step = name !== undefined && /^[^.*]+$/.test(name) ? name : index === 0 ? "*" : undefined;
      const place = {
        name: name ?? owner,
        path: step && path !== undefined ? `${path}${path && "."}${step}` : undefined,
      };
      const templates = entries.map((entry) => entry?.[1]);
      const isOptional = present(entries).length < present(objects).length;
      if (!isOptional && path && place.path) this.#findings.variants.push(`no ${place.path}`);
      const value = isOptional ? this.#optional(templates, place) : this.merge(templates, place);
      if (path === "" && name !== "body" && oneLineOf(value) === "{}") return [];
      if (name !== undefined) return [field(name, value)];
      const [only] = key;
      return [
        [
          `[${key.length === 1 && typeof only === "object" ? only.expression : templateLiteral(key)}]: `,
          value,
        ],
      ];
    });
  }

  /** Where the samples differ in their fixed text, the one with the most slots stands. */
  text(texts: BySample<Piece[]>, place: Place): (string | { expression: string })[] {
    const slotsIn = (pieces: Piece[]): Slot[] => pieces.filter((piece) => typeof piece !== "string");
    const weightOf = (pieces: Piece[]): number =>
      slotsIn(pieces).filter(({ role, domains }) => domains || role !== "data").length;
    const richest = present(texts).reduce((a, b) => (weightOf(b) > weightOf(a) ? b : a));
    const alike = texts.map((pieces) =>
      pieces && skeletonOf(pieces) === skeletonOf(richest) ? slotsIn(pieces) : undefined,
    );
    let slots = 0;
    return richest.map((piece) => {
      if (typeof piece === "string") return piece;
      const at = slots++;
      const same = alike.map((each) => (each?.[at]?.role === piece.role ? each[at] : undefined));
      const value = this.#slot(piece, same, richest.length === 1 ? place : { ...place, name: "" });
      return { expression: piece.through ? `${piece.through}(${value})` : value };
    });
  }

  #slot({ role, value }: Slot, slots: BySample<Slot>, { name, path }: Place): string {
    if (role === "url") return String(value);
    if (role === "fixed") return oneLineOf(literal(value));
    const values = slots.map((slot) => slot?.value);
    const domains = unique(slots.flatMap((slot) => [...(slot?.domains ?? [])]));
    const inEnvironment = domains.filter(({ isInEnvironment }) => isInEnvironment);
    if (path && (role === "secret" || inEnvironment.length > 0))
      this.#findings.variants.push(`wrong ${path}`);
    if (role === "secret") return this.#secret(values, name);
    const secrets = inEnvironment.flatMap(({ values, example }) => (values.length > 0 ? values : [example]));
    for (const secret of secrets) this.#findings.secrets.add(String(secret));
    if (domains.length === 1 && secrets.length === 1) return `secrets${access([String(secrets[0])])}`;
    const plain = present(slots).flatMap((slot) => (slot.domains ? [] : [slot.value]));
    const range =
      plain.length > 0 ? rangeOf(plain, name, /^(headers\.|cookies\.|body$)/.test(path ?? "")) : undefined;
    if (domains.length === 0 && !range) return oneLineOf(literal(value));
    const choices = [
      ...domains.map((domain) => domain.name),
      ...(plain.length > 0 ? [range ?? constants(plain.slice(0, 1))] : []),
    ];
    const isNamedByDomain = name === "" || !/^(body|form|query)\b/.test(path ?? "body");
    const wanted = (isNamedByDomain && domains[0]?.name) || name || "value";
    const argument = this.#sameAs(domains, values) ?? this.#add(wanted, oneOf(choices), domains, values);
    if (secrets.length === 0) return argument.name;
    return `secrets[${argument.name}]${inEnvironment.length < choices.length ? ` ?? ${argument.name}` : ""}`;
  }

  /** Each user keeps the password that went with the name. */
  #secret(values: BySample<Json>, name: string): string {
    const names = unique(present(values).map(String));
    for (const secret of names) this.#findings.secrets.add(secret);
    const codeOf = (secret: Json | undefined): string => `secrets${access([String(secret)])}`;
    if (names.length === 1) return codeOf(names[0]);
    for (const owner of this.#visible) {
      const pairs = values.flatMap((secret, at) =>
        secret === undefined ? [] : [[owner.values[at], secret]],
      );
      const byOwner = new Map(pairs as [Json, Json][]);
      if (!pairs.every(([key, secret]) => typeof key === "string" && byOwner.get(key) === secret)) continue;
      const entries = [...byOwner].map(([key, secret]) => field(String(key), codeOf(secret)));
      return oneLineOf(call("lookUp", owner.name, object(entries)));
    }
    return `secrets[${this.#add(name || "secret", constants(names), [], values).name}]`;
  }

  get #visible(): Argument[] {
    return [...(this.#outer ? this.#outer.#visible : []), ...this.arguments];
  }

  /** An argument that had the same value wherever both stood. */
  #sameAs(domains: Domain[], values: BySample<Json>): Argument | undefined {
    return this.#visible.find((other) => {
      const both = values.flatMap((value, at) =>
        value === undefined || other.values[at] === undefined ? [] : at,
      );
      if (both.length === 0 || !both.every((at) => sameJson(values[at], other.values[at]))) return false;
      if (domains.length > 0) return domains.some((domain) => other.domains.includes(domain));
      return unique(both.map((at) => values[at]).filter((value) => typeof value === "string")).length > 1;
    });
  }

  #add(wanted: string, arbitrary: Code, domains: Domain[] = [], values: BySample<Json> = []): Argument {
    const argument = { name: this.#identifier(wanted), arbitrary, domains, values };
    for (const domain of domains) this.#findings.domains.add(domain);
    this.arguments.push(argument);
    return argument;
  }

  #optional(templates: BySample<Template>, place: Place): Code {
    const inner = new Scope(this.#findings, this);
    const value = inner.merge(templates, place);
    if (inner.arguments.length === 0)
      return [`${this.#add(`with ${place.name}`, "fc.boolean()").name} ? `, value, " : undefined"];
    const part = inner.#asOneArgument(value, place.name);
    const { name } = this.#add(part.name, call("maybe", part.arbitrary));
    return part.mapper ? [`ifGiven(${name}, `, part.mapper, ")"] : name;
  }

  #list(lists: BySample<{ items: Template[]; isTuple: boolean }>, { name, path }: Place): Code {
    const lengths = present(lists).map(({ items }) => items.length);
    const [minLength, maxLength] = [Math.min(...lengths), Math.max(...lengths)];
    const placeOf = (step: string): Place => ({ name, path: path && `${path}.${step}` });
    if (maxLength === 0) return "[]";
    if (present(lists).some(({ isTuple }) => isTuple))
      return array(
        Array.from({ length: maxLength }, (_, at) =>
          this.merge(
            lists.map((list) => list?.items[at]),
            placeOf(String(at)),
          ),
        ),
      );
    const inner = new Scope(this.#findings);
    const item = inner.merge(
      present(lists).flatMap(({ items }) => items),
      placeOf("0"),
    );
    if (inner.arguments.length === 0) return array([item]);
    const element = inner.#asOneArgument(item, name);
    const limits = object([
      `minLength: ${Math.min(minLength, 1)}`,
      `maxLength: ${Math.min(maxLength + 1, 10)}`,
    ]);
    const list = this.#add(element.name, call("fc.array", element.arbitrary, limits)).name;
    return element.mapper ? [`${list}.map(`, element.mapper, ")"] : list;
  }

  /** `mapper` makes `value` of what the arbitrary draws, unless that is it already. */
  #asOneArgument(value: Code, wanted: string): { name: string; arbitrary: Code; mapper: Code | undefined } {
    const [first, second] = this.arguments as [Argument, Argument?];
    const pattern = second ? object(this.arguments.map(({ name }) => name)) : first.name;
    const record = object(this.arguments.map(({ name, arbitrary }) => field(name, arbitrary)));
    const body = oneLineOf(value).startsWith("{") ? ["(", value, ")"] : value;
    return {
      name: second ? wanted : first.name,
      arbitrary: second ? ["fc.record(", record, ")"] : first.arbitrary,
      mapper: oneLineOf(pattern) === oneLineOf(value) ? undefined : ["(", pattern, ") => ", body],
    };
  }
}
