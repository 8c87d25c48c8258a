// What the new system gave in a place, in terms that hold on the next run too, and how to write that in a delta.

import { conceal } from "../../output/conceal.js";
import { asNumber, isObject, type Json, sameJson, stringifyExact, typeOf } from "../../support/exact-json.js";
import { groupBy, unique } from "../../support/lists.js";
import type { ExchangeContext } from "../comparison/context.js";
import { canBeId, isDistinctive } from "../comparison/ids/recorded-ids.js";
import { DAY_MS, instantOf, MINUTE_MS } from "../comparison/time/timestamps.js";
import { OPENING } from "../recording/placeholders.js";
import type { Recording, Turn } from "../recording/reader.js";
import type { Played } from "../replay/played.js";
import { fits, literally, markerIn } from "../rules/delta-values.js";
import { type MaskTree, maskTreeOf, subtreeAt } from "../rules/mask-tree.js";
import { isWithin, type Location, pathText } from "../rules/paths.js";
import { LOOPBACK_PORT, withRecordedIds } from "../shrink/symptom.js";
import type { MovedId } from "./moved-ids.js";
import { isConcealed, isUuid, patternFor, tokensIn } from "./text-pattern.js";

/** A date in any zone lies this near to the clock. */
const NEAR_MS = 2 * DAY_MS;
const MAX_SHARED_MARKERS = 20;
/** They count requests or seconds, so two runs agree on them only while both send the same, as fast. */
const COUNTING_HEADER = /rate-?limit($|-(remaining|used|reset))|^retry-after$/;

export interface SeenLeaf {
  /** With the recording's ids, origins and placeholders. */
  value: Json;
  /** As it came in each run, with credentials concealed. */
  samples: Json[];
  /** The tokens of it that will be others next time. */
  loose: Set<string>;
  varies: boolean;
  /** It is the id of something known, so another such id is no other form of it. */
  isId?: boolean;
  /** Of one that varies. */
  marker?: Json;
}

export type Seen = SeenLeaf | Seen[] | Map<string, Seen>;

export function isLeaf(seen: Seen | undefined): seen is SeenLeaf {
  return seen !== undefined && !Array.isArray(seen) && !(seen instanceof Map);
}

/** For the values of one answer, while its ids are bound. */
export class ValueReader {
  readonly #context: ExchangeContext;
  readonly #turn: Turn;
  readonly #origins: string[];
  readonly #isOnlyRun: boolean;
  readonly #moved: MovedId[];
  #recordedText: string | undefined;
  #tree: MaskTree | undefined;

  constructor({ heading }: Recording, { turn, context }: Played, moved: MovedId[], isOnlyRun: boolean) {
    [this.#context, this.#turn, this.#moved, this.#isOnlyRun] = [context, turn, moved, isOnlyRun];
    this.#origins = [heading.origins[0], heading.webhooks].filter((origin) => origin !== undefined);
  }

  /** The masks in the new answer. */
  get tree(): MaskTree | undefined {
    this.#tree ??= maskTreeOf(this.#context.masks, this.#context.actual ?? null, []);
    return this.#tree;
  }

  read(value: Json, location: Location): Seen {
    if (Array.isArray(value)) {
      const items = value.map((item, at) => this.read(item, [...location, at]));
      return subtreeAt(this.tree, location)?.mask?.data.as === "unordered"
        ? inOneOrder(items, (item) => item)
        : items;
    }
    if (isObject(value))
      return new Map(
        Object.entries(value).map(([key, field]) => [key, this.read(field, [...location, key])]),
      );
    const isText = typeof value === "string";
    if ((!isText && typeOf(value) !== "number") || location[0] === "status")
      return { value, samples: [value], loose: new Set(), varies: false };
    const { ids, carrier } = this.#context;
    const [text, shown] = [String(value), conceal(String(value))];
    const { old } = this.#moved.find(({ to }) => isWithin(location, to)) ?? {};
    const recorded = old ?? this.inRecordedTerms(text, location);
    const counts = location[0] === "headers" && COUNTING_HEADER.test(String(location[1]));
    const kept = new Set(tokensIn(recorded ?? withRecordedIds(shown, location, this.#context)));
    const unsteady = [
      ...[...kept].filter((token) => (counts && /^\d/.test(token)) || this.#isOfThisRun(token)),
      ...(recorded?.match(LOOPBACK_PORT) ?? []).filter((port) => !this.#origins.join().includes(port)),
    ];
    const moved = tokensIn(shown).filter(
      (token) => isConcealed(token) || (!kept.has(token) && isDistinctive(token)),
    );
    return {
      value: isText ? (recorded ?? shown) : (asNumber(recorded ?? "") ?? value),
      samples: [isText ? shown : value],
      loose: new Set([...unsteady, ...moved, ...(shown.match(LOOPBACK_PORT) ?? [])]),
      varies: recorded === undefined || unsteady.length > 0,
      isId: ids.recordedFor(text, carrier.kindsAt(location)) !== undefined,
    };
  }

  /** Nothing for a text with a credential that the recording has no placeholder for. */
  inRecordedTerms(text: string, location: Location): string | undefined {
    const { ids, carrier, origins, secrets } = this.#context;
    const shown = conceal(text);
    const plain = this.#origins.reduce(
      (result, origin) => result.replaceAll(origins.unified(origin), origin),
      origins.unified(shown),
    );
    const comesBack = (recorded: string): boolean => {
      let filled = carrier.value(recorded, location);
      // Filling in a placeholder that has no value yet would give it one.
      if (filled.includes(OPENING))
        ids.table.trial(() => {
          filled = secrets.fill(filled);
          return false;
        });
      return origins.unified(filled) === origins.unified(text);
    };
    return (
      [withRecordedIds(plain, location, this.#context), plain].find(comesBack) ??
      (shown === text ? plain : undefined)
    );
  }

  /** The present, or a deadline. If the system cannot be asked twice, a UUID too. */
  #isOfThisRun(token: string): boolean {
    const { ms } = instantOf(token) ?? instantOf(`${token} GMT`) ?? {};
    if (ms === undefined && !(this.#isOnlyRun && isUuid(token))) return false;
    this.#recordedText ??= stringifyExact(this.#turn);
    if (this.#recordedText.includes(token.slice(0, "2026-01-02T03:04:05".length))) return false;
    if (ms === undefined) return true;
    const clocks = [Date.now(), Date.parse(this.#turn.time?.start ?? "")];
    const isDeadline = token.includes(":") && ms > Date.now() && ms % MINUTE_MS !== 0;
    return isDeadline || clocks.some((clock) => Math.abs(ms - clock) < NEAR_MS);
  }
}

/** The same in each run. */
export function inOneOrder<Item>(items: Item[], seenIn: (item: Item) => Seen): Item[] {
  return items
    .map((item) => ({ item, text: stringifyExact(written(seenIn(item))) }))
    .sort((a, b) => Number(a.text > b.text) - Number(a.text < b.text))
    .map(({ item }) => item);
}

/** Nothing if the two differ in more than strings and numbers. */
export function merged(first: Seen, second: Seen): Seen | undefined {
  if (isLeaf(first) && isLeaf(second)) {
    const [type, isSame] = [typeOf(first.value), sameJson(first.value, second.value)];
    const mayVary = type === typeOf(second.value) && canBeId(first.value) && !(first.isId && second.isId);
    if (!isSame && !mayVary) return undefined;
    return {
      value: first.value,
      samples: [...first.samples, ...second.samples],
      loose: new Set([...first.loose, ...second.loose]),
      varies: first.varies || second.varies || !isSame,
    };
  }
  if (isLeaf(first) || isLeaf(second) || Array.isArray(first) !== Array.isArray(second)) return undefined;
  const others = new Map<string | number, Seen>(second.entries());
  const entries: [string, Seen][] = [];
  for (const [key, child] of first.entries()) {
    const other = others.get(key);
    const both = other && merged(child, other);
    if (!both) return undefined;
    entries.push([String(key), both]);
  }
  if (entries.length !== others.size) return undefined;
  return Array.isArray(first) ? entries.map(([, child]) => child) : new Map(entries);
}

export interface PlacedValue {
  route: string;
  location: Location;
  now: Seen | undefined;
}

/**
 * Gives each leaf that varies its marker. Two samples may be alike by chance, as two short times or two numbers in hex
 * are, so a leaf takes the marker that fits the most at its path.
 */
export function markVarying(values: PlacedValue[]): void {
  const all = values.flatMap(({ route, location, now }) =>
    leavesIn(now, location).map((leaf) => ({ route, ...leaf })),
  );
  for (const leaves of groupBy(all, ({ path }) => path).values()) {
    const varying = leaves.filter(({ leaf }) => leaf.varies);
    const loose = [...groupBy(leaves, ({ route }) => route).values()].flatMap((same) =>
      looseAmong(same.map(({ leaf }) => leaf)),
    );
    for (const { leaf } of varying) leaf.marker = markerFor(leaf);
    const fitsAll = (marker: Json, { samples }: SeenLeaf): boolean =>
      samples.every((sample) => fits(marker, sample));
    const markers = [...groupBy(varying, ({ leaf }) => stringifyExact(leaf.marker)).values()]
      .slice(0, MAX_SHARED_MARKERS)
      .map(([first]) => first?.leaf.marker as Json)
      .map((marker) => ({ marker, reach: varying.filter(({ leaf }) => fitsAll(marker, leaf)).length }))
      .sort((a, b) => b.reach - a.reach);
    for (const leaf of loose)
      leaf.marker = markers.find(({ marker }) => fitsAll(marker, leaf))?.marker ?? leaf.marker;
  }
}

/** Of one path and route. One that did not vary is taken to, if most there did, or if another took its value in a run. */
function looseAmong(leaves: SeenLeaf[]): SeenLeaf[] {
  const changing = leaves.filter(({ samples }) => unique(samples).length > 1);
  const taken = new Set(changing.flatMap(({ samples }) => samples));
  return leaves.filter(
    ({ varies, samples }) =>
      varies || 2 * changing.length > leaves.length || samples.some((sample) => taken.has(sample)),
  );
}

function markerFor({ samples, loose }: SeenLeaf): Json {
  return typeof samples[0] === "string"
    ? { $pattern: patternFor(samples as string[], loose) }
    : { $type: "number" };
}

export function leavesIn(seen: Seen | undefined, location: Location): { path: string; leaf: SeenLeaf }[] {
  if (seen === undefined) return [];
  if (isLeaf(seen)) return [{ path: pathText(location), leaf: seen }];
  return [...seen.entries()].flatMap(([key, child]) => leavesIn(child, [...location, key]));
}

/** As a delta's "now". */
export function written(seen: Seen | undefined): Json {
  if (seen === undefined) return literally(undefined);
  if (isLeaf(seen)) return seen.marker ?? seen.value;
  if (Array.isArray(seen)) return seen.map(written);
  const object = Object.fromEntries([...seen].map(([key, child]) => [key, written(child)]));
  return markerIn(object) || [...seen.keys()].join() === "$type" ? { $literal: object } : object;
}
