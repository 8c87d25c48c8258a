// Writes traffic to a recording and reads the lines back.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { RecordingWriter } from "../../src/parity/record/writer.js";
import { parseExact } from "../../src/support/exact-json.js";
import { tempFolder } from "../support/project.js";

export const JSON_TYPE = { "content-type": "application/json" };
export const FORM_TYPE = { "content-type": "application/x-www-form-urlencoded" };
export const secret = (name) => `{{LACKMUS_SECRET_${name}}}`;

/** `json` stands for a body and its type. */
export function message({ json, headers, body = "", ...rest } = {}) {
  if (json === undefined) return { headers: { ...headers }, body: Buffer.from(body), ...rest };
  return message({ headers: { ...JSON_TYPE, ...headers }, body: JSON.stringify(json), ...rest });
}

export function exchange(request, response) {
  return {
    request: { method: "POST", url: "/", ...message(request) },
    response: { status: 200, ...message(response) },
  };
}

export function readLines(path) {
  const text = readFileSync(path, "utf8");
  const [heading, ...lines] = text
    .slice(0, -1)
    .split("\n")
    .map((line) => parseExact(line));
  return { text, heading, lines };
}

export function written(items, options = {}, path = join(tempFolder(), "r.jsonl")) {
  const heading = { origins: ["http://old.test"], webhooks: "http://127.0.0.1:9" };
  const writer = new RecordingWriter(path, "r.jsonl", heading, options);
  for (const item of items) {
    if (item.event) writer.events([{ event: item.event, cause: { back: item.back ?? 0 } }]);
    else writer.exchange(item);
  }
  return { ...writer.close(), ...readLines(path) };
}

export const writtenRequest = (request, options) => written([exchange(request)], options).lines[0].request;
export const writtenResponse = (response, options) =>
  written([exchange({}, response)], options).lines[0].response;
