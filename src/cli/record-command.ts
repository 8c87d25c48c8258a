// `lackmus record`: through a proxy until it is interrupted, or from a HAR file.

import { resolve } from "node:path";
import { type RecorderOptions, startRecorder } from "../parity/record/recorder.js";
import type { Written } from "../parity/record/writer.js";
import { Exclusion } from "../parity/rules/exclusion.js";
import { SIGNALS } from "../support/temp-file.js";
import { count, oneLine, printable, quote, shorten } from "../support/text.js";
import { type RecordFlags, recorderOptionsIn } from "./record-flags.js";
import { type CommandResult, log, logProblems } from "./result.js";

const SHOWN_SKIPPED = 10;
const MAX_URL_CHARS = 80;

export async function recordCommand(flags: RecordFlags): Promise<CommandResult> {
  const out = { path: resolve(flags.out), file: flags.out };
  const writing = { force: flags.force, secrets: flags.secret, keep: flags.keep };
  const exclusion = flags.exclude && new Exclusion(flags.exclude);
  if (flags.from === undefined) return recordLive(flags, { out, writing, exclusion });

  const { convertHar } = await import("../parity/record/har.js");
  const { from, host: hosts } = flags;
  const { skipped, ...result } = convertHar(resolve(from), from, out, { ...writing, hosts, exclusion });
  const entries = skipped
    .slice(0, SHOWN_SKIPPED)
    .map(
      ({ index, url, reason }) => `  ${oneLine(`entry ${index}, ${shorten(url, MAX_URL_CHARS)}: ${reason}`)}`,
    );
  const lines = [
    ...(result.exchanges > 0 ? [`Wrote ${count(result.exchanges, "exchange")} to ${out.file}.`] : []),
    ...(skipped.length > 0 ? [`Skipped ${count(skipped.length, "entry", "entries")}:`, ...entries] : []),
    ...(skipped.length > SHOWN_SKIPPED ? ["  --json lists the rest."] : []),
  ];
  return resultOf(result, lines, exclusion, { skipped: skipped.length, skippedEntries: skipped });
}

async function recordLive(
  flags: RecordFlags,
  file: Pick<RecorderOptions, "out" | "writing" | "exclusion">,
): Promise<CommandResult> {
  const options = recorderOptionsIn(flags);
  // A closed terminal must not end the process before the recording is whole.
  process.stderr.on("error", () => {});
  const recorder = await startRecorder({
    ...options,
    ...file,
    onWarning: (text) => log(`Warning: ${text}`),
  });
  // The listeners stay, since npm hands on a signal that the terminal has sent already.
  const interrupted = new Promise((done) => {
    for (const signal of SIGNALS) process.on(signal, done);
  });
  const ready = [
    `Listening on ${recorder.origin}`,
    `Recording ${"url" in options.target ? options.target.url.href : quote(options.target.command)} to ${flags.out}`,
    options.dependencies && `Hearing its calls to ${Object.keys(options.dependencies).join(", ")}`,
    flags.migrations && "Watching the rows that it changes",
    recorder.webhooks && `Hearing webhooks on ${recorder.webhooks}`,
    options.nats && `Hearing NATS subjects ${options.nats.subjects.join(" ")}`,
    "Press Ctrl-C to finish.",
  ];
  log(ready.filter(Boolean).join("\n"));
  await Promise.race([interrupted, recorder.failed]);
  const summary = await recorder.stop();
  const events =
    options.webhooks || options.nats || flags.dependency || flags.migrations
      ? ` and ${count(summary.events, "event")}`
      : "";
  const headline =
    summary.exchanges === 0
      ? `Nothing was recorded, so a replay of ${flags.out} cannot be green. Requests have to go to the proxy, ${recorder.origin}.`
      : `Recorded ${count(summary.exchanges, "exchange")}${events} in ${flags.out}.`;
  return resultOf(summary, [headline], file.exclusion);
}

function resultOf(
  summary: Omit<Written, "events">,
  lines: string[],
  exclusion: Exclusion | undefined,
  more?: CommandResult["json"],
): CommandResult {
  const { variables, warnings, problems } = summary;
  logProblems(problems);
  const text = [
    ...lines,
    ...(exclusion
      ? [`Excluded ${count(exclusion.count, "exchange")} on ${exclusion.routes.join(", ")}.`]
      : []),
    ...(variables.length > 0 ? ["A replay needs these environment variables:"] : []),
    ...variables.map((variable) => `  ${variable}`),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
  return {
    verdict: problems.length > 0 ? "unknown" : "green",
    text: printable(text.join("\n")),
    json: { ...summary, excluded: exclusion?.count, ...more },
  };
}
