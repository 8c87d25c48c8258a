// Asks V8, inside this process, what a function closes over and which file it stands in. Nothing here opens
// a port. Where Node has no inspector, the answers are empty.

import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { runInThisContext } from "node:vm";

const HANDOVER = "lackmus.inspected";
const SLOT = `globalThis[Symbol.for("${HANDOVER}")]`;

export interface Closure {
  /** Equal for the functions of one file. Absent for native and bound functions. */
  script?: string;
  /** Innermost first, each with the present values of its variables. */
  scopes: Record<string, unknown>[];
}

interface RemoteObject {
  objectId?: string;
  value?: { scriptId?: string };
}

interface InspectorSession {
  post<Result>(method: string, parameters?: object): Result;
  on(event: string, listener: (message: { params: { scriptId: string; url: string } }) => void): void;
}

const files = new Map<string, string>();

export function closureOf(code: unknown): Closure {
  // Under Jest, `globalThis` is a sandbox's, and the inspector evaluates in the main one.
  const main: Record<symbol, unknown> = runInThisContext("globalThis");
  const slot = Symbol.for(HANDOVER);
  main[slot] = code;
  const closure = connected(({ post }) => {
    const { objectId } = post<{ result: RemoteObject }>("Runtime.evaluate", { expression: SLOT }).result;
    const { internalProperties = [] } = post<{
      internalProperties?: { name: string; value: RemoteObject }[];
    }>("Runtime.getProperties", { objectId, ownProperties: true });
    const internal = (name: string): RemoteObject | undefined =>
      internalProperties.find((property) => property.name === name)?.value;
    const list = internal("[[Scopes]]");
    if (!list) return undefined;
    post("Runtime.callFunctionOn", {
      objectId: list.objectId,
      functionDeclaration: `function () { ${SLOT} = this; }`,
    });
    const scopes = Array.from(main[slot] as { description: string; object: Record<string, unknown> }[]);
    return {
      script: internal("[[FunctionLocation]]")?.value?.scriptId,
      scopes: scopes.filter(({ description }) => description !== "Global").map(({ object }) => object),
    };
  });
  delete main[slot];
  return closure ?? { scopes: [] };
}

/** The path of a script of the user's own: not Node's, not a package's, and not evaluated text. */
export function userFileOf(script: string): string | undefined {
  if (!files.has(script)) {
    files.set(script, "");
    // Switching the debugger on makes V8 list every script, which takes tens of milliseconds.
    connected(({ post, on }) => {
      on("Debugger.scriptParsed", ({ params }) => files.set(params.scriptId, params.url));
      post("Debugger.enable");
      post("Debugger.disable");
    });
  }
  const url = files.get(script) ?? "";
  const path = url.startsWith("file:") ? fileURLToPath(url) : url;
  const isOurs = path.startsWith(fileURLToPath(new URL("../..", import.meta.url)));
  return path.startsWith("/") && !path.includes("/node_modules/") && !isOurs ? path : undefined;
}

function connected<T>(use: (connection: InspectorSession) => T): T | undefined {
  try {
    const { Session }: typeof import("node:inspector") = createRequire(import.meta.url)("node:inspector");
    const session = new Session();
    session.connect();
    // A session with the own thread answers before `post` returns.
    const post = <Result>(method: string, parameters: object = {}): Result => {
      let reply: unknown;
      session.post(method, parameters, (_error, result) => {
        reply = result;
      });
      return reply as Result;
    };
    try {
      return use({ post, on: (event, listener) => session.on(event, listener) });
    } finally {
      session.disconnect();
    }
  } catch {
    return undefined;
  }
}
