// The parts of a HAR 1.2 file that a recording needs, and the reading of such a file.

import * as fs from "node:fs";
import { z } from "zod";
import { mistake } from "../../support/errors.js";
import { readTextFile } from "../../support/files.js";
import { parseJson } from "../../support/json.js";
import { HTTP_TOKEN } from "../recording/format.js";

const text = z.string().nullish();
const size = z.coerce.number().nullish();
const value = z
  .union([z.string(), z.number(), z.boolean()])
  .nullish()
  .transform((given) => String(given ?? ""));
const pairs = z.array(z.object({ name: z.string(), value })).nullish();

/** Fields with an underscore are those of single tools. */
const payload = { mimeType: text, text, encoding: text, _file: text, _sha1: text };
const message = { headers: pairs, bodySize: size };

export const harEntry = z.object({
  startedDateTime: text,
  time: size.catch(undefined),
  _fromCache: z.unknown().optional(),
  _fetchType: z.unknown().optional(),
  request: z.object({
    ...message,
    method: z.string().regex(HTTP_TOKEN),
    url: z.string(),
    cookies: pairs,
    postData: z
      .object({
        ...payload,
        params: z
          .array(z.object({ name: z.string(), value: text, fileName: text, contentType: text }))
          .nullish(),
      })
      .nullish(),
  }),
  response: z
    .object({
      ...message,
      status: z.coerce.number().int(),
      redirectURL: text,
      _error: z.unknown().optional(),
      cookies: z
        .array(
          z.object({
            name: z.string(),
            value,
            path: text,
            domain: text,
            expires: z.unknown().optional(),
            httpOnly: z.boolean().nullish(),
            secure: z.boolean().nullish(),
            sameSite: text,
          }),
        )
        .nullish(),
      content: z.object({ ...payload, size, _isBinary: z.boolean().nullish() }).nullish(),
    })
    .nullish(),
});

export type HarEntry = z.infer<typeof harEntry>;
export type HarRequest = HarEntry["request"];
export type HarResponse = NonNullable<HarEntry["response"]>;

/** Each is checked later, so that a broken entry costs only itself. */
export function readHarEntries(path: string, file: string): unknown[] {
  if (isZip(path))
    throw mistake("This is a ZIP archive, not a HAR file.", "Unpack it, and give the .har file in it.", {
      file,
    });
  const content = readTextFile(path, file);
  let har: unknown;
  try {
    har = JSON.parse(content.text);
  } catch {
    // The strict reader names the place. It is slow, and it refuses the deep call stacks that Chrome saves.
    har = parseJson(content, file).value;
  }
  const entries: unknown = Object(Object(har).log).entries;
  if (Array.isArray(entries)) return entries;
  const fix = "Export the traffic as HAR from the browser's network panel or from your proxy.";
  throw mistake('This is not a HAR file: it has no array "log.entries".', fix, { file });
}

/** Playwright saves one. A pipe is not looked into, since that would use up its first bytes. */
function isZip(path: string): boolean {
  const start = Buffer.alloc(4);
  let descriptor: number | undefined;
  try {
    if (!fs.statSync(path).isFile()) return false;
    descriptor = fs.openSync(path, "r");
    fs.readSync(descriptor, start);
  } catch {
    // Reading the file says what is wrong with it.
  }
  if (descriptor !== undefined) fs.closeSync(descriptor);
  return start.toString("latin1") === "PK\x03\x04";
}
