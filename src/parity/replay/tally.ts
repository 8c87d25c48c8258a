// Adds up the played turns in bounded memory.

import { faultsOfReplay } from "../../core/policy/replay.js";
import { verdictOfFaults } from "../../core/results/faults.js";
import type { Example, Group, RecordedAt, ReplayResult, RouteCount } from "../../core/results/replay.js";
import { conceal } from "../../output/conceal.js";
import type { Problem } from "../../support/errors.js";
import { type Json, stringifyExact } from "../../support/exact-json.js";
import { count, shorten } from "../../support/text.js";
import type { AnswerDifference, Fields } from "../comparison/difference.js";
import { noteWithFix } from "../comparison/notes.js";
import { operationOf } from "../operations/operation.js";
import { pathText } from "../rules/paths.js";
import type { Delta, Rule, Rules } from "../rules/rules.js";
import { Changes, groupKeyOf, isSurplus } from "./groups.js";
import type { Played } from "./played.js";

const MAX_GROUPS = 1000;
const MAX_ROUTES = 1000;
const MAX_UNJUDGED = 100;
const OTHER_ROUTES = "(other routes)";
const MAX_VALUE_LENGTH = 300;
/** Of two long texts, so much is shown before the place where they part. */
const LEAD_LENGTH = 60;

export function recordedAt(file: string, { line, request }: Played["turn"]): RecordedAt {
  const address = shorten(`${request.method} ${request.url}`, MAX_VALUE_LENGTH);
  return { file, line, request: [address, operationOf(request)?.name].filter(Boolean).join(" ") };
}

export class Tally {
  readonly problems: Problem[] = [];
  readonly notes: string[] = [];
  readonly groups = new Map<string, Group>();
  readonly #routes = new Map<string, RouteCount>();
  readonly #fields: Fields = { compared: 0, masked: 0, ignored: 0 };
  readonly #used = new Set<Rule>();
  readonly #met = new Set<Rule>();
  /** What was not judged, by route and path. */
  readonly #unjudged = new Map<string, { problem: Problem; count: number }>();
  readonly #changes = new Changes();
  readonly #gaps: Problem[] = [];
  #exchanges = 0;
  #differing = 0;
  #lastDiffered = false;
  #unlisted = 0;

  add(file: string, played: Played): void {
    const { differences, unjudged, fields, used } = played.comparison;
    const route = this.#routeOf(played.context.route);
    const differs = differences.length > 0 && !(played.isLate && this.#lastDiffered);
    this.#lastDiffered = differs;
    for (const rule of used) this.#used.add(rule);
    for (const delta of played.comparison.met ?? []) this.#met.add(delta);
    this.#fields.compared += fields.compared;
    this.#fields.masked += fields.masked;
    this.#fields.ignored += fields.ignored;
    route.compared += fields.compared;
    if (!played.isLate) [this.#exchanges, route.exchanges] = [this.#exchanges + 1, route.exchanges + 1];
    if (differs) [this.#differing, route.differing] = [this.#differing + 1, route.differing + 1];
    if (differences.length > 0) this.#group(file, played);
    for (const difference of unjudged) this.#addUnjudged(file, played, difference);
  }

  /** `unplayed` counts the lines that could not be played. */
  addGaps(problems: Problem[], unplayed: number): void {
    this.#gaps.push(...problems);
    this.#fields.ignored += unplayed;
  }

  /** What the recording lacks, and what it does not let be judged. */
  unjudged(): Problem[] {
    const fields = [...this.#unjudged.values()].map(({ problem, count: times }) =>
      times === 1
        ? problem
        : { ...problem, message: `${problem.message} It is so in ${count(times, "place")}.` },
    );
    return [...this.#gaps, ...fields];
  }

  /** Those whose old value no exchange has. That depends on the recording alone, whatever the new system does. */
  unmet(deltas: Delta[]): Delta[] {
    return deltas.filter((delta) => this.problems.length === 0 && !this.#met.has(delta));
  }

  /** Rules are held to account only if every exchange was played. */
  result(rules: Rules, unjudged = this.unjudged()): ReplayResult {
    const isComplete = this.problems.length === 0;
    const unused = <Each extends Rule>(list: Each[]): Each[] =>
      list.filter((rule) => isComplete && !this.#used.has(rule));
    const unusedMasks = unused(rules.masks).map(({ data: { route, path, as }, place }) => ({
      route,
      path,
      as,
      ...place(),
    }));
    const staleDeltas = unused(rules.deltas).map(
      ({ data: { routes, route = routes?.join(", "), path, reason }, place }) => ({
        route,
        path,
        reason,
        ...place(),
      }),
    );
    const { compared, masked, ignored } = this.#fields;
    const blind = isComplete && compared === 0 ? [nothingCompared(rules)] : [];
    const problems = [...this.problems, ...unjudged, ...blind];
    const share = compared / Math.max(1, compared + masked + ignored);
    const fields = { ...this.#fields, share };
    const summary = [
      `${this.#differing} of ${count(this.#exchanges, "exchange")} ${this.#differing === 1 ? "differs" : "differ"}`,
      staleDeltas.length > 0 ? `${count(staleDeltas.length, "delta")} did not happen` : undefined,
      unjudged.length > 0 ? "not all could be judged" : undefined,
      isComplete ? `${Math.floor(share * 1000) / 10}% of fields compared` : "the replay did not finish",
    ];
    return {
      verdict: verdictOfFaults(faultsOfReplay({ differing: this.#differing, fields, staleDeltas, problems })),
      summary: summary.filter(Boolean).join("; "),
      finished: isComplete,
      exchanges: this.#exchanges,
      differing: this.#differing,
      fields,
      differences: [...this.groups.values()],
      routes: [...this.#routes.values()],
      ...rulesInForce(rules, this.#used),
      unusedMasks,
      staleDeltas,
      problems,
      notes: [...this.notes, ...this.#remarks(compared > 0)],
    };
  }

  #remarks(comparedAny: boolean): string[] {
    const blind = [...this.#routes.values()].filter(({ compared }) => comparedAny && compared === 0);
    return [
      ...blind.map(({ route }) => `The rules leave nothing compared on ${route}.`),
      ...(this.#unlisted > 0
        ? [`${count(this.#unlisted, "difference")} past the first ${MAX_GROUPS} groups are not listed.`]
        : []),
    ];
  }

  #addUnjudged(file: string, played: Played, difference: AnswerDifference): void {
    const key = `${played.context.route}\n${pathText(difference.location)}`;
    const known = this.#unjudged.get(key);
    if (known) known.count++;
    else if (this.#unjudged.size < MAX_UNJUDGED) {
      const { line, at, note = "" } = exampleOf(file, played, { ...difference, fix: undefined });
      const message = `${played.context.route} ${at} was not judged. ${note}`;
      this.#unjudged.set(key, {
        problem: { file, line, message, fix: conceal(difference.fix ?? "") },
        count: 1,
      });
    }
  }

  #routeOf(name: string): RouteCount {
    const route = this.#routes.has(name) || this.#routes.size < MAX_ROUTES ? name : OTHER_ROUTES;
    const counted = this.#routes.get(route) ?? { route, exchanges: 0, differing: 0, compared: 0 };
    if (counted.exchanges === 0) this.#routes.set(route, counted);
    return counted;
  }

  #group(file: string, played: Played): void {
    const seen = new Set<string>();
    for (const difference of played.comparison.differences) {
      this.#changes.admit(difference);
      const key = groupKeyOf(played, difference);
      if (seen.has(key)) continue;
      seen.add(key);
      const group = this.groups.get(key);
      if (group) addExchange(group, played.context.route);
      else if (this.groups.size >= MAX_GROUPS) this.#unlisted++;
      else {
        const example = exampleOf(file, played, difference);
        if (isSurplus(difference))
          example.note = `This is one of many further changes here. ${example.note ?? ""}`.trim();
        this.groups.set(key, {
          route: played.context.route,
          path: conceal(pathText(difference.location)),
          count: 1,
          example,
        });
      }
    }
  }
}

function addExchange(group: Group, route: string): void {
  group.count++;
  const routes = group.routes ?? [group.route];
  if (!routes.includes(route) && routes.length < MAX_ROUTES) group.routes = [...routes, route];
}

function rulesInForce({ masks, deltas }: Rules, used: Set<Rule>): Pick<ReplayResult, "masks" | "deltas"> {
  const shown = (value: unknown): string => shorten(written(value as Json), MAX_VALUE_LENGTH);
  return {
    masks: masks.map((mask) => {
      const { route, path, as, pattern, reason } = mask.data;
      return { route, path, as, pattern, reason, used: used.has(mask) };
    }),
    deltas: deltas.map((delta) => {
      const { routes, route = routes?.join(", "), path, pattern, was, now, sometimes, reason } = delta.data;
      return {
        route,
        path,
        pattern,
        was: shown(was),
        now: shown(now),
        sometimes,
        reason,
        used: used.has(delta),
      };
    }),
  };
}

function exampleOf(file: string, { turn }: Played, difference: AnswerDifference): Example {
  const { location, expected, actual } = difference;
  const note = noteWithFix(difference);
  const [old, now] = [expected, actual].map((value) => conceal(written(value))) as [string, string];
  let shared = 0;
  while (shared < old.length && old[shared] === now[shared]) shared++;
  const start = shared > MAX_VALUE_LENGTH - LEAD_LENGTH ? shared - LEAD_LENGTH : 0;
  const shown = (text: string): string =>
    shorten(start > 0 ? `…${text.slice(start)}` : text, MAX_VALUE_LENGTH);
  return {
    ...recordedAt(file, turn),
    at: conceal(pathText(location, true)),
    expected: shown(old),
    actual: shown(now),
    note: note && shorten(conceal(note), 2 * MAX_VALUE_LENGTH),
  };
}

function written(value: Json | undefined): string {
  return value === undefined ? "(absent)" : stringifyExact(value);
}

function nothingCompared({ masks }: Rules): Problem {
  return {
    ...masks[0]?.place(),
    message: "The rules leave nothing compared, so any system would pass.",
    fix: "Mask only the fields that vary. `lackmus calibrate` finds them.",
  };
}
