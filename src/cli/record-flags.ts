// Turns the flags of `lackmus record` into the recorder's options, or says what is wrong with them.

import type { RecorderOptions } from "../parity/record/recorder.js";
import { VARIABLE } from "../parity/recording/format.js";
import { mistake } from "../support/errors.js";
import { addressIn, urlIn } from "../systems/addresses.js";
import { certificatesIn, ifGiven, settleMsIn } from "./network-values.js";

const USAGE =
  "Give --listen PORT with --target URL or --start COMMAND to record through a proxy, or --from FILE.har to convert.";

export interface RecordFlags {
  out: string;
  force?: boolean;
  secret?: string[];
  keep?: string[];
  exclude?: string[];
  from?: string;
  host?: string[];
  target?: string;
  start?: string;
  ready?: string;
  migrations?: string;
  dependency?: string[];
  listen?: string;
  hostHeader?: "keep" | "target";
  ca?: string;
  insecure?: boolean;
  webhook?: string;
  webhookForward?: string;
  nats?: string;
  subject?: string[];
  settle?: string;
}

export function recorderOptionsIn(flags: RecordFlags): Omit<RecorderOptions, "out"> {
  const { target, listen, ca, insecure, webhook, webhookForward, nats, subject, settle } = flags;
  const { start, ready, migrations, dependency } = flags;
  if (target === undefined && start === undefined) throw mistake("There is no --target.", USAGE);
  if (listen === undefined) throw mistake("There is no --listen.", `${USAGE} Port 0 takes any free one.`);
  const url = ifGiven(target, (text) => urlIn("--target", text));
  const needs: [flag: string, value: unknown, need: string, isMet: boolean][] = [
    ["--host", flags.host, "--from", false],
    ["--ca", ca, "an https --target", url?.protocol === "https:"],
    ["--insecure", insecure, "an https --target", url?.protocol === "https:"],
    ["--webhook-forward", webhookForward, "--webhook", webhook !== undefined],
    ["--subject", subject, "--nats", nats !== undefined],
    ["--ready", ready, "--start", start !== undefined],
    ["--migrations", migrations, "--start", start !== undefined],
    ["--dependency", dependency, "--start", start !== undefined],
    [
      "--settle",
      settle,
      "--webhook or --nats, --dependency or --migrations",
      (webhook ?? nats ?? dependency ?? migrations) !== undefined,
    ],
  ];
  for (const [flag, value, need, isMet] of needs)
    if (value !== undefined && !isMet)
      throw mistake(`${flag} needs ${need}.`, `Give that, or leave out ${flag}.`);
  const forward = ifGiven(webhookForward, (text) => urlIn("--webhook-forward", text));
  return {
    target: url
      ? { url, insecure, ca: ifGiven(ca, certificatesIn) }
      : { root: process.cwd(), command: start as string, ready, migrations },
    dependencies: dependency && dependenciesIn(dependency),
    listen: addressIn("--listen", listen),
    hostHeader: flags.hostHeader,
    webhooks: ifGiven(webhook, (text) => ({ ...addressIn("--webhook", text), forward })),
    nats: ifGiven(nats, (text) => ({ url: text, subjects: subject ?? [">"] })),
    settleMs: ifGiven(settle, settleMsIn),
  };
}

/** A URL may hold a key, so none is shown. */
function dependenciesIn(texts: string[]): Record<string, URL> {
  const dependencies = new Map<string, URL>();
  for (const text of texts) {
    const [name = "", url] = text.split(/=(.*)/s);
    if (url === undefined || !VARIABLE.test(name))
      throw mistake(
        "--dependency is not NAME=URL.",
        "Give the variable in which the system looks for it, other than PORT, as in PAYMENTS_URL=http://127.0.0.1:5000.",
      );
    if (dependencies.has(name)) throw mistake(`--dependency ${name} is given twice.`, "Remove one.");
    dependencies.set(name, urlIn(`--dependency ${name}`, url));
  }
  return Object.fromEntries(dependencies);
}
