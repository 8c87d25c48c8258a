// Loaded into a service or a module's process before its code. It has V8 count blocks, and sends the counts when the
// twin's process asks. It listens on nothing, keeps nothing alive, and stays silent where it cannot work.

import type { Debugger, Profiler } from "node:inspector";
import type { Socket } from "node:net";
import type { CountsReply, CountsRequest, Setup } from "./protocol.js" with { "resolution-mode": "import" };

const {
  subscribe,
  unsubscribe,
}: typeof import("node:diagnostics_channel") = require("node:diagnostics_channel");
const { realpathSync }: typeof import("node:fs") = require("node:fs");
const { fileURLToPath }: typeof import("node:url") = require("node:url");
const { isMainThread }: typeof import("node:worker_threads") = require("node:worker_threads");

/** The kill comes within milliseconds. */
const FREEZE_MS = 10_000;
const ACCEPTED = "net.server.socket";
const PACKAGE_FOLDER = /^.*\/node_modules\/(@[^/]+\/)?[^/]+\//;

type Post = <Result>(method: string, parameters?: object) => Result;

/** Of each script that V8 has listed; null if it is not the system's. */
const scripts = new Map<string, { key: string; path: string } | null>();
let hasOwnCode = false;

try {
  if (isMainThread) start(JSON.parse(process.env.LACKMUS_COVERAGE as string));
} catch {
  // A Node without an inspector, or one that forbids it.
}

function start(setup: Setup): void {
  // Taking the counts would reset those of c8 and its like.
  const post = process.env.NODE_V8_COVERAGE ? undefined : startCounting();
  const serve = (): void => answerRequests(setup, (request) => (post ? take(post, setup, request) : null));
  // Of the processes behind a command, only those that take calls report, and not npm or another launcher.
  const onAccepted = (message: unknown): void => {
    if ((message as { socket: Socket }).socket.localPort === undefined) return;
    unsubscribe(ACCEPTED, onAccepted);
    serve();
  };
  if (setup.kind === "module") serve();
  else subscribe(ACCEPTED, onAccepted);
}

function startCounting(): Post {
  const { Session }: typeof import("node:inspector") = require("node:inspector");
  const session = new Session();
  session.connect();
  const post: Post = <Result,>(method: string, parameters = {}): Result => {
    let reply: unknown;
    session.post(method, parameters, (_error, result) => {
      reply = result;
    });
    return reply as Result;
  };
  post("Profiler.enable");
  post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  return post;
}

function answerRequests({ port }: Setup, answer: (request: CountsRequest) => CountsReply): void {
  const { Socket }: typeof import("node:net") = require("node:net");
  const socket = new Socket().on("error", () => {}).setEncoding("utf8");
  let text = "";
  // The next request comes only after the answer.
  socket.on("data", (chunk) => {
    text += chunk;
    if (!text.endsWith("\n")) return;
    try {
      const request: CountsRequest = JSON.parse(text);
      text = "";
      socket.write(`${JSON.stringify(answer(request))}\n`, () => {
        if (request.isLast) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, FREEZE_MS);
      });
    } catch {
      socket.destroy();
    }
  });
  socket.connect({ port, host: "127.0.0.1", noDelay: true }).unref();
}

function take(post: Post, { kind }: Setup, { skip, maxChars, known }: CountsRequest): CountsReply {
  const { result } = post<Profiler.TakePreciseCoverageReturnType>("Profiler.takePreciseCoverage");
  const [skipped, sent] = [new RegExp(skip), new Set(known)];
  const news = result.flatMap(({ scriptId, url, functions }) => {
    if (scripts.has(scriptId)) return [];
    scripts.set(scriptId, null);
    const path = url.startsWith("file:///") ? fileURLToPath(url) : url;
    // When a script is first listed, its first range is the whole of it.
    const length = functions[0]?.ranges[0]?.endOffset ?? 0;
    return path.startsWith("/") && !skipped.test(path) && length <= maxChars
      ? { scriptId, path, length }
      : [];
  });
  hasOwnCode ||= news.some(({ path }) => !PACKAGE_FOLDER.test(path));
  // What a service's framework runs depends on timing. A service with no code of its own is the package that it starts.
  const ownPackage = hasOwnCode ? undefined : packageOf(realpathSync(process.argv[1] ?? "."));
  for (const { scriptId, path, length } of news)
    if (kind === "module" || packageOf(path) === ownPackage)
      scripts.set(scriptId, { key: `${path} ${length}`, path });
  return result.flatMap(({ scriptId, functions }) => {
    const script = scripts.get(scriptId);
    return script
      ? { ...script, functions, source: sent.has(script.key) ? undefined : sourceOf(post, scriptId) }
      : [];
  });
}

function packageOf(path: string): string | undefined {
  return PACKAGE_FOLDER.exec(path)?.[0];
}

/** The debugger stays on, since switching it off would drop the counters. */
function sourceOf(post: Post, scriptId: string): string {
  post("Debugger.enable", { maxScriptsCacheSize: 0 });
  post("Debugger.setSkipAllPauses", { skip: true });
  return post<Debugger.GetScriptSourceReturnType>("Debugger.getScriptSource", { scriptId }).scriptSource;
}
