// Finds the deltas for a set of changes. Each is tried on every recorded answer, and is taken only if all that it
// changes there is among them. It allows no old value to stay, so the deltas pin each answer to what it is now.

import { basename } from "node:path";
import { type Json, stringifyExact, typeOf } from "../../support/exact-json.js";
import { groupBy, unique } from "../../support/lists.js";
import { OPENING } from "../recording/placeholders.js";
import { END } from "../rules/additions.js";
import { literally, typeIn } from "../rules/delta-values.js";
import { gapIn, itemIn, POSITION } from "../rules/document-keys.js";
import { appliesTo, editsOf } from "../rules/edits.js";
import { compilePath, type Location, pathText, type RulePath, valueAt } from "../rules/paths.js";
import type { Call } from "../rules/routes.js";
import { type Delta, deltaOf } from "../rules/rules.js";
import type { DeltaData } from "../rules/schema.js";
import type { Change } from "./changes.js";
import { written } from "./new-values.js";

/** A change on this many routes is the framework's or the template's, and holds for those that were not recorded too. */
const WIDESPREAD = 3;
/** A longer old value is written as its type, where that says as much. */
const MAX_WAS_LENGTH = 200;

export interface PlayedExchange {
  file: string;
  line: number;
  url: string;
  call: Call;
  route: string;
  /** The old answer and the new one, as rules see them: first with their documents opened, if they have any. */
  views: [recorded: Json, actual: Json][];
  changes: Change[];
  /** Its changes get no delta. One for a sound exchange may cover them too, but for the status. */
  isBroken: boolean;
}

/** One place of one answer, with all that its delta says but for where it holds. */
interface Unit extends Pick<Change, "from" | "old"> {
  exchange: PlayedExchange;
  says: Pick<DeltaData, "pattern" | "always" | "after"> & { was?: Json; now: Json };
}

type Scope = Pick<DeltaData, "route" | "status" | "recording" | "lines">;

export interface Plan {
  deltas: DeltaData[];
  /** No delta singles these out. */
  left: Unit[];
}

export function planDeltas(exchanges: PlayedExchange[], reason: string): Plan {
  const planner = new Planner(exchanges, reason);
  for (const units of alikeUnits(exchanges)) planner.cover(units);
  return { deltas: withRoutesJoined(planner.deltas), left: planner.left };
}

/** Those that one delta could cover. */
function alikeUnits(exchanges: PlayedExchange[]): Unit[][] {
  const all = exchanges.flatMap((exchange) => exchange.changes.map((change) => ({ exchange, ...change })));
  const units = [...groupBy(all, ({ from, old }) => pathOf({ from, old }, false)).values()].flatMap(
    (changes) => {
      const texts = changes.filter(({ parts }) => parts);
      const wholes = unique(texts.map(({ old }) => old)).length;
      const arePartsFewer =
        unique(texts.flatMap(({ parts = [] }) => parts.map(stringifyExact))).length < wholes;
      return changes.flatMap(({ exchange, from, old, now, convertsTo, parts, needsParts }): Unit[] => {
        const place = { exchange, from, old };
        if (parts && (needsParts || arePartsFewer)) return parts.map((says) => ({ ...place, says }));
        if (convertsTo)
          return [{ ...place, says: { was: { $type: typeOf(old ?? null) }, now: { $type: convertsTo } } }];
        return [{ ...place, says: { now: written(now), always: old === undefined || undefined } }];
      });
    },
  );
  const keyOf = (unit: Unit): string => stringifyExact([pathOf(unit, false), unit.says]);
  return [...groupBy(units, keyOf).values()].flatMap(byPosition).flatMap((alike) => {
    // An element that is appended twice takes two deltas.
    const copies = [...groupBy(alike, placeKeyOf).values()].flatMap((same) =>
      same.map((unit, nth) => ({ unit, nth })),
    );
    return [...groupBy(copies, ({ nth }) => nth).values()].map((each) => each.map(({ unit }) => unit));
  });
}

/** A new element's place is counted from the end at which more pages agree on it, or else from the nearer one. */
function byPosition(units: Unit[]): Unit[][] {
  const gaps = units.map(({ from, old }) => (old === undefined ? gapIn(from.at(-1)) : undefined));
  const [fromStart, fromEnd] = [gaps.map((gap) => gap?.from), gaps.map((gap) => gap && gap.to - gap.of - 1)];
  const lead =
    unique(fromStart).length - unique(fromEnd).length || Number(fromStart[0]) + Number(fromEnd[0]) + 1;
  const positions = lead > 0 ? fromEnd : fromStart;
  const placed = units.map((unit, at) => ({ ...unit, says: { ...unit.says, after: positions[at] } }));
  return [...groupBy(placed, ({ says }) => says.after).values()];
}

function placeKeyOf({
  exchange: { file, line },
  from,
}: {
  exchange: PlayedExchange;
  from: Location;
}): string {
  return JSON.stringify([file, line, from]);
}

/** A new element of an array has its index, or stands at the end. */
function pathOf({ from, old }: Pick<Unit, "from" | "old">, isNumbered: boolean): string {
  const isInserted = old === undefined && typeof from.at(-1) === "number";
  return pathText(from, (depth) =>
    isInserted && depth === from.length - 1 ? from.at(-1) !== END : isNumbered,
  );
}

function statusOf({ exchange }: Unit): number | undefined {
  const status = valueAt(exchange.views[0]?.[0] ?? null, ["status"]);
  return typeof status === "number" ? status : undefined;
}

/** Where no delta covers all of some units, they are parted by the next of these. */
const PARTINGS: ((unit: Unit) => unknown)[] = [
  ({ exchange }) => exchange.route,
  statusOf,
  ({ old, says }) => (says.was === undefined ? stringifyExact(old) : ""),
  ({ exchange }) => exchange.file,
  (unit) => pathOf(unit, true),
];
const BY_LINES = 4;

class Planner {
  readonly deltas: DeltaData[] = [];
  readonly left: Unit[] = [];
  readonly #exchanges: PlayedExchange[];
  readonly #files: string[];
  readonly #reason: string;
  readonly #paths = new Map<string, RulePath>();
  /** The places of the units under way that have no delta yet. */
  #open = new Set<string>();

  constructor(exchanges: PlayedExchange[], reason: string) {
    [this.#exchanges, this.#reason] = [exchanges, reason];
    this.#files = unique(exchanges.map(({ file }) => file));
  }

  cover(units: Unit[]): void {
    const covered = units.filter(({ exchange, from }) => !exchange.isBroken || from[0] !== "status");
    this.#open = new Set(covered.map(placeKeyOf));
    // "GET /orders" holds for "GET /orders?page" too, so it goes first.
    this.#cover(
      units
        .filter(({ exchange }) => !exchange.isBroken)
        .sort((a, b) => a.exchange.route.length - b.exchange.route.length),
      0,
    );
  }

  #cover(all: Unit[], level: number): void {
    const units = all.filter((unit) => this.#open.has(placeKeyOf(unit)));
    if (units.length === 0) return;
    for (const data of this.#candidates(units, level)) {
      const places = this.#placesOf(data);
      if (!places || !units.every((unit) => places.has(placeKeyOf(unit)))) continue;
      for (const place of places) this.#open.delete(place);
      this.deltas.push(data);
      return;
    }
    const parting = PARTINGS[level];
    if (parting) for (const part of groupBy(units, parting).values()) this.#cover(part, level + 1);
    else this.left.push(...units);
  }

  /** The plainest first. */
  *#candidates(units: Unit[], level: number): Generator<DeltaData> {
    const [first] = units as [Unit];
    const numbered = unique(units.map((unit) => pathOf(unit, true)));
    const paths = unique([pathOf(first, false), ...(numbered.length === 1 ? numbered : [])]);
    // A new line has its place, as a new element of an array does.
    if (first.old === undefined && itemIn(first.from.at(-1))) paths.reverse();
    for (const scope of this.#scopes(units, level))
      for (const path of paths)
        for (const was of oldValuesOf(units))
          yield { ...scope, path, was, ...first.says, reason: this.#reason };
  }

  #scopes(units: Unit[], level: number): Scope[] {
    const [first] = units as [Unit];
    const exchanges = unique(units.map(({ exchange }) => exchange));
    const { route, call, url, file } = first.exchange;
    if (level === 0) return unique(exchanges.map((each) => each.route)).length >= WIDESPREAD ? [{}] : [];
    if (level < BY_LINES) {
      const isOneUrl =
        !call.operation && !url.includes(OPENING) && exchanges.every((each) => each.url === url);
      const narrower = [
        { route, status: statusOf(first) },
        ...(isOneUrl ? [{ route: `${call.method} ${url}` }] : []),
      ];
      return level === 1 ? [{ route }] : [{ route }, ...narrower];
    }
    const hasNamesake = this.#files.some((other) => other !== file && basename(other) === basename(file));
    const place = {
      recording: hasNamesake ? file : basename(file),
      lines: exchanges.map(({ line }) => line),
    };
    return [{ route, ...place }, place];
  }

  /** An element has a position only where it has moved, so a delta for that would also let like ones move. */
  #wouldLetMove(delta: Delta): boolean {
    if (!delta.data.path.endsWith(").position")) return false;
    const elements = compilePath(delta.data.path.replace(/\.position$/, ""));
    let hasStayed = false;
    for (const exchange of this.#exchanges.filter((each) => appliesTo(delta, each.call, each)))
      elements.select(exchange.views[0]?.[0] ?? null, (_, element) => {
        hasStayed ||= valueAt(element, [POSITION]) === undefined;
      });
    return hasStayed;
  }

  /** Nothing if it would change a place that is not open. */
  #placesOf(data: DeltaData): Set<string> | undefined {
    const path = this.#paths.get(data.path) ?? compilePath(data.path);
    this.#paths.set(data.path, path);
    const delta = deltaOf(data, path);
    if (!delta || this.#wouldLetMove(delta)) return undefined;
    const places = new Set<string>();
    for (const exchange of this.#exchanges)
      for (const [recorded, actual] of appliesTo(delta, exchange.call, exchange) ? exchange.views : [])
        for (const { from } of editsOf(delta, recorded, actual)) {
          const place = placeKeyOf({ exchange, from });
          if (!this.#open.has(place)) return undefined;
          places.add(place);
        }
    return places;
  }
}

/** What "was" may be, unless the units say that themselves. */
function oldValuesOf(units: Unit[]): Json[] {
  const [{ old, says }] = units as [Unit];
  if (says.was !== undefined || old === undefined) return [says.was ?? literally(old)];
  const texts = unique(units.map((unit) => stringifyExact(unit.old)));
  const types = unique(units.map((unit) => typeOf(unit.old ?? null)));
  // A type on both sides would say that the value stays.
  const byType =
    types.length === 1 && old !== null && typeIn(says.now) === undefined ? [{ $type: typeOf(old) }] : [];
  if (texts.length > 1) return byType;
  return String(texts[0]).length > MAX_WAS_LENGTH ? [...byType, literally(old)] : [literally(old)];
}

/** Deltas that differ only in their route become one. */
function withRoutesJoined(deltas: DeltaData[]): DeltaData[] {
  const copies = [...groupBy(deltas, stringifyExact).values()].flatMap((same) =>
    same.map((delta, nth) => ({ delta, nth })),
  );
  const alike = groupBy(copies, ({ delta, nth }) =>
    stringifyExact([{ ...delta, route: delta.route === undefined }, nth]),
  );
  return [...alike.values()].map((group) => {
    const { delta } = group[0] as { delta: DeltaData };
    return group.length === 1
      ? delta
      : { ...delta, route: undefined, routes: group.map((each) => each.delta.route as string) };
  });
}
