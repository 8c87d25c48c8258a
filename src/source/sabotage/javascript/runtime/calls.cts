// What rewritten JavaScript calls. With no sabotage on, it only takes notes and samples. With one on, it also sees to it
// that a function which a test calls keeps the shape of its result, however the sabotage upsets the code below it.

import type { FunctionTrait } from "../../traits.js";
import { type CallOutcome, SabotageFolder } from "./folder.cjs";
import { canMake, describe, isNothing, keepsShape, learnClassOf, make, type Realm } from "./samples.cjs";
import { classNameOf, isProxy, isReference, ownValueOf, sortOf } from "./values.cjs";
import { canChange, type ValueChange, wrong } from "./wrong.cjs";

const { createHash }: typeof import("node:crypto") = require("node:crypto");

const CHANGES: ValueChange[] = ["value", "more", "less", "order"];
const MAX_SAMPLES = { inner: 40, outer: 3_000 };
/** A loop may wait for the effect that is skipped. */
const MAX_SKIPS = 5_000;
/** In ms. A call that took less than the first, and now takes over the second, is in a loop that will not end. */
const [QUICK, ENDLESS] = [200, 2_000];
const { uptime } = process;
const NOT_IMPLEMENTED = /not.?(yet.?)?implemented|unimplemented|\btodo\b/i;

let folder: SabotageFolder;
const files = new Set<string>();
const counts = new Map<number, { open: number; inner: number; outer: number; skips: number }>();
const remade = new WeakMap<CallOutcome, unknown>();
/** Of judged calls on the stack. Those that can be suspended do not count. */
let depth = 0;
/** The call at the bottom of that stack. */
let outermost = { id: 0, start: 0, calls: 0 };
let hasSabotaged = false;
let printCount = 0;
/** The judged code may replace a built-in function that is used here. */
let isBusy = false;

class Call {
  /** These four are shared with the rewritten code. */
  skips = false;
  failed = false;
  value: unknown;
  result: unknown;

  readonly #id: number;
  readonly #traits: string;
  readonly #realm: Realm;
  /** `this`, then the arguments. */
  readonly #inputs: unknown[];
  readonly #depth = depth;
  readonly #printCount = printCount;
  readonly #count;
  readonly #open: number;
  readonly #kind: string | undefined;
  readonly #isSampled: boolean = false;
  readonly #key: string | undefined;
  #hasYielded = false;

  constructor(realm: Realm, id: number, traits: string, inputs: unknown[]) {
    this.#id = id;
    this.#traits = traits;
    this.#realm = realm;
    this.#inputs = inputs;
    let count = counts.get(id);
    if (!count) {
      count = { open: 0, inner: 0, outer: 0, skips: 0 };
      counts.set(id, count);
      folder.note(`ran ${id}`);
    }
    this.#count = count;
    this.#open = count.open;
    if (this.#has("constructor")) learnClassOf(inputs[0]);
    const place = depth === 0 ? "outer" : "inner";
    // Once in a recursion, since two wrongs can make a right.
    if (count.open === 0 && !this.#has("stub")) this.#kind = folder.active.get(id);
    if (folder.active.size === 0) {
      this.#isSampled = count[place]++ < MAX_SAMPLES[place];
      if (depth === 0 && !this.#isSampled) folder.keep({ id, isCut: true });
    }
    if (this.#isSampled || this.#kind !== undefined || (depth === 0 && folder.active.size > 0))
      this.#key = digestOf(inputs.slice(1));
    if (this.#kind === "effect" && !this.#has("constructor")) this.#skip();
    if (this.#has("async") || this.#has("generator")) return;
    if (depth === 0) outermost = { id, start: uptime(), calls: 0 };
    count.open++;
    depth++;
  }

  /** For what the function stores, or passes on. */
  passes(value: unknown): unknown {
    if (typeof value === "function" || !(this.#isSampled || this.#kind === "output")) return value;
    return guarded(value, () => this.#change(value, "output", "value"));
  }

  prints(value: unknown): unknown {
    printCount++;
    return this.passes(value);
  }

  exits(code: unknown): unknown {
    if (!code) return code;
    folder.note(`threw ${this.#id} Exit`);
    return this.passes(code);
  }

  yields(value: unknown): unknown {
    // The shape of a generator is whether it yields at all.
    if (this.#isSampled && !this.#hasYielded) guarded(undefined, () => this.#sample(false, true, false));
    this.#hasYielded = true;
    return guarded(value, () => this.#changeAll(value));
  }

  /** Whether to return `result` in the place of what the body gave or threw. */
  leave(): boolean {
    if (!this.#has("async") && !this.#has("generator")) {
      depth = this.#depth;
      this.#count.open = this.#open;
    }
    if (this.skips || (this.#key === undefined && this.#kind === undefined && this.#depth > 0)) return false;
    return guarded(false, () => {
      const { value } = this;
      if (this.failed || sortOf(value) !== "promise") {
        const end = this.#end(this.failed, value, false);
        this.result = end?.result;
        return end !== undefined;
      }
      const settle = (failed: boolean) => (given: unknown) => {
        const end = guarded(undefined, () => this.#end(failed, given, true));
        if (end || !failed || folder.active.size === 0) return end ? end.result : given;
        throw given;
      };
      const isReplaced = folder.active.size > 0;
      if (isReplaced || this.#isSampled)
        this.result = (value as Promise<unknown>).then(settle(false), settle(true));
      if (isReplaced) Object.assign(this.result as object, { ...(value as object) });
      return isReplaced;
    });
  }

  #end(failed: boolean, value: unknown, isPromised: boolean): { result: unknown } | undefined {
    if (failed && isOfTest(value)) return undefined;
    if (this.#isSampled && (failed || !this.#hasYielded)) this.#sample(failed, value, isPromised);
    if (failed) return this.#fail(value, isPromised);
    if (
      this.#has("generator") &&
      !this.#hasYielded &&
      hasSabotaged &&
      this.#depth === 0 &&
      this.#hasLostShape(null)
    )
      folder.note(`threw ${this.#id} Shape`);
    if (this.#has("generator") || this.#has("constructor")) return undefined;
    if (this.#has("exits") && !value) return undefined;
    if (this.#has("exits") && typeof value === "number") folder.note(`threw ${this.#id} Exit`);
    if (hasSabotaged && this.#depth === 0 && this.#hasLostShape(value))
      return this.#restoreShape("Shape", isPromised);
    const result = this.#has("gives") ? this.#give(value) : value;
    return Object.is(result, value) ? undefined : { result };
  }

  #hasLostShape(value: unknown): boolean {
    const now = describe(value);
    const before = this.#outcomes().flatMap(({ gave }) => gave ?? []);
    const same = before.filter((gave) => isNothing(gave) === isNothing(now));
    return !before.every(isNothing) && !same.some((gave) => keepsShape(gave, now));
  }

  #give(value: unknown): unknown {
    if (value == null)
      return this.#tryToSabotage("value", true) ? this.#realm.JSON.parse('{"sabotaged":true}') : value;
    // Another sabotage below has turned it already.
    const isTurned = ({ key, gave }: CallOutcome): boolean =>
      key === this.#key && gave?.text === String(!value);
    if (typeof value === "boolean" && folder.active.size > 1 && this.#outcomes().every(isTurned))
      return value;
    if (this.#isSampled || this.#kind === "echo") {
      const echo = this.#inputs.slice(1).find((input) => couldStandFor(value, input));
      if (this.#tryToSabotage("echo", echo !== undefined)) return echo;
    }
    return this.#changeAll(value);
  }

  #fail(error: unknown, isPromised: boolean): { result: unknown } | undefined {
    const message = isReference(error) ? ownValueOf(error, "message") : undefined;
    if (this.#tryToSabotage("error", typeof message === "string" && !isNotImplemented(error)))
      for (const key of ["message", "code"])
        if (ownValueOf(error as object, key) !== undefined)
          Reflect.set(error as object, key, wrong(ownValueOf(error as object, key), "value"));
    if (this.#has("constructor") && this.#tryToSabotage("effect", !isNotImplemented(error)))
      return { result: this.#inputs[0] };
    if (this.#depth > 0) return undefined;
    const type = (isReference(error) ? classNameOf(error) : typeof error).replace(/\s/g, "") || "Error";
    const outcomes = this.#outcomes();
    const isExpected = outcomes.length > 0 && outcomes.every(({ key, gave }) => key === this.#key && !gave);
    if (isExpected) return undefined;
    if (hasSabotaged && outcomes.every(({ gave }) => gave) && !this.#has("generator"))
      return this.#restoreShape(type, isPromised);
    folder.note(`threw ${this.#id} ${type}`);
    return undefined;
  }

  /** A wrong value in the shape that the call had without sabotage, or else a note that the test's failure shows nothing. */
  #restoreShape(type: string, isPromised: boolean): { result: unknown } | undefined {
    const isCut = folder.outcomesOf(this.#id).some((outcome) => outcome.isCut);
    const outcome =
      isCut || this.#has("constructor") || this.#inputs.some(isResponse)
        ? undefined
        : this.#likeliestOutcome();
    if (outcome) {
      const made = this.#remake(outcome);
      const result = this.#has("exits") ? made : wrong(made, "value");
      return { result: outcome.isPromised && !isPromised ? this.#realm.Promise.resolve(result) : result };
    }
    folder.note(`threw ${this.#id} ${type}`);
    return undefined;
  }

  #skip(): void {
    const outcomes = this.#outcomes();
    const outcome = this.#likeliestOutcome();
    const onlyThrew = outcomes.length > 0 && outcomes.every(({ gave }) => !gave);
    if (!(outcome || onlyThrew) || this.#count.skips++ >= MAX_SKIPS) return;
    const result = outcome && this.#remake(outcome);
    this.skips = this.#tryToSabotage("effect", true);
    this.result = (outcome ?? outcomes[0])?.isPromised ? this.#realm.Promise.resolve(result) : result;
  }

  #sample(failed: boolean, value: unknown, isPromised: boolean): void {
    const outcome: CallOutcome = { id: this.#id, key: this.#key, isPromised };
    if (printCount > this.#printCount) outcome.hasPrinted = true;
    if (!failed) outcome.gave = describe(value);
    if (!failed && isReference(value) && this.#inputs.includes(value))
      outcome.input = this.#inputs.indexOf(value);
    folder.keep(outcome);
    if (!this.#has("generator") && !this.#has("constructor") && !this.#inputs.some(isResponse))
      this.#tryToSabotage("effect", failed ? !isNotImplemented(value) : canRemake(outcome));
  }

  /** Of the calls with these arguments, or else of all. */
  #outcomes(): CallOutcome[] {
    const all = folder.outcomesOf(this.#id).filter(({ isCut }) => !isCut);
    const same = all.filter(({ key }) => key === this.#key);
    return same.length > 0 ? same : all;
  }

  /** None if the type of the result is in doubt. */
  #likeliestOutcome(): CallOutcome | undefined {
    const given = this.#outcomes().filter(({ gave }) => gave);
    const full = given.filter(({ gave }) => gave && !isNothing(gave));
    if (new Set(full.map(({ gave }) => gave?.type)).size > 1) return undefined;
    let best = full[0] ?? given[0];
    for (const other of full)
      if (best?.gave && other.gave && !keepsShape(other.gave, best.gave)) best = other;
    return best && canRemake(best) ? best : undefined;
  }

  #remake(outcome: CallOutcome): unknown {
    // Or else a check that there is any output at all would notice.
    if (outcome.hasPrinted) this.#realm.console.log(wrong("", "value"));
    if (outcome.input !== undefined) return this.#inputs[outcome.input];
    if (!remade.has(outcome)) remade.set(outcome, outcome.gave && make(outcome.gave, this.#realm));
    return remade.get(outcome);
  }

  #changeAll(value: unknown): unknown {
    return CHANGES.reduce((result, change) => this.#change(result, change, change), value);
  }

  #change(value: unknown, kind: string, change: ValueChange): unknown {
    if (this.#isSampled && !folder.hasNoted(`can ${this.#id} ${kind}`))
      this.#tryToSabotage(kind, canChange(value, change));
    if (this.#kind !== kind) return value;
    const result = wrong(value, change);
    this.#tryToSabotage(kind, !Object.is(result, value));
    return result;
  }

  /** Notes a sabotage that would change something here, and says whether it is on. */
  #tryToSabotage(kind: string, isPossible: boolean): boolean {
    if (!isPossible || this.#has("stub")) return false;
    folder.note(`can ${this.#id} ${kind}`);
    if (this.#kind !== kind) return false;
    folder.note(`did ${this.#id} ${kind}`);
    hasSabotaged = true;
    return true;
  }

  #has(trait: FunctionTrait): boolean {
    return this.#traits.includes(trait);
  }
}

function canRemake({ gave, input }: CallOutcome): boolean {
  return input !== undefined || (gave !== undefined && canMake(gave));
}

function couldStandFor(value: unknown, input: unknown): boolean {
  if (!input || input === value || (typeof value !== "string" && !isReference(value))) return false;
  const [right, echo] = [describe(value), describe(input)];
  return right.type === echo.type && keepsShape(right, echo);
}

function digestOf(args: unknown[]): string {
  return createHash("sha1")
    .update(JSON.stringify(describe(args, { left: 30 })))
    .digest("base64")
    .slice(0, 10);
}

/** A function that was given one and does nothing would only leave a client waiting. */
function isResponse(input: unknown): boolean {
  for (let each = input; isReference(each) && !isProxy(each); each = Object.getPrototypeOf(each))
    if (classNameOf(each) === "OutgoingMessage") return true;
  return false;
}

function isNotImplemented(error: unknown): boolean {
  const message = isReference(error) ? ownValueOf(error, "message") : error;
  return NOT_IMPLEMENTED.test(
    `${isReference(error) ? classNameOf(error) : ""} ${typeof message === "string" ? message : ""}`,
  );
}

/** A failed assertion in a test's callback, on its way through the judged code. */
function isOfTest(error: unknown): boolean {
  if (!isReference(error) || !(/Assert/.test(classNameOf(error)) || Object.hasOwn(error, "matcherResult")))
    return false;
  const frames = String((error as Error).stack).split("\n");
  const thrower = frames.find((line) => /^\s+at .*\//.test(line) && !/node_modules|node:/.test(line)) ?? "";
  return ![...files].some((file) => thrower.includes(`/${file}:`));
}

/** Waiting for the runner's time limit would be slow, and would show nothing. */
function endEndlessLoop(): void {
  if (depth === 0 || ++outermost.calls % 1024 !== 0) return;
  const { id, start } = outermost;
  const taken = (uptime() - start) * 1000;
  if (folder.active.size === 0 && taken > QUICK) folder.keep({ id, isCut: true });
  if (hasSabotaged && taken > ENDLESS && !folder.outcomesOf(id).some(({ isCut }) => isCut))
    throw new RangeError("The sabotage led to an endless loop");
}

/** Nothing that goes wrong here may reach the judged code. A lost note can only cost a proof. */
function guarded<Result>(otherwise: Result, work: () => Result): Result {
  if (isBusy) return otherwise;
  isBusy = true;
  try {
    return work();
  } catch {
    return otherwise;
  } finally {
    isBusy = false;
  }
}

/** `file` is a path from the top of the copy. */
module.exports = (path: string, file: string, realm: Realm) => {
  if (!folder) {
    folder = new SabotageFolder(path);
    // The top level of a script may stumble over a wrong value, and even a check of its exit code would notice.
    process.on("uncaughtExceptionMonitor", (error) => isOfTest(error) || folder.note("threw 0 Uncaught"));
  }
  files.add(file);
  return (id: number, traits: string, inputs: unknown[]): Call | undefined => {
    endEndlessLoop();
    return guarded(undefined, () => new Call(realm, id, traits, inputs));
  };
};
