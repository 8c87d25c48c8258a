// Asks V8, inside this process, what a function closes over and which file it stands in. Nothing here opens
// a port. Where Node has no inspector, the answers are empty.

import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { runInThisContext } from "node:vm";
import { inspector } from "../../systems/code-coverage/inspector.js";
import { isInPackage, pathOf } from "../../systems/code-coverage/paths.js";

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
}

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

/** Nothing for Node's own scripts, and for evaluated text. */
export function fileOf(script: string): string | undefined {
  return pathOf(inspector()?.scripts.get(script)?.url ?? "");
}

/** The path of a script of the user's own: not a package's, and not ours. */
export function userFileOf(script: string): string | undefined {
  const path = fileOf(script);
  const isOurs = path?.startsWith(fileURLToPath(new URL("../..", import.meta.url)));
  return path && !isInPackage(path) && !isOurs ? path : undefined;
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
      return use({ post });
    } finally {
      session.disconnect();
    }
  } catch {
    return undefined;
  }
}
