// One session with the inspector of this thread, for the life of the process. It opens no port.
//
// V8 throws away every coverage counter, a user's too, when the last debugger is switched off or when anybody stops
// counting. So what this session has switched on stays on.

import type { Debugger, Session } from "node:inspector";
import { createRequire } from "node:module";
import { runInThisContext } from "node:vm";

const SHARED = Symbol.for("lackmus.inspector");

export type LoadedScript = Pick<Debugger.ScriptParsedEventDataType, "scriptId" | "url" | "hash">;

export class Inspector {
  /** Lackmus has started V8's coverage. */
  isCounting = false;
  /** The runs in this process that take the counts. */
  readonly readers = new Set<{ isDisturbed: boolean }>();
  /** Those that have a URL, oldest first, by id. */
  readonly scripts = new Map<string, LoadedScript>();
  readonly #session: Session;

  constructor() {
    const { Session }: typeof import("node:inspector") = createRequire(import.meta.url)("node:inspector");
    this.#session = new Session();
    this.#session.connect();
    this.#session.on("Debugger.scriptParsed", ({ params: { scriptId, url, hash } }) => {
      if (url !== "") this.scripts.set(scriptId, { scriptId, url, hash });
    });
    this.enableDebugger();
  }

  /** A session with the own thread answers at once. Nothing if V8 refuses. */
  post<Result>(method: string, parameters: object = {}): Result | undefined {
    let reply: unknown;
    this.#session.post(method, parameters, (_error, result) => {
      reply = result;
    });
    return (reply ?? undefined) as Result | undefined;
  }

  /** Only the debugger knows the scripts and their text. A `debugger` statement still does nothing. */
  enableDebugger(): void {
    this.post("Debugger.enable", { maxScriptsCacheSize: 0 });
    this.post("Debugger.setSkipAllPauses", { skip: true });
  }
}

/** The first call takes tens of milliseconds. Nothing where Node has no inspector, or forbids it. */
export function inspector(): Inspector | undefined {
  // Jest loads this module anew for each test file, with a `globalThis` of that file's own.
  const main: Record<symbol, Inspector | undefined> = runInThisContext("globalThis");
  try {
    if (!main[SHARED]) Object.defineProperty(main, SHARED, { value: new Inspector() });
  } catch {
    return undefined;
  }
  return main[SHARED];
}
