// Converts a HAR file into a recording. Nothing is sent anywhere.

import * as fs from "node:fs";
import { isLackmusError, mistake } from "../../support/errors.js";
import { exists, realPathOf, writeWhole } from "../../support/files.js";
import { cannotWrite } from "../../support/full-disk.js";
import { groupBy, unique } from "../../support/lists.js";
import { openUnnamed } from "../../support/temp-file.js";
import { count, didYouMean, oneLine, printable, quote, shorten } from "../../support/text.js";
import type { Exclusion } from "../rules/exclusion.js";
import { type Converted, convertEntry } from "./har-entries.js";
import { readHarEntries } from "./har-schema.js";
import { existsAlready } from "./line-file.js";
import { RecordingWriter, type WriterOptions, type Written } from "./writer.js";

export interface HarOptions extends WriterOptions {
  /** Only entries for these hosts are converted. Each is a name, a name with a port, or an origin. */
  hosts?: string[];
  exclusion?: Exclusion;
}

interface Skipped {
  /** In `log.entries`, from 0. */
  index: number;
  url: string;
  reason: string;
}

export interface Conversion extends Omit<Written, "events"> {
  skipped: Skipped[];
}

/** `file` is the name that messages use. */
export function convertHar(
  path: string,
  file: string,
  out: { path: string; file: string },
  options: HarOptions = {},
): Conversion {
  const entries = readHarEntries(path, file);
  const target = realPathOf(out.path) ?? out.path;
  if (target === realPathOf(path))
    throw mistake("The recording would replace the HAR file.", "Give --out another name.", { file });
  const outcomes = withinHosts(entries.map(convertEntry), options.hosts ?? [], file);
  const converted = outcomes
    .filter((outcome) => typeof outcome !== "string")
    .filter(({ exchange }) => !options.exclusion?.takeSent(exchange.request));
  const isTimed = converted.every(({ startedMs }) => !Number.isNaN(startedMs));
  if (isTimed) converted.sort((a, b) => a.startedMs - b.startedMs);
  const tenants = tenantsAmong(converted);
  for (const { url, exchange } of converted)
    if (tenants.has(url.host)) exchange.request.headers.host = url.host;
  const origins = unique(converted.flatMap(({ url }) => (tenants.has(url.host) ? [] : url.origin)));

  const [writer, takeBytes] = openUnnamed(
    target,
    (temp) => new RecordingWriter(temp, out.file, { excluded: options.exclusion?.routes, origins }, options),
  );
  let bytes: Buffer;
  try {
    for (const { exchange } of converted) writer.exchange(exchange);
  } finally {
    writer.close();
    bytes = takeBytes();
  }
  const { exchanges, variables, warnings, problems } = writer.close();
  const skipped = outcomes.flatMap((reason, index) =>
    typeof reason === "string" ? [describeSkipped(entries[index], index, reason, writer)] : [],
  );
  if (exchanges > 0) publish(bytes, target, out.file, options.force ?? false);
  else problems.push({ file, ...nothingToConvert(entries.length) });
  const own = warningsAbout(converted, origins, isTimed).map((warning) => `${file}: ${warning}`);
  return { exchanges, skipped, variables, warnings: [...own, ...warnings], problems };
}

/** The subdomains of one domain that were asked the same. Without its Host, one target could not tell them apart. */
function tenantsAmong(converted: Converted[]): Set<string> {
  const alike = groupBy(
    converted.filter(({ url }) => /^[\w-]+\.(localhost|[\w.-]+\.[a-z][\w-]*)$/.test(url.hostname)),
    ({ url, exchange }) => `${url.host.replace(/^[^.]+/, "")} ${exchange.request.method} ${url.pathname}`,
  );
  const hosts = [...alike.values()].map((entries) => unique(entries.map(({ url }) => url.host)));
  return new Set(hosts.filter(({ length }) => length > 1).flat());
}

function withinHosts(
  outcomes: (Converted | string)[],
  hosts: string[],
  file: string,
): (Converted | string)[] {
  if (hosts.length === 0) return outcomes;
  const namesOf = ({ url }: Converted): string[] => {
    const port = url.port || (url.protocol === "https:" ? 443 : 80);
    return [url.hostname, `${url.hostname}:${port}`, url.origin];
  };
  const converted = outcomes.filter((outcome) => typeof outcome !== "string");
  const present = new Set(converted.flatMap(namesOf));
  const wanted = hosts.map((host) => host.toLowerCase().replace(/\/$/, ""));
  const absent = wanted.find((host) => !present.has(host));
  if (absent !== undefined) {
    const known = unique(converted.map(({ url }) => url.host));
    const fix = `${didYouMean(absent, known)}The hosts are: ${listed(known) || "none"}.`;
    throw mistake(`No entry that can be converted goes to ${quote(absent)}.`, fix, { file });
  }
  return outcomes.map((outcome) =>
    typeof outcome === "string" || namesOf(outcome).some((name) => wanted.includes(name))
      ? outcome
      : "it goes to another host",
  );
}

function describeSkipped(entry: unknown, index: number, reason: string, writer: RecordingWriter): Skipped {
  const given: unknown = Object(Object(entry).request).url;
  const url = typeof given === "string" ? given.replace(/^(data:[^,]*,).*/is, "$1…") : "";
  const shown = (text: string): string => shorten(printable(oneLine(writer.redacted(text))), 200);
  return { index, url: shown(url), reason: shown(reason) };
}

function nothingToConvert(entries: number): { message: string; fix: string } {
  return {
    message: `${entries === 0 ? "The file has no entries" : "Every entry was skipped"}, so nothing was written.`,
    fix: "Export it again, with requests that were answered over HTTP.",
  };
}

function warningsAbout(converted: Converted[], origins: string[], isTimed: boolean): string[] {
  const lost = converted.filter(({ exchange }) => exchange.request.lost ?? exchange.response.lost).length;
  return [
    origins.length > 1 &&
      `The entries go to ${origins.length} origins (${listed(origins)}), and replay sends them all to one target. ` +
        "Choose with --host.",
    !isTimed && 'Not every entry has a valid "startedDateTime", so they stay in the order of the file.',
    lost > 0 &&
      `${count(lost, "exchange lacks", "exchanges lack")} a body, so a replay cannot be green. Export the file with its content.`,
  ].filter((warning) => warning !== false);
}

function listed(names: string[]): string {
  return names.length > 8 ? `${names.slice(0, 8).join(", ")}, …` : names.join(", ");
}

function publish(bytes: Buffer, path: string, file: string, force: boolean): void {
  try {
    const old = exists(path) ? fs.statSync(path) : undefined;
    if (old && !old.isFile()) throw new Error("it is not a regular file");
    if (old && old.size > 0 && !force) {
      if (old.size === bytes.length && fs.readFileSync(path).equals(bytes)) return;
      throw existsAlready(file);
    }
    writeWhole(path, bytes);
  } catch (error) {
    throw isLackmusError(error) ? error : cannotWrite(file, error);
  }
}
