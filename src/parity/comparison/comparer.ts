// Compares the answers of one run of the old system with those of the new one, in their order, under the rules.

import type { Difference } from "../../core/compare/difference.js";
import { ABSENT } from "../../core/values/markers.js";
import type { Json } from "../../support/exact-json.js";
import { operationOf, type SentRequest } from "../operations/operation.js";
import type { Message } from "../recording/format.js";
import { type Applied, applyDeltas } from "../rules/deltas.js";
import { appliesTo } from "../rules/edits.js";
import { asSource } from "../rules/element-sources.js";
import { maskLine } from "../rules/mask-line.js";
import { ignoredExtras, type MaskTree, maskTreeOf } from "../rules/mask-tree.js";
import { type Location, pathText, valueAt } from "../rules/paths.js";
import { callOf, decoded, matchesRoute, routeName, templateOf } from "../rules/routes.js";
import type { Delta, Rule, Rules } from "../rules/rules.js";
import { isSafe } from "../wire.js";
import type { AnswerJson } from "./answer-json.js";
import type { ExchangeContext } from "./context.js";
import { type SecretSource, Secrets } from "./credentials/secrets.js";
import { deltasThatHappened } from "./deltas.js";
import type { AnswerDifference, Fields, LeafMismatch } from "./difference.js";
import { openDocuments } from "./documents/open.js";
import { checkMatches } from "./documents/source-masks.js";
import { withEffectLists } from "./effects.js";
import { Expectations } from "./expectation.js";
import { Carrier } from "./ids/carry.js";
import { Kinds, type Resource, resourceOf } from "./ids/kinds.js";
import { OperationKinds } from "./ids/operation-kinds.js";
import { RecordedIds } from "./ids/recorded-ids.js";
import { SentIds } from "./ids/sent-ids.js";
import {
  fixFor,
  noteInDocument,
  noteOn,
  noteOnEffect,
  noteOnLengths,
  RECORDING,
  type Terms,
} from "./notes.js";
import type { Origins } from "./origins.js";
import { ClockCheck, type ClockOptions } from "./time/clock-check.js";

const MAX_REMEMBERED_ROUTES = 1000;
const NO_SECRETS: SecretSource = { given: () => undefined, factsOf: () => undefined };

export interface Comparison {
  differences: AnswerDifference[];
  /** What could not be compared, and no rule lets go. */
  unjudged: AnswerDifference[];
  fields: Fields;
  /** The masks that covered something, and the deltas that happened. */
  used: Iterable<Rule>;
  /** The deltas that could have happened here. */
  met?: Delta[];
  /** What the deltas changed in the recorded answer, and the masks in the result. */
  ruled?: { applied: Applied[]; tree: MaskTree | undefined };
  /** The two answers with their documents opened. The locations of the differences lead into these. */
  opened?: { recorded: AnswerJson; actual: AnswerJson };
}

interface ComparerOptions extends ClockOptions {
  secrets?: SecretSource;
  terms?: Terms;
  /** Of the recording. */
  file?: string;
}

export class Comparer {
  /** May be replaced when the system has moved. */
  origins: Origins;
  readonly ids = new RecordedIds();
  readonly secrets: Secrets;
  readonly clocks: ClockCheck;
  readonly #resources = new Map<string, Resource>();
  readonly #terms: Terms;
  readonly #file: string | undefined;
  #rules!: Rules;
  #kinds!: Kinds;

  constructor(
    rules: Rules,
    origins: Origins,
    { secrets = NO_SECRETS, terms = RECORDING, file, ...clock }: ComparerOptions = {},
  ) {
    this.rules = rules;
    this.origins = origins;
    this.#terms = terms;
    this.#file = file;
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

  /** `request` is the old system's. */
  contextOf({
    request,
    response,
    line,
  }: {
    request: SentRequest;
    response?: Message;
    line?: number;
  }): ExchangeContext {
    const operation = operationOf(request);
    const call = callOf(request.method, request.url, operation);
    const masks = this.#rules.masks.filter(({ route }) => !route || matchesRoute(route, call));
    const deltas = this.#rules.deltas.filter((delta) => appliesTo(delta, call, { file: this.#file, line }));
    const template = templateOf(
      call,
      [...masks, ...deltas].flatMap(({ route }) => route ?? []),
    );
    const route = routeName(call, template);
    const { ids, secrets, origins, clocks } = this;
    const isWrite = !isSafe(request.method) && !operation?.isRead;
    const resource = operation
      ? new OperationKinds(
          operation,
          response?.body && "json" in response.body ? response.body.json : undefined,
        )
      : this.#resourceOf(route, template, isWrite);
    const carrier = new Carrier(ids, this.#kinds, resource);
    const sent = new SentIds(call, carrier);
    return { call, route, masks, deltas, ids, secrets, origins, clocks, carrier, sent, isWrite };
  }

  compare(context: ExchangeContext, old: AnswerJson, now: AnswerJson): Comparison {
    const { deltas, call } = context;
    const masks = withEffectLists(context.masks, old);
    const { recorded, actual, matches, used } = openDocuments(context, old, now);
    const { intended, applied, met } = applyDeltas(deltas, recorded, actual);
    const tree = maskTreeOf(masks, intended, applied);
    [context.recorded, context.actual] = [intended, actual];
    const expectations = new Expectations(context, ignoredExtras(masks, actual, applied));
    const inSources = checkMatches(context, matches, tree);
    const walk = expectations.check(expectations.of(intended, tree), actual, []);
    for (const mask of [...used, ...inSources.used]) walk.used.add(mask);
    const [differences, unjudged]: [AnswerDifference[], AnswerDifference[]] = [[], []];
    for (const found of [...inSources.differences, ...walk.differences])
      (found.unseen ? unjudged : differences).push(this.#worded(found, intended, context.route));
    if (differences.length > 0 || expectations.hasIgnoredSecret || applied.length > 0)
      this.secrets.takeByName(old, now);
    if (call.method === "DELETE" && Number(recorded.status) < 300) {
      const kinds = context.carrier.kindsOfSegmentAfter(call.segments.at(-2) ?? "");
      this.ids.retire(decoded(call.segments.at(-1) ?? ""), kinds);
    }
    for (const delta of applied.length > 0 ? deltasThatHappened(applied, differences, tree, this.#terms) : [])
      walk.used.add(delta);
    return {
      differences,
      unjudged,
      fields: walk.fields,
      used: walk.used as Set<Rule>,
      met,
      ruled: { applied, tree },
      opened: { recorded, actual },
    };
  }

  close(): void {
    this.ids.close();
  }

  #worded(
    { path, expected, actual, cause, lengths }: Difference<LeafMismatch>,
    recorded: Json,
    route: string,
  ): AnswerDifference {
    const location = path as Location;
    const mask = cause?.mask && maskLine({ ...cause.mask, route, path: pathText(location) });
    return {
      location,
      // What the walk expected may have matchers in it.
      expected: expected === ABSENT ? undefined : valueAt(recorded, location),
      actual: actual === ABSENT ? undefined : asSource(actual as Json),
      whole: actual === ABSENT ? undefined : (actual as Json),
      ...cause,
      note:
        (cause && noteOn(cause, this.#terms)) ??
        noteOnEffect(location, expected === ABSENT, actual === ABSENT) ??
        (lengths && noteOnLengths(lengths)) ??
        noteInDocument(location),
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
