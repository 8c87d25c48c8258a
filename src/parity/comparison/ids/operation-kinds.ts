// What an id in a GraphQL or JSON-RPC call is of. No path says so there: the field or the method does, as in
// `postById(id: $x)` or `orders.get`. Like those in kinds.ts, these names only propose a kind.

import { type Json, sameJson } from "../../../support/exact-json.js";
import type { Invocation, Operation } from "../../operations/operation.js";
import { childOf, type Location, leavesUnder } from "../../rules/paths.js";
import { ANY_KIND, isBareId, isPlural, type Kinds, kindNamed, type Resource, wordsOf } from "./kinds.js";

const words = (list: string): Set<string> => new Set(list.split(" "));
const MAKING = words("create add insert new make place submit upsert");
const LISTING = words("all list search");
const USING = words("get find fetch read show view load update edit set patch delete remove destroy cancel");
/** They wrap a thing or a list of things, and name none. */
const FILLERS = words(
  "input inputs payload data result results record records object objects returning node nodes edge edges connection " +
    "collection one many where condition filter pk columns connect query mutation details info current",
);
/** The parts of one thing, or the wrapper of a list of many. */
const PARTS = words("items rows entries");
const OPERATOR = /^_?(eq|neq|ne|in|nin|not|equals|equalTo|notEqualTo|notIn|and|or|AND|OR)$/;
const OWN_ID = /^(row|database|node)_?id$/i;
/** The client numbers its calls, and the answer has to repeat that. */
const CALL_ID = ["call number"];

/** "postsByAuthorId", "insert_posts_one" and "posts.create" are all about posts. */
export function nounOf(name: string): string | undefined {
  if (/^(register|sign_?up)$/i.test(name)) return "user";
  const parts = name.split(/[./:]/).map(wordsOf);
  // After a namespace, the first word is a verb.
  if (parts.length > 1) parts.at(-1)?.shift();
  const all = parts.flat();
  const end = all.findIndex((word, at) => at > 0 && /^(by|for|with|to|from|of|into)$/.test(word));
  return all
    .slice(0, end < 0 ? undefined : end)
    .findLast((word) => ![MAKING, LISTING, USING, FILLERS].some((set) => set.has(word)));
}

export function isOwnId(field: string): boolean {
  return isBareId(field) || OWN_ID.test(field);
}

function hasWord(name: string, set: Set<string>): boolean {
  return wordsOf(name).some((word) => set.has(word));
}

/** A place in a request or an answer, from its root field or method on. */
interface Place {
  names: Location;
  isSent: boolean;
}

export class OperationKinds implements Resource {
  readonly kind: string;
  readonly isList = false;
  readonly isCollection = true;
  readonly #operation: Operation;
  readonly #answer: Json | undefined;

  /** `answer` is the body of the recorded one, if that is known. */
  constructor(operation: Operation, answer?: Json) {
    [this.#operation, this.#answer] = [operation, answer];
    this.kind = kindNamed(nounOf(operation.invocations[0]?.subject ?? "") ?? "");
  }

  kindsAt(location: Location, kinds: Kinds): string[] | undefined {
    if (location[0] === "body" && location[this.#operation.isBatch ? 2 : 1] === "id") return CALL_ID;
    const place = this.#placeOf(location);
    if (!place) return undefined;
    const names = place.names.filter((key): key is string => typeof key === "string" && !OPERATOR.test(key));
    const [subject = "", field = subject] = [names[0], names.slice(1).at(-1)];
    const isInList = typeof place.names.at(-1) === "number";
    if (names.length > 1 && !isOwnId(field)) return kinds.named(field, this.kind, isInList);
    // A bare number is the id that `orders.create` gives, but not what `orders.count` does.
    if (names.length === 1 && !isInList && !hasWord(subject, MAKING)) return [];
    const noun = ownerAmong(names.length > 1 ? names.slice(0, -1) : names);
    return noun === undefined ? [ANY_KIND] : kinds.named(`${noun} id`, this.kind, false);
  }

  /** Whether an id here in the answer would be that of a thing which the call makes. */
  mayMake(location: Location, kinds: string[]): boolean {
    const { names = [], isSent } = this.#placeOf(location) ?? {};
    const [subject, field] = [String(names[0]), String(names.at(-1))];
    if (isSent !== false || hasWord(subject, USING) || hasWord(subject, LISTING)) return false;
    const isMaking = hasWord(subject, MAKING);
    if (names.length === 1) return isMaking;
    const noun = nounOf(subject);
    const isId = isOwnId(field) || wordsOf(field).join() === `${noun},id`;
    const isInList = names.some((key) => typeof key === "number");
    return isId && (isMaking || !isInList) && (noun === undefined || kinds.includes(kindNamed(noun)));
  }

  #placeOf([body, ...keys]: Location): Place | undefined {
    const at = this.#operation.isBatch ? Number(keys.shift()) : 0;
    const [part, ...rest] = keys;
    const invocation = part === "result" ? this.#answeredAt(at) : this.#operation.invocations[at];
    if (body !== "body" || !invocation) return undefined;
    const { subject, document } = invocation;
    switch (part) {
      case "data":
        return { names: rest.map((key) => document?.aliases.get(String(key)) ?? key), isSent: false };
      case "result":
        return { names: [subject, ...rest], isSent: false };
      case "query":
        return { names: rest, isSent: true };
      case "variables": {
        const use = document?.variables.get(String(rest[0]));
        return { names: use ? [...use, ...rest.slice(1)] : [subject, ...rest], isSent: true };
      }
      case "params":
        return { names: [subject, ...this.#namesOfParameter(invocation, rest)], isSent: true };
      default:
        return undefined;
    }
  }

  #answeredAt(at: number): Invocation | undefined {
    const { invocations } = this.#operation;
    const id = childOf(childOf(this.#answer, at), "id");
    return invocations.find(({ message }) => sameJson(message.id, id)) ?? invocations[at];
  }

  /** One without a name goes by the field in which the old answer repeats it. Else the first is the thing's id. */
  #namesOfParameter({ subject, message }: Invocation, keys: Location): Location {
    const [position, ...rest] = keys;
    if (typeof position !== "number" || !Array.isArray(message.params)) return keys;
    if (rest.length > 0) return rest;
    const value = message.params[position];
    const answers = Array.isArray(this.#answer) ? this.#answer : [this.#answer];
    const result = childOf(
      answers.find((answer) => sameJson(childOf(answer, "id"), message.id)),
      "result",
    );
    const isMaking = hasWord(subject, MAKING);
    // The id of what the call makes may equal a parameter only by chance.
    const echoes = leavesUnder(result).filter(
      ([at, other]) => at.length === 1 && sameJson(value, other) && !(isMaking && isOwnId(String(at[0]))),
    );
    const turn = message.params.slice(0, position).filter((other) => sameJson(value, other)).length;
    const [name] = echoes[turn]?.[0] ?? [];
    if (position === 0 && !isMaking && !hasWord(subject, LISTING) && !/id$/i.test(String(name)))
      return ["id"];
    if (typeof name === "string") return [name];
    // As in `orders.addItem`, which names the order first.
    const [namespace, method] = subject.split(/[./:](?=[^./:]*$)/);
    const isOfParent = position === 0 && isMaking && method !== undefined && nounOf(method) !== undefined;
    return [isOfParent ? `${namespace} id` : `parameter ${position}`];
  }
}

function ownerAmong(names: string[]): string | undefined {
  const nouns = names.flatMap((name) => nounOf(name) ?? []);
  const [outer = "", inner = ""] = [nouns.at(-2), nouns.at(-1)];
  // The items of `listOrders` are orders, and those of `orders.get` are not.
  const isWrapper =
    PARTS.has(inner) && nouns.length === 2 && isPlural(outer) && !hasWord(String(names[0]), USING);
  return isWrapper ? outer : nouns.at(-1);
}
