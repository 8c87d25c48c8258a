// Systems in this process, recordings of them, and replays.

import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { convertHar } from "../../src/parity/record/har.js";
import { startRecorder } from "../../src/parity/record/recorder.js";
import { openRecording } from "../../src/parity/recording/reader.js";
import { replay } from "../../src/parity/replay/replay.js";
import { rulesIn } from "../../src/parity/rules/rules.js";
import { parseSettings } from "../../src/support/settings.js";
import { listenOnLoopback } from "../../src/systems/ports.js";
import { tempFolder } from "./project.js";

/** A body that is sent, or stored, as this very text. */
export const raw = (text, type = "application/json") => ({ headers: { "content-type": type }, bytes: text });

function wireOf({ status = 200, headers, body, bytes }) {
  const type = body === undefined ? {} : { "content-type": "application/json" };
  return {
    status,
    headers: { ...type, ...headers },
    bytes: bytes ?? (body === undefined ? "" : JSON.stringify(body)),
  };
}

/** `handle(request, response)` gives { status, headers, body or bytes }, or nothing if it answers by itself. */
export async function serve(handle) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const bytes = Buffer.concat(await incoming.toArray());
    const { method, url, headers } = incoming;
    const request = { method, url, headers, bytes, text: String(bytes) };
    requests.push(request);
    const answer = await handle(request, response);
    if (!answer) return;
    const wire = wireOf(answer);
    response.writeHead(wire.status, wire.headers).end(wire.bytes);
  });
  const origin = `http://127.0.0.1:${await listenOnLoopback(server)}`;
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  return { origin, requests, close };
}

/** Gives these answers in turn, whatever it is asked. */
export function answering(answers) {
  const left = [...answers];
  return serve(() => left.shift() ?? { status: 500 });
}

function stored(message) {
  const { headers, bytes } = wireOf(message);
  if (bytes.length === 0) return { headers };
  if (message.body !== undefined) return { headers, body: { json: message.body } };
  return {
    headers,
    body: typeof bytes === "string" ? { text: bytes } : { base64: bytes.toString("base64") },
  };
}

/** One line of a recording. `call` is such as "GET /orders". */
export function exchange(call, answer = {}, sent = {}) {
  const [method, url] = call.split(" ");
  return {
    request: { method, url, ...stored(sent) },
    response: { status: answer.status ?? 200, ...stored(answer) },
  };
}

export function recordingText(lines, heading = {}) {
  const all = [{ lackmus: "recording", version: 1, origins: ["http://127.0.0.1:1"], ...heading }, ...lines];
  return all.map((line) => `${typeof line === "string" ? line : JSON.stringify(line)}\n`).join("");
}

export function opened(content) {
  const path = join(tempFolder(), "shop.jsonl");
  writeFileSync(path, content);
  return openRecording(path, "shop.jsonl");
}

/** `drive(recorder)` sends the traffic. */
export async function recorded({ origin }, drive, options) {
  const path = join(tempFolder(), "shop.jsonl");
  const recorder = await startRecorder({
    target: { url: new URL(origin) },
    listen: { host: "127.0.0.1", port: 0 },
    out: { path, file: "shop.jsonl" },
    ...options,
  });
  await drive({ ...recorder, path }).finally(() => recorder.stop());
  return { ...openRecording(path, "shop.jsonl"), text: readFileSync(path, "utf8") };
}

/** Each step is [call, answer, what is sent, when it began]. `answer.har` goes into its HAR response. */
export function imported(steps) {
  const pairs = (headers) => Object.entries(headers).map(([name, value]) => ({ name, value }));
  const entries = steps.map(([call, answer, sent = {}, startMs = Date.now()]) => {
    const [[method, path], asked, given] = [call.split(" "), wireOf(sent), wireOf(answer)];
    const content = { text: given.bytes, size: given.bytes.length };
    return {
      startedDateTime: new Date(startMs).toISOString(),
      time: 20,
      request: {
        method,
        url: `http://${sent.headers?.host ?? "old.test"}${path}`,
        headers: pairs(asked.headers),
        postData: { text: asked.bytes },
      },
      response: { status: given.status, headers: pairs(given.headers), content, ...answer.har },
    };
  });
  const [har, path] = ["shop.har", "shop.jsonl"].map((name) => join(tempFolder(), name));
  writeFileSync(har, JSON.stringify({ log: { entries } }));
  convertHar(har, "shop.har", { path, file: "shop.jsonl" });
  return { ...openRecording(path, "shop.jsonl"), text: readFileSync(path, "utf8") };
}

/** The rule that a message offers. */
export const ruleIn = (text) => JSON.parse(/\{ ?"route".*\}/.exec(text)[0]);

export function rulesOf(rules = {}) {
  const text = typeof rules === "string" ? rules : JSON.stringify(rules, null, 2);
  return rulesIn(parseSettings({ text, encoding: "utf-8", bom: false }, "rules.json"));
}

export function optionsFor(origin, { rules, harness, ...options } = {}) {
  return {
    harness: { root: process.cwd(), target: origin && new URL(origin), requestTimeoutMs: 60_000, ...harness },
    rules: rulesOf(rules),
    env: {},
    waitMs: 30_000,
    settleMs: 0,
    ...options,
  };
}

/** `found` names each group as "ROUTE PATH". */
export async function replayOn({ origin }, recordings, options) {
  const result = await replay([recordings].flat(), optionsFor(origin, options));
  return { ...result, found: result.differences.map(({ route, path }) => `${route} ${path}`) };
}

/** Each step is [call, the old answer, the new answer, what is sent]. The new answer is by default the old one. */
export async function replayed(steps, { heading, ...options } = {}) {
  const system = await answering(steps.map(([, old, now]) => now ?? old));
  const lines = steps.map(([call, old, , sent]) => exchange(call, old, sent));
  const result = await replayOn(system, opened(recordingText(lines, heading)), options);
  return { ...result, requests: system.requests, origin: system.origin };
}
