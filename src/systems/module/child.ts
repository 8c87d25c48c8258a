// The process that a module runs in. It loads the module when told to, and makes the calls that it is sent.

import { createRequire } from "node:module";
import { Socket } from "node:net";
import { types } from "node:util";
import { createJiti } from "jiti";
import { snapshot } from "../../core/values/copy.js";
import { COVERAGE_PRELOAD, COVERAGE_VARIABLE } from "../code-coverage/protocol.js";
import { readLines } from "../lines.js";
import { fromWire } from "./from-wire.js";
import { CHANNEL_FD, MODULE, type RemotePath, type Reply, type Request } from "./protocol.js";
import { TooLarge, toWire } from "./to-wire.js";

const MAX_VALUES = 2_000_000;
/** An object may hold a whole connection pool, and most are never compared. */
const MAX_SNAPSHOT_VALUES = 20_000;

// Out of the arguments, which the module may read as its own.
const [file = ""] = process.argv.splice(2);
// No cache: it would leave files behind.
const jiti = createJiti(import.meta.url, { fsCache: false, interopDefault: false, sourceMaps: true });
// Loads the compiler while this process still waits for its turn.
if (/\.[cm]?tsx?$/.test(file)) jiti.transform({ source: "", filename: "empty.ts", ts: true });

const held = new Map<number, unknown>();
let lastId = MODULE;

const exit = process.exit.bind(process);
/** As abrupt as the kill that follows, so that a restart never gives the module a chance to save. */
const end = (): never => {
  process.removeAllListeners("exit");
  return exit(1);
};
const channel = new Socket({ fd: CHANNEL_FD });
channel.on("error", end).on("close", end);
readLines(channel, (line) => answer(...(JSON.parse(line) as [number, Request])), end);

function answer(id: number, request: Request): void {
  const returned = (value: unknown): void => reply(id, "returned", value);
  const threw = (error: unknown): void => reply(id, "threw", error);
  try {
    const result = perform(request);
    // A plain result is written at once, since the next call may change it.
    if (typeof Object(result).then === "function") Promise.resolve(result).then(returned, threw);
    else returned(result);
  } catch (error) {
    threw(error);
  }
}

function perform(request: Request): unknown {
  switch (request.action) {
    case "ping":
      return undefined;
    case "load":
      if (process.env[COVERAGE_VARIABLE]) createRequire(import.meta.url)(COVERAGE_PRELOAD);
      return jiti.import(file).then((exported) => void held.set(MODULE, exported));
    case "release":
      for (const id of held.keys()) if (id !== MODULE) held.delete(id);
      return undefined;
    case "read":
      return lookUp(request).value;
    default: {
      const { owner, value } = lookUp(request);
      if (typeof value !== "function")
        throw new TypeError(`${request.path.join(".") || "The handle"} is not a function`);
      const resolve = (tag: string, path: unknown): unknown =>
        tag === "$remote" ? lookUp(path as RemotePath).value : undefined;
      const args = fromWire(request.args, { resolve, shares: true }) as unknown[];
      return request.action === "call" ? Reflect.apply(value, owner, args) : Reflect.construct(value, args);
    }
  }
}

function lookUp({ object, path }: RemotePath): { owner: unknown; value: unknown } {
  let owner: unknown;
  let value = object === MODULE ? exporterOf(path[0]) : held.get(object);
  for (const key of path) [owner, value] = [value, (value as Record<string, unknown>)[key]];
  return { owner, value };
}

/** What CommonJS exports can be reached with `default` and without, however it was loaded. */
function exporterOf(name: string | undefined): unknown {
  const exported = Object(held.get(MODULE));
  const isNamespace = types.isModuleNamespaceObject(exported) || exported.__esModule === true;
  if (!isNamespace) return name === "default" && !(name in exported) ? { default: exported } : exported;
  const commonJs = jiti.cache[jiti.resolve(file)]?.exports;
  const isCommonJs = commonJs !== undefined && commonJs === exported.default;
  return isCommonJs && (name !== "default" || commonJs.__esModule) ? commonJs : exported;
}

function reply(id: number, ending: Reply[1], value: unknown): void {
  let message: Reply;
  try {
    message = [
      id,
      ending,
      ending === "returned"
        ? toWire(value, { refer: hold, maxValues: MAX_VALUES })
        : toWire(snapshot(value), { maxValues: MAX_VALUES }),
    ];
  } catch (error) {
    message = [id, "unsendable", error instanceof TooLarge ? error.message : `could not be read (${error})`];
  }
  channel.write(`${JSON.stringify(message)}\n`);
}

function hold(value: object | symbol): unknown {
  held.set(++lastId, value);
  if (types.isPromise(value)) return { $promise: [lastId] };
  try {
    return { $handle: [lastId, toWire(snapshot(value, counter()), { maxValues: MAX_SNAPSHOT_VALUES })] };
  } catch {
    return { $handle: [lastId] };
  }
}

function counter(): () => void {
  let parts = 0;
  return () => {
    if (++parts > 2 * MAX_SNAPSHOT_VALUES) throw new TooLarge();
  };
}
