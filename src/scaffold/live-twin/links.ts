// Follows the samples in their order, and says of each value in a request where it came from: from an earlier answer,
// from the environment, or from the client.

import {
  ANY_KIND,
  isBareId,
  isCursorName,
  isIdName,
  Kinds,
  kindNamed,
  nameOfKind,
  type Resource,
  resourceOf,
  wordsOf,
} from "../../parity/comparison/ids/kinds.js";
import { OperationKinds } from "../../parity/comparison/ids/operation-kinds.js";
import { isDistinctive } from "../../parity/comparison/ids/recorded-ids.js";
import { looksRandom } from "../../parity/recording/issued.js";
import { SECRET_PREFIX } from "../../parity/recording/placeholders.js";
import { fieldAt, type Location } from "../../parity/rules/paths.js";
import type { Rules } from "../../parity/rules/rules.js";
import type { Json } from "../../support/exact-json.js";
import { addValue, type Domain, Domains, isIdentifying } from "./domains.js";
import { KnownTexts, type Occurrence } from "./known-texts.js";
import { type Offer, offersOf } from "./offers.js";
import type { Sample } from "./samples.js";

/** A sample with what its route is about, and what later requests took from its answer. */
export interface Source {
  sample: Sample;
  resource: Resource;
  makes: Map<Domain, string>;
}

interface Given {
  offer: Offer;
  source: Source;
  kind: string;
  /** It was there before the traffic began, and will be there again. */
  isSeeded: boolean;
}

export class Links {
  readonly domains = new Domains();
  readonly #kinds: Kinds;
  /** A short number goes by its kind too, since a 3 may be anything. */
  readonly #given = new Map<string, Given>();
  readonly #distinctive = new KnownTexts<Given>();
  readonly #sent = new Set<string>();
  readonly #writtenKinds = new Set<string>();

  constructor(rules: Rules) {
    this.#kinds = new Kinds(rules.masks);
  }

  resourceOf({ operation, answer, isWrite }: Sample, template: string[]): Resource {
    return operation ? new OperationKinds(operation, answer.body) : resourceOf(template, isWrite);
  }

  kindsAt(location: Location, resource: Resource): string[] {
    return this.#kinds.at(location, resource);
  }

  kindsNamed(name: string): string[] {
    return this.#kinds.named(name, "", false);
  }

  /** The domain of a value that a request sends, if an answer gave it. */
  link(value: Json, kinds: string[]): Domain | undefined {
    const keys = kinds.flatMap((kind) => (kind === ANY_KIND ? [...this.#writtenKinds] : kind));
    const given = [...keys, ""].map((kind) => this.#given.get(keyOf(value, kind))).find(Boolean);
    // What a client put into a URL is its own too, when an answer repeats that URL.
    for (const part of given ? [] : [value, ...String(value).split(/[/?&=]/)])
      this.#sent.add(keyOf(part, keys[0] ?? ""));
    return given && this.#take(given);
  }

  /** A word that a read has shown, which in a path may be no more than the name of a route. */
  isSeededWord(text: string): boolean {
    return !/\d/.test(text) && this.#given.get(keyOf(text, ""))?.isSeeded === true;
  }

  linksWithin(text: string): Occurrence<Domain>[] {
    return this.#distinctive.findIn(text).map((found) => ({ ...found, fact: this.#take(found.fact) }));
  }

  /** For an id that no answer gave. */
  domainOfKind(kinds: string[], example: Json, words: string): Domain {
    const kind = kinds.find((each) => this.domains.has(each)) ?? kinds[0] ?? "";
    return this.domains.of(kind, { name: nameFor(kind, words), example });
  }

  noteAnswer(source: Source): void {
    const { sample, resource } = source;
    let hasOwnId = false;
    for (const offer of offersOf(sample)) {
      const kind = this.#kindOf(offer, resource);
      const key = keyOf(offer.value, kind);
      const isNew = !this.#sent.has(key) && !this.#given.has(key);
      const given = { offer, source, kind, isSeeded: this.#isSeeded(offer, kind, sample) };
      // Also where the traffic never used it: it needs no mask then, and operations from an OpenAPI file can take it.
      if (!hasOwnId && (isNew || sample.isInvented) && this.#isOwnId(offer, source))
        hasOwnId = !!this.#take(given);
      if (!isNew || sample.isInvented) continue;
      this.#given.set(key, given);
      const text = String(offer.value);
      if (!offer.isCredential && /\d/.test(text) && isDistinctive(text)) this.#distinctive.set(text, given);
    }
    if (sample.isWrite && sample.status < 400) this.#writtenKinds.add(resource.kind);
  }

  #take({ offer, source, kind, isSeeded }: Given): Domain {
    const { value, isCredential, reading, location } = offer;
    const words = [...source.sample.segments, ...location].join(" ");
    const name = isCredential
      ? kind.slice(SECRET_PREFIX.length).replace(/^COOKIE_(.*)/, "$1_COOKIE")
      : nameFor(kind, words);
    const domain = this.domains.of(kind, { name, example: value, isCredential });
    if (isSeeded) addValue(domain, value);
    else if (!source.makes.has(domain)) source.makes.set(domain, reading);
    return domain;
  }

  #kindOf({ value, isCredential, location }: Offer, resource: Resource): string {
    if (isCredential) return String(value).replace(/_\d+$/, "");
    const field = fieldAt(location);
    const [kind = field] = this.#kinds.at(location, resource);
    if (isIdName(field) || isCursorName(field) || !isIdentifying(field) || wordsOf(field).length > 1)
      return kind;
    // The slug of an article is not that of a tag.
    const [owner = ""] = this.#kinds.at([...location.slice(0, -1), "id"], resource);
    return `${owner} ${kind}`.trim();
  }

  #isSeeded({ value, isCredential, location }: Offer, kind: string, { isWrite }: Sample): boolean {
    const mayVary = isCredential || looksRandom(String(value)) || isCursorName(fieldAt(location));
    return (
      !isWrite && !mayVary && location.at(-1) !== "etag" && !this.#writtenKinds.has(kind.split(" ")[0] ?? "")
    );
  }

  #isOwnId({ location, isCredential }: Offer, { sample, resource }: Source): boolean {
    const { method, status, segments, isWrite } = sample;
    if (isCredential || !isWrite) return false;
    if (resource instanceof OperationKinds)
      return resource.mayMake(location, this.kindsAt(location, resource));
    const isCreation =
      status === 201 || (method === "POST" && kindNamed(segments.at(-1) ?? "") === resource.kind);
    const isOwn = isBareId(fieldAt(location)) && location.every((key) => typeof key === "string");
    return isCreation && isOwn && this.kindsAt(location, resource)[0] === resource.kind;
  }
}

function keyOf(value: Json, kind: string): string {
  const text = String(value);
  return /^\d+$/.test(text) && !isDistinctive(text) ? `${kind}\n${text}` : text;
}

function nameFor(kind: string, words: string): string {
  return kind === "" ? "id" : kind.replace(/\S+/g, (word) => nameOfKind(word, words));
}
