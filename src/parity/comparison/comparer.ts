// Compares the answers of one run of the old system with those of the new one, in their order, under the rules.

import type { Difference as Found } from "../../core/compare/difference.js";
import { ABSENT } from "../../core/values/markers.js";
import { type Json, typeOf } from "../../support/exact-json.js";
import { type Applied, applyDeltas } from "../rules/deltas.js";
import { maskLine } from "../rules/mask-line.js";
import { isIgnoredAt, type MaskTree, maskTreeOf } from "../rules/mask-tree.js";
import { type Key, type Location, pathText, valueAt } from "../rules/paths.js";
import { callOf, decoded, matchesRoute, routeName, templateOf } from "../rules/routes.js";
import type { Delta, Mask, Rule, Rules } from "../rules/rules.js";
import { isSafe } from "../wire.js";
import type { AnswerJson } from "./answer-json.js";
import type { ExchangeContext } from "./context.js";
import { type SecretSource, Secrets } from "./credentials/secrets.js";
import type { Difference, Fields, Mismatch } from "./difference.js";
import { Expectations, type IgnoredExtra } from "./expectation.js";
import { Carrier } from "./ids/carry.js";
import { Kinds, type Resource, resourceOf } from "./ids/kinds.js";
import { RecordedIds } from "./ids/recorded-ids.js";
import { SentIds } from "./ids/sent-ids.js";
import { fixFor, noteOn, noteOnLengths, RECORDING, type Terms } from "./notes.js";
import type { Origins } from "./origins.js";
import { ClockCheck, type ClockOptions } from "./time/clock-check.js";

const MAX_REMEMBERED_ROUTES = 1000;
const NO_SECRETS: SecretSource = { given: () => undefined, factsOf: () => undefined };

export interface Comparison {
  differences: Difference[];
  /** What could not be compared, and no rule lets go. */
  unjudged: Difference[];
  fields: Fields;
  /** The masks that covered something, and the deltas that happened. */
  used: Iterable<Rule>;
}

interface ComparerOptions extends ClockOptions {
  secrets?: SecretSource;
  terms?: Terms;
}

export class Comparer {
  /** May be replaced when the system has moved. */
  origins: Origins;
  readonly ids = new RecordedIds();
  readonly secrets: Secrets;
  readonly clocks: ClockCheck;
  readonly #resources = new Map<string, Resource>();
  readonly #terms: Terms;
  #rules!: Rules;
  #kinds!: Kinds;

  constructor(
    rules: Rules,
    origins: Origins,
    { secrets = NO_SECRETS, terms = RECORDING, ...clock }: ComparerOptions = {},
  ) {
    this.rules = rules;
    this.origins = origins;
    this.#terms = terms;
    this.secrets = new Secrets(this.ids.table, secrets);
    this.clocks = new ClockCheck(this.ids.table, clock);
  }

  get rules(): Rules {
    return this.#rules;
  }

  set rules(rules: Rules) {
    this.#rules = rules;
    this.#kinds = new Kinds(rules.masks);
  }

  /** `url` is the old system's. */
  contextOf(method: string, url: string): ExchangeContext {
    const call = callOf(method, url);
    const applies = ({ route }: Rule): boolean => !route || matchesRoute(route, call);
    const [masks, deltas] = [this.#rules.masks.filter(applies), this.#rules.deltas.filter(applies)];
    const template = templateOf(
      call,
      [...masks, ...deltas].flatMap(({ route }) => route ?? []),
    );
    const route = routeName(call, template);
    const { ids, secrets, origins, clocks } = this;
    const isWrite = !isSafe(method);
    const carrier = new Carrier(ids, this.#kinds, this.#resourceOf(route, template, isWrite));
    const sent = new SentIds(call, carrier);
    return { call, route, masks, deltas, ids, secrets, origins, clocks, carrier, sent, isWrite };
  }

  compare(context: ExchangeContext, recorded: AnswerJson, actual: AnswerJson): Comparison {
    const { masks, deltas, call } = context;
    const { intended, applied } =
      deltas.length > 0 ? applyDeltas(deltas, recorded, actual) : { intended: recorded, applied: [] };
    const tree = maskTreeOf(masks, intended, applied);
    [context.recorded, context.actual] = [intended, actual];
    const expectations = new Expectations(context, ignoredExtras(masks, actual, applied));
    const walk = expectations.check(expectations.of(intended, tree), actual, []);
    const [differences, unjudged]: [Difference[], Difference[]] = [[], []];
    for (const found of walk.differences)
      (found.unseen ? unjudged : differences).push(this.#worded(found, intended, context.route));
    if (differences.length > 0 || expectations.hasIgnoredSecret || applied.length > 0)
      this.secrets.salvage(recorded, actual);
    if (call.method === "DELETE" && Number(recorded.status) < 300) {
      const kinds = context.carrier.kindsOfSegmentAfter(call.segments.at(-2) ?? "");
      this.ids.retire(decoded(call.segments.at(-1) ?? ""), kinds);
    }
    for (const delta of applied.length > 0 ? happened(applied, differences, tree, this.#terms) : [])
      walk.used.add(delta);
    return { differences, unjudged, fields: walk.fields, used: walk.used as Set<Rule> };
  }

  close(): void {
    this.ids.close();
  }

  #worded(
    { path, expected, actual, cause, lengths }: Found<Mismatch>,
    recorded: Json,
    route: string,
  ): Difference {
    const location = path as Location;
    const mask = cause?.mask && maskLine({ ...cause.mask, route, path: pathText(location) });
    return {
      location,
      // What the walk expected may have matchers in it.
      expected: expected === ABSENT ? undefined : valueAt(recorded, location),
      actual: actual === ABSENT ? undefined : (actual as Json),
      ...cause,
      note: (cause && noteOn(cause, this.#terms)) ?? (lengths && noteOnLengths(lengths)),
      fix: cause && mask && fixFor(cause, mask),
    };
  }

  #resourceOf(route: string, template: string[], isWrite: boolean): Resource {
    if (this.#resources.size >= MAX_REMEMBERED_ROUTES) this.#resources.clear();
    const resource = this.#resources.get(route) ?? resourceOf(template, isWrite);
    this.#resources.set(route, resource);
    return resource;
  }
}

type MasksByPlace = Map<Json | undefined, Map<Key | undefined, Mask>>;

/** The paths run over the new answer only if it has an extra field. One that a delta says is gone stays a difference. */
function ignoredExtras(masks: Mask[], actual: AnswerJson, applied: Applied[]): IgnoredExtra {
  let ignored: MasksByPlace | undefined;
  return (parent, key) => {
    if (!ignored) {
      const found: MasksByPlace = new Map();
      const pinned = new Set(applied.map(({ location }) => JSON.stringify(location)));
      for (const mask of masks.filter(({ data, pattern }) => data.as === "ignored" && !pattern)) {
        mask.path.select(actual, (location) => {
          if (pinned.size > 0 && pinned.has(JSON.stringify(location))) return;
          const owner = valueAt(actual, location.slice(0, -1));
          found.set(owner, (found.get(owner) ?? new Map()).set(location.at(-1), mask));
        });
      }
      ignored = found;
    }
    return ignored.get(parent)?.get(key);
  };
}

/** Also tells each difference that lies where a delta applies. */
function happened(
  applied: Applied[],
  differences: Difference[],
  tree: MaskTree | undefined,
  { old }: Terms,
): Delta[] {
  const keyOf = (location: Location): string => JSON.stringify(location);
  const byPlace = new Map(applied.map((each) => [keyOf(each.location), each]));
  const [failed, differing] = [
    new Set<Applied>(),
    new Set(differences.map(({ location }) => keyOf(location))),
  ];
  const keysAbove = (location: Location): string[] =>
    [0, ...location].map((_, length) => keyOf(location.slice(0, length)));
  for (const difference of differences) {
    for (const each of keysAbove(difference.location).flatMap((key) => byPlace.get(key) ?? [])) {
      failed.add(each);
      // A value that has the new type, and is wrong, is no matter of the delta.
      if ("type" in each.delta.now && typeOf(difference.actual ?? null) === each.delta.now.type) continue;
      difference.note = `A delta expects this in place of the ${old} value. ${difference.note ?? ""}`.trim();
    }
  }
  const wasSeen = ({ location }: Applied): boolean =>
    !isIgnoredAt(tree, location) && !keysAbove(location).some((key) => differing.has(key));
  return applied.filter((each) => !failed.has(each) && wasSeen(each)).map(({ delta }) => delta);
}
