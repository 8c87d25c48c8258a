// Proposes masks while the old system runs against itself. Each is tried on the two answers that differ, the
// narrowest first, and is kept only if it explains the difference.

import type { Mismatch } from "../../core/step/failure.js";
import { partsOf } from "../../parity/calibrate/text.js";
import { DAY_MS, instantOf, MINUTE_MS, timestampFormat } from "../../parity/comparison/time/timestamps.js";
import { looksRandom } from "../../parity/recording/issued.js";
import { isDocumentKey } from "../../parity/rules/document-keys.js";
import {
  isWithin,
  type Key,
  type Location,
  leavesUnder,
  pathText,
  valueAt,
} from "../../parity/rules/paths.js";
import { looksChosen } from "../../parity/rules/routes.js";
import type { Rules } from "../../parity/rules/rules.js";
import type { MaskData } from "../../parity/rules/schema.js";
import { type Json, typeOf } from "../../support/exact-json.js";
import { pathsOfWhatDiffers } from "./masks.js";
import { joinedRules, rulesGivenAs } from "./rules.js";

const MIN_ID_LENGTH = 8;
/** Wide enough for a row from the system's start, for a time without a zone, and for an expiry. */
const CLOCK_RANGE = { behindMs: DAY_MS + 10 * MINUTE_MS, aheadMs: 400 * DAY_MS };

/** Two answers of the old system to one step. */
export interface RepeatedAnswer {
  operation: string;
  route: string;
  old: Json;
  now: Json;
  /** Whether the twin has sent this text in this sequence. */
  wasSent(text: string): boolean;
  mismatchesUnder(rules: Rules): Mismatch[];
}

type MaskKind = Omit<MaskData, "route" | "path">;

export class MaskLearner {
  masks: MaskData[] = [];
  readonly #routes: ReadonlyMap<string, string>;

  /** `routes` has a pattern for all requests of an operation. Without one, a mask gets the route of its request. */
  constructor(routes: ReadonlyMap<string, string>) {
    this.#routes = routes;
  }

  /** Gives the rules to compare this answer under. */
  learnFrom(answer: RepeatedAnswer, given: Rules): Rules {
    const rulesWith = (masks: MaskData[]): Rules => joinedRules([given, compiled(masks)]);
    // Two times in whole seconds are mostly equal, so waiting for them to differ would miss some.
    for (const [location, value] of leavesUnder(answer.old))
      if (isNearClock(value) && !answer.wasSent(String(value)))
        this.masks = withMask(this.masks, { path: pathAnywhere(location, answer), as: "timestamp" }, false);
    let rules = rulesWith(this.masks);
    for (let left = answer.mismatchesUnder(rules); left.length > 0; left = answer.mismatchesUnder(rules)) {
      const found = this.#candidatesFor((left[0] as Mismatch).path as Location, answer).find(
        ({ masks, covers }) => {
          const after = answer.mismatchesUnder(rulesWith(masks));
          return after.length < left.length && !after.some(({ path }) => isWithin(path, covers));
        },
      );
      if (!found) break;
      this.masks = found.masks;
      rules = rulesWith(this.masks);
    }
    return rules;
  }

  #candidatesFor(location: Location, answer: RepeatedAnswer): { masks: MaskData[]; covers: Location }[] {
    const route = this.#routes.get(answer.operation) ?? answer.route;
    const candidate = (covers: Location, kinds: MaskKind[]): { masks: MaskData[]; covers: Location } => {
      const path = pathFor(covers, answer);
      const masks = kinds.reduce((all, kind) => withMask(all, { route, path, ...kind }, true), this.masks);
      return { masks, covers };
    };
    if (location[0] === "status") return [];
    const lists = location
      .map((_, length) => location.slice(0, length))
      .filter((at) => Array.isArray(valueAt(answer.old, at)));
    return [
      ...lists.reverse().map((list) => candidate(list, [{ as: "unordered" }])),
      ...kindsFor(valueAt(answer.old, location), valueAt(answer.now, location)).map((kinds) =>
        candidate(location, kinds),
      ),
    ];
  }
}

const compiledLists = new WeakMap<MaskData[], Rules>();

function compiled(masks: MaskData[]): Rules {
  if (!compiledLists.has(masks)) compiledLists.set(masks, rulesGivenAs({ masks }, "masks"));
  return compiledLists.get(masks) as Rules;
}

const IGNORED = { as: "ignored", reason: "It varies on the old system" } as const;

/** The alternatives. A text may need several masks at once. A change of shape gets none. */
function kindsFor(old: Json | undefined, now: Json | undefined): MaskKind[][] {
  if (old === undefined || now === undefined || typeOf(old) !== typeOf(now)) return [];
  if (["array", "object"].includes(typeOf(old))) return [];
  if (timestampFormat(old) && timestampFormat(now))
    return [[{ as: "timestamp" }], [{ as: "timestamp", moment: "any" }], [IGNORED]];
  const text = String(old);
  const isWord = !/\s/.test(text);
  const asId: MaskKind[][] =
    isWord && text.length >= MIN_ID_LENGTH && !/^[\d.]*\.\d+$/.test(text) ? [[{ as: "id" }]] : [];
  const hasParts = typeof old === "string" && (!isWord || /^(https?:\/)?\/|[<"]/.test(text));
  const parts = (hasParts && partsOf(text, String(now))) || [];
  if (parts.length === 0 || parts.some(({ pattern }) => !pattern)) return [...asId, [IGNORED]];
  const narrow = parts.map(({ recorded, pattern }): MaskKind => {
    if (timestampFormat(recorded)) return { as: "timestamp", pattern: pattern as string };
    return { ...(looksRandom(recorded) ? { as: "id" } : IGNORED), pattern: pattern as string };
  });
  return [...asId, narrow, narrow.map(({ pattern }) => ({ ...IGNORED, pattern }))];
}

/** What a second route needs too holds on all, so that a route which was not seen to need it has it. */
function withMask(masks: MaskData[], mask: MaskData, replaces: boolean): MaskData[] {
  const isAtPlace = ({ path, pattern }: MaskData): boolean => path === mask.path && pattern === mask.pattern;
  const isReplaced = (each: MaskData): boolean => isAtPlace(each) && each.route === mask.route;
  if (!replaces && masks.some(isReplaced)) return masks;
  const others = masks.filter((each) => !isReplaced(each));
  // A field that is ignored on one route may be the very answer on another.
  const maySpread = mask.as === "id" || mask.pattern !== undefined || mask.path.startsWith("$.headers");
  const twin = others.find((each) => isAtPlace(each) && each.as === mask.as && each.moment === mask.moment);
  if (!maySpread || twin?.route === undefined) return [...others, mask];
  const { route: _, ...everywhere } = mask;
  return [...others.filter((each) => each !== twin && !(isAtPlace(each) && !each.route)), everywhere];
}

function isNearClock(value: Json): boolean {
  const instant = instantOf(value);
  if (!instant || instant.grainMs >= DAY_MS) return false;
  const aheadMs = instant.ms - Date.now();
  return aheadMs > -CLOCK_RANGE.behindMs && aheadMs < CLOCK_RANGE.aheadMs;
}

/** A key that is data, as in a map by version or by id, stands for any. */
function pathFor(location: Location, answer: RepeatedAnswer): string {
  if (location.some(isDocumentKey)) return pathsOfWhatDiffers(answer.old, answer.now)(location);
  return pathText(location.map((key, at) => (isData(key, at, location, answer) ? 0 : key)));
}

/** From the last field with a name on, at any depth. */
function pathAnywhere(location: Location, answer: RepeatedAnswer): string {
  if (location.some(isDocumentKey)) return pathText(location);
  const named = location.findLastIndex((key, at) => !isData(key, at, location, answer));
  if (location[0] !== "body" || named === 0) return pathFor(location, answer);
  return pathText(location.slice(named).map((key, at) => (at === 0 ? key : 0))).replace(/^\$\.?/, "$..");
}

function isData(key: Key, at: number, location: Location, { wasSent }: RepeatedAnswer): boolean {
  if (typeof key === "number") return true;
  if (location[0] !== "body" || at === 0) return false;
  // A field's own name may have been sent too, as the one to sort by.
  return (at < location.length - 1 && wasSent(key)) || (looksChosen(key) && !/^[a-z]\w{0,19}$/i.test(key));
}
