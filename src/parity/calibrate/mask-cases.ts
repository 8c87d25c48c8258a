// What speaks for and against a mask at each place. A mask is proposed only if it explains every case that it would cover.

import { createHash } from "node:crypto";
import type { Group } from "../../core/results/replay.js";
import { conceal } from "../../output/conceal.js";
import { SpillMap } from "../../support/spill-map.js";
import { type Call, matchesRoute, parseRoute } from "../rules/routes.js";
import type { MaskData } from "../rules/schema.js";

const MAX_TARGETS = 5000;
const MAX_EXACT_PATHS = 5;

export type MaskKind = MaskData["as"];

/** One path of one route, or one pattern in the text there. */
export interface MaskTarget {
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
  reasons: Map<MaskKind, string>;
  /** For each mask, how many cases it would cover that have not been explained. */
  open: Map<MaskKind, number>;
  /** Something here differs that no mask may cover. */
  isFixed: boolean;
  /** With their indexes, if only some elements of an array vary. */
  exactPaths: Set<string> | undefined;
}

export class MaskCases {
  readonly targets = new Map<string, MaskTarget>();
  /** Differences were dropped for lack of room. */
  isFull = false;
  readonly #cases = new SpillMap();

  targetAt(
    key: string,
    make: () => Pick<MaskTarget, "route" | "path" | "pattern" | "call" | "group">,
  ): MaskTarget | undefined {
    if (this.targets.has(key)) return this.targets.get(key);
    this.isFull ||= this.targets.size >= MAX_TARGETS;
    if (this.isFull) return undefined;
    const target = {
      ...make(),
      count: 0,
      reasons: new Map(),
      open: new Map(),
      isFixed: false,
      exactPaths: new Set<string>(),
    };
    this.targets.set(key, target);
    return target;
  }

  /** A case stays open until it is once given a reason. */
  note(target: MaskTarget, as: MaskKind, name: string, reason: string | undefined): void {
    const key = createHash("sha256")
      .update([target.route, target.path, target.pattern, as, name].join("\n"))
      .digest("base64");
    const state = this.#cases.get(key);
    if (state === "explained" || (state === "open" && reason === undefined)) return;
    this.#cases.set(key, reason === undefined ? "open" : "explained");
    if (reason === undefined || state === "open")
      target.open.set(as, (target.open.get(as) ?? 0) + (state ? -1 : 1));
    if (reason !== undefined && !target.reasons.has(as)) target.reasons.set(as, conceal(reason));
  }

  noteExactPath(target: MaskTarget, path: string | undefined): void {
    if (path === undefined || (target.exactPaths?.add(path).size ?? 0) > MAX_EXACT_PATHS)
      target.exactPaths = undefined;
  }

  hasOpen(as?: MaskKind): boolean {
    return [...this.targets.values()].some((target) => isOpenCase(target, as));
  }

  /** Some cases of a place are explained and others not, which may be chance. */
  get isContested(): boolean {
    return [...this.targets.values()].some((target) => target.reasons.size > 0 && isOpenCase(target));
  }

  /** The masks for a place, if any. */
  masksAt(target: MaskTarget): MaskData[] {
    const { route, path, pattern, kind, details, reasons, exactPaths } = target;
    const covered = parseRoute(route);
    if (!covered || this.isFull) return [];
    // "GET /orders" holds for "GET /orders?sort" too.
    const beneath = [...this.targets.values()].filter(
      (other) =>
        other.path === path &&
        (!pattern || other.pattern === pattern) &&
        (other === target || matchesRoute(covered, other.call)),
    );
    const isSafe = (as: MaskKind): boolean =>
      !beneath.some((other) =>
        as === "ignored" ? other.isFixed || isOpenCase(other) : isOpenCase(other, as),
      );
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

export function isOpenCase({ open }: MaskTarget, as?: MaskKind): boolean {
  return [...open].some(([each, cases]) => cases > 0 && (as === undefined || as === each));
}
