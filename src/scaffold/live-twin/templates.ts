// Turns each sample into a template: its fixed text, and a slot for each value that a twin may change.

import { isBareId, isIdName, isPlural } from "../../parity/comparison/ids/kinds.js";
import type { GraphqlDocument } from "../../parity/operations/graphql.js";
import { SECRET_PREFIX, type Secret, splitAtPlaceholders } from "../../parity/recording/placeholders.js";
import { fieldAt, type Location } from "../../parity/rules/paths.js";
import { looksChosen } from "../../parity/rules/routes.js";
import type { Rules } from "../../parity/rules/rules.js";
import { asNumber, isObject, type Json, typeOf } from "../../support/exact-json.js";
import { groupBy, unique } from "../../support/lists.js";
import { jsonEscaped } from "../../support/text.js";
import { addValue, type Domain } from "./domains.js";
import { KnownTexts, type Occurrence } from "./known-texts.js";
import { Links, type Source } from "./links.js";
import { namesIn } from "./names.js";
import type { Sample } from "./samples.js";

/** So many different words at one place of a path are data, and not the names of routes. */
const MAX_ROUTE_WORDS = 30;
const UNAUTHORIZED = 401;

export interface Slot {
  /** `value` is data; has to stay; names a secret's variable; or is code that gives a URL. */
  role: "data" | "fixed" | "secret" | "url";
  value: Json;
  /** Slots at the same place of a path or of the headers share one set. */
  domains?: Set<Domain>;
  /** A function that the value has to pass through. */
  through?: "encodeURIComponent" | "JSON.stringify" | "String" | "Number" | "inJson";
}

export type Piece = string | Slot;
export type Template =
  { pieces: Piece[] } | { fields: [Piece[], Template][] } | { items: Template[]; isTuple: boolean };

export interface Request extends Source {
  path: Piece[][];
  parts: Template;
}

/** The text with `{}` for each slot. */
export function skeletonOf(pieces: Piece[]): string {
  return pieces.map((piece) => (typeof piece === "string" ? piece : "{}")).join("");
}

/** `urls` has the code for each origin that the recordings know. */
export function requestsOf(
  samples: Sample[],
  urls: Map<string, string>,
  rules: Rules,
): { requests: Request[]; domains: Domain[] } {
  const builder = new TemplateBuilder(samples, urls, rules);
  return { requests: samples.map((sample) => builder.next(sample)), domains: builder.links.domains.all };
}

class TemplateBuilder {
  readonly links: Links;
  readonly #names: KnownTexts<Domain>;
  readonly #urls = new KnownTexts<string>();
  readonly #domainsByPlace = new Map<string, Set<Domain>>();
  /** The starts of the paths that go on with data. */
  readonly #crowded: Set<string>;
  #source!: Source;

  constructor(samples: Sample[], urls: Map<string, string>, rules: Rules) {
    this.links = new Links(rules);
    this.#names = namesIn(samples, this.links.domains);
    for (const [origin, code] of urls) this.#urls.set(origin, code);
    const steps = samples.flatMap(({ segments }) => segments.map((_, at) => segments.slice(0, at + 1)));
    const byStart = groupBy(steps, (step) => step.slice(0, -1).join("/"));
    const isCrowded = ([start, all]: [string, string[][]]): boolean =>
      isPlural(start) && unique(all.map((step) => step.at(-1))).length > MAX_ROUTE_WORDS;
    this.#crowded = new Set([...byStart].filter(isCrowded).map(([start]) => start));
  }

  next(sample: Sample): Request {
    this.#source = { sample, resource: { kind: "", isList: false }, makes: new Map() };
    const path: Piece[][] = [];
    for (const at of sample.segments.keys()) {
      const start = path.map(skeletonOf).join("/");
      path.push(this.#sharedByPlace(`/${start}/`, this.#segment(at, start)));
    }
    const template = path.map((pieces) =>
      pieces.some((piece) => typeof piece !== "string") ? ":id" : skeletonOf(pieces),
    );
    this.#source.resource = this.links.resourceOf(sample, template);
    const parts = this.#template(sample.parts, []);
    this.links.noteAnswer(this.#source);
    return { ...this.#source, path, parts };
  }

  #segment(at: number, start: string): Piece[] {
    const { segments, documented, isInvented } = this.#source.sample;
    const [text = "", before = ""] = [segments[at], segments[at - 1]];
    const parameter = /\{(.*?)\}/.exec(documented?.[at] ?? "");
    if (documented && !parameter) return [text];
    const [head = "", tail = ""] = parameter
      ? (documented?.[at] ?? "").split(/\{.*\}/)
      : ["", /^\d+([.:][a-z]+)$/i.exec(text)?.[1]];
    const value = text.slice(head.length, text.length - tail.length);
    const noun =
      /^[a-z_-]+$/i.test(before) && !start.endsWith("{}") ? `${before} id` : (parameter?.[1] ?? "id");
    const kinds = this.links.kindsNamed(noun);
    const isRouteWord = !parameter && !isPlural(before) && this.links.isSeededWord(value);
    let pieces = isInvented || isRouteWord ? [value] : this.#pieces(value, ["path"], kinds);
    const isData = parameter || looksChosen(value) || this.#crowded.has(segments.slice(0, at).join("/"));
    if (isData && typeof pieces[0] === "string" && pieces.length === 1) {
      const [known] = (isInvented && this.#domainsByPlace.get(`/${start}/${head}`)) || [];
      pieces = [this.#slotIn(known ?? this.links.domainOfKind(kinds, value, noun), value)];
    }
    return [head, ...pieces, tail].filter((piece) => piece !== "");
  }

  #template(value: Json, location: Location): Template {
    const { operation } = this.#source.sample;
    if (Array.isArray(value)) {
      const isCall = operation !== undefined && (location.length === 1 || location.at(-1) === "params");
      const isTuple = isCall || unique(value.map(typeOf)).length > 1;
      return { items: value.map((item, at) => this.#template(item, [...location, at])), isTuple };
    }
    if (!isObject(value)) return { pieces: this.#leaf(value, location) };
    // The keys of a body may be data, as in a map by version.
    const mayBeData = location[0] === "body" && location.length > 1;
    const keyOf = (key: string): Piece[] =>
      mayBeData && !/^\d+$/.test(key) ? this.#split(key, [...location, key]) : [key];
    return {
      fields: Object.entries(value).map(([key, part]) => [
        keyOf(key),
        this.#template(part, [...location, key]),
      ]),
    };
  }

  #leaf(value: Json, location: Location): Piece[] {
    const { sample, resource } = this.#source;
    const { operation } = sample;
    const [part, ...keys] = location;
    const isHeader = part === "headers" || part === "cookies";
    const place = isHeader ? ["headers", ...keys] : ["body", ...keys];
    if (operation && part === (operation.place === "url" ? "query" : "body")) {
      const [index, key = "query"] = operation.isBatch ? keys : [0, ...keys];
      const { document } = operation.invocations[Number(index)] ?? {};
      const start = operation.isBatch ? ["body", Number(index), "query"] : ["body", "query"];
      if (key === "query" && document) return this.#document(String(value), document, start);
      if (key !== "variables" && key !== "params") return [{ role: "fixed", value }];
    }
    if (!/string|number/.test(typeOf(value))) return [{ role: "data", value }];
    const pieces = this.#value(value, place, this.links.kindsAt(place, resource));
    const [first] = pieces;
    const isTyped = part === "body" || operation?.place === "url";
    if (
      pieces.length === 1 &&
      typeof first === "object" &&
      first.role === "data" &&
      typeof value === "string"
    ) {
      const number = asNumber(value);
      if (number !== undefined && isTyped && first.domains) first.through = "String";
      else if (typeof number === "number" && !isTyped) first.value = number;
    }
    return isHeader ? this.#sharedByPlace(location.join(" "), pieces) : pieces;
  }

  /** A value that stands alone is always a slot. */
  #value(value: Json, location: Location, kinds: string[]): Piece[] {
    const { isInvented, isWrite, operation } = this.#source.sample;
    const text = String(value);
    const pieces = isInvented ? this.#split(text, location) : this.#pieces(text, location, kinds);
    if (pieces.some((piece) => typeof piece !== "string")) return pieces;
    const field = fieldAt(location);
    // A write's own `id` is the client's choice, or of no account.
    const isChosen = isBareId(field) && (isInvented || (isWrite && !operation));
    if (!isIdName(field) || isChosen || location[0] === "headers" || kinds.length === 0 || text === "")
      return [{ role: "data", value }];
    return [this.#slotIn(this.links.domainOfKind(kinds, value, location.join(" ")), value)];
  }

  #pieces(text: string, location: Location, kinds: string[]): Piece[] {
    const domain = this.links.link(text, kinds);
    return domain ? [{ role: "data", value: text, domains: new Set([domain]) }] : this.#split(text, location);
  }

  /** At credentials, URLs, ids and names, in that order. */
  #split(text: string, location: Location): Piece[] {
    const { isInvented } = this.#source.sample;
    const cutters = [
      (part: string) => cutAt(part, this.#urls.findIn(part), (code): Slot => ({ role: "url", value: code })),
      (part: string) =>
        cutAt(
          part,
          this.links.linksWithin(part),
          (domain, value): Slot => ({ role: "data", value, domains: new Set([domain]) }),
        ),
      (part: string) =>
        location[0] === "headers"
          ? [part]
          : cutAt(part, this.#names.findIn(part), (domain, value) => this.#slotIn(domain, value)),
    ];
    const withSecrets = splitAtPlaceholders(text).map((part) =>
      typeof part === "string" ? part : this.#credential(part, location),
    );
    return (isInvented ? [] : cutters)
      .reduce<Piece[]>(
        (pieces, cut) => pieces.flatMap((piece) => (typeof piece === "string" ? cut(piece) : piece)),
        withSecrets,
      )
      .filter((piece) => piece !== "");
  }

  #credential({ variable, forms }: Secret, location: Location): Slot {
    const through = ({ url: "encodeURIComponent", json: "inJson", number: "Number" } as const)[
      String(forms.at(-1))
    ];
    const issued = this.links.link(variable, []);
    if (issued) return { role: "data", value: variable, domains: new Set([issued]), through };
    if (this.#source.sample.status === UNAUTHORIZED) return { role: "fixed", value: "wrong" };
    const value = variable.slice(SECRET_PREFIX.length);
    if (location[0] !== "headers") return { role: "secret", value, through };
    const name = value.replace(/_\d+$/, "");
    const domain = this.links.domains.of(`variable ${name}`, { name, example: value, isInEnvironment: true });
    return { ...this.#slotIn(domain, value), through };
  }

  /** Its strings and whole numbers are values like those in `variables`. */
  #document(text: string, { literals }: GraphqlDocument, start: Location): Piece[] {
    let done = 0;
    const pieces = literals.flatMap(({ names, value, isNumber, ...span }): Piece[] => {
      const before = text.slice(done, span.start);
      done = span.end;
      const place = [...start, ...names];
      const inner = this.#value(
        (isNumber && asNumber(value)) || (isNumber ? 0 : value),
        place,
        this.links.kindsAt(place, this.#source.resource),
      );
      const [only] = inner;
      if (inner.length === 1 && typeof only === "object") {
        const isDigits = !isNumber && only.domains !== undefined && asNumber(value) !== undefined;
        if (!isDigits) return [before, { ...only, through: "JSON.stringify" }];
      }
      const escaped = (piece: Piece): Piece =>
        typeof piece === "string" ? jsonEscaped(piece) : { ...piece, through: "inJson" };
      return [`${before}"`, ...inner.map(escaped), '"'];
    });
    return [...pieces, text.slice(done)];
  }

  #slotIn(domain: Domain, value: Json): Slot {
    const { status, isInvented } = this.#source.sample;
    // A refused id may be one that only one system gives out later.
    if (status < 400 && !isInvented) addValue(domain, value);
    return { role: "data", value, domains: new Set([domain]) };
  }

  /** So that each operation gets every credential that some operation was sent there, and every id. */
  #sharedByPlace(place: string, pieces: Piece[]): Piece[] {
    return pieces.map((piece, at) => {
      if (typeof piece === "string" || !piece.domains) return piece;
      const key = place + skeletonOf(pieces.slice(0, at));
      const domains = this.#domainsByPlace.get(key) ?? new Set();
      this.#domainsByPlace.set(key, domains);
      for (const domain of piece.domains) domains.add(domain);
      return { ...piece, domains };
    });
  }
}

function cutAt<Fact>(
  text: string,
  found: Occurrence<Fact>[],
  slotOf: (fact: Fact, text: string) => Slot,
): Piece[] {
  let done = 0;
  const pieces = found.flatMap((each) => {
    const before = text.slice(done, each.start);
    done = each.start + each.text.length;
    return [before, slotOf(each.fact, each.text)];
  });
  return [...pieces, text.slice(done)];
}
