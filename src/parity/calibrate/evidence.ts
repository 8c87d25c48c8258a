// What speaks for and against a mask at each place. A mask is proposed only if it explains every case that it would cover.

import { createHash } from "node:crypto";
import type { Group } from "../../core/results/replay.js";
import { conceal } from "../../output/conceal.js";
import { SpillMap } from "../comparison/spill-map.js";
import { type Call, matchesRoute, parseRoute } from "../rules/routes.js";
import type { MaskData } from "../rules/schema.js";

const MAX_SPOTS = 5000;
const MAX_EXACT_PATHS = 5;

export type As = MaskData["as"];

/** One path of one route, or one pattern in the text there. */
export interface Spot {
  route: string;
  path: string;
  pattern: string | undefined;
  call: Call;
  /** Its first difference, or the first that no mask explains. */
  group: Group;
  count: number;
  kind?: string;
  details?: Pick<MaskData, "moment" | "scheme" | "key">;
  /** For each mask that explains some case here, the reason. */
  reasons: Map<As, string>;
  /** For each mask, how many cases it would cover that have not been explained. */
  open: Map<As, number>;
  /** Something here differs that no mask may cover. */
  isFixed: boolean;
  /** With their indexes, if only some elements of an array vary. */
  exactPaths: Set<string> | undefined;
}

export class Evidence {
  readonly spots = new Map<string, Spot>();
  /** Differences were dropped for lack of room. */
  isFull = false;
  readonly #cases = new SpillMap();

  spotAt(
    key: string,
    make: () => Pick<Spot, "route" | "path" | "pattern" | "call" | "group">,
  ): Spot | undefined {
    if (this.spots.has(key)) return this.spots.get(key);
    this.isFull ||= this.spots.size >= MAX_SPOTS;
    if (this.isFull) return undefined;
    const spot = {
      ...make(),
      count: 0,
      reasons: new Map(),
      open: new Map(),
      isFixed: false,
      exactPaths: new Set<string>(),
    };
    this.spots.set(key, spot);
    return spot;
  }

  /** A case stays open until it is once given a reason. */
  note(spot: Spot, as: As, name: string, reason: string | undefined): void {
    const key = createHash("sha256")
      .update([spot.route, spot.path, spot.pattern, as, name].join("\n"))
      .digest("base64");
    const state = this.#cases.get(key);
    if (state === "explained" || (state === "open" && reason === undefined)) return;
    this.#cases.set(key, reason === undefined ? "open" : "explained");
    if (reason === undefined || state === "open")
      spot.open.set(as, (spot.open.get(as) ?? 0) + (state ? -1 : 1));
    if (reason !== undefined && !spot.reasons.has(as)) spot.reasons.set(as, conceal(reason));
  }

  noteExactPath(spot: Spot, path: string | undefined): void {
    if (path === undefined || (spot.exactPaths?.add(path).size ?? 0) > MAX_EXACT_PATHS)
      spot.exactPaths = undefined;
  }

  hasOpen(as?: As): boolean {
    return [...this.spots.values()].some((spot) => isOpen(spot, as));
  }

  /** Some cases of a place are explained and others not, which may be chance. */
  get isContested(): boolean {
    return [...this.spots.values()].some((spot) => spot.reasons.size > 0 && isOpen(spot));
  }

  /** The masks for a place, if any. */
  masksAt(spot: Spot): MaskData[] {
    const { route, path, pattern, kind, details, reasons, exactPaths } = spot;
    const covered = parseRoute(route);
    if (!covered || this.isFull) return [];
    // "GET /orders" holds for "GET /orders?sort" too.
    const beneath = [...this.spots.values()].filter(
      (other) =>
        other.path === path &&
        (!pattern || other.pattern === pattern) &&
        (other === spot || matchesRoute(covered, other.call)),
    );
    const isSafe = (as: As): boolean =>
      !beneath.some((other) => (as === "ignored" ? other.isFixed || isOpen(other) : isOpen(other, as)));
    const as = (["ignored", "unordered", "timestamp", "id", "signature"] as const).find(
      (each) => reasons.has(each) && isSafe(each),
    );
    if (as === undefined) return [];
    const paths = as === "ignored" && exactPaths?.size ? [...exactPaths] : [path];
    return paths.map((each) => ({
      route,
      path: each,
      as,
      pattern,
      kind: as === "id" ? kind : undefined,
      ...((as === "timestamp" || as === "signature") && details),
      reason: reasons.get(as),
    }));
  }

  close(): void {
    this.#cases.close();
  }
}

export function isOpen({ open }: Spot, as?: As): boolean {
  return [...open].some(([each, cases]) => cases > 0 && (as === undefined || as === each));
}
