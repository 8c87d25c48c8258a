// What can be told from lackmus.json alone: which check is cheap, and which must not run beside another.

import { type NamedCheck, withNeeds } from "../../config/needs.js";
import type { CheckConfig, CheckConfigOf } from "../../config/schema.js";

const COST: Record<CheckConfig["kind"], number> = {
  command: 1,
  tests: 2,
  lean: 3,
  parity: 4,
  twin: 5,
  ratchet: 6,
};

const anyWord = (...lines: string[]): RegExp =>
  new RegExp(`(?<![a-z])(${lines.join(" ").replaceAll(" ", "|")})(?![a-z])`, "i");

const STEPS =
  "(pre|re)?build bundle compile generate codegen install migrate migrations? seed deploy set-?up prepare clean(up)? teardown";
const IN_A_NAME = anyWord(STEPS, "gen init start stop reset up down db database");
const IN_A_COMMAND = [
  anyWord(STEPS, "docker podman kubectl systemctl psql pg_ctl make cp rsync"),
  /\s--(write|fix)\b|\brm\s+-f?r|\bnpm ci\b/,
  /\btsc\b(?![^;&|]*--noEmit)/,
];

/** A ratchet that runs nothing only reads a file. */
export function costOf(check: CheckConfig): number {
  return check.kind === "ratchet" && !check.run ? 0 : COST[check.kind];
}

/** Whether it may change what other checks meet. No look at the files would show a container or a database. */
export function hasEffects([name, check]: NamedCheck): boolean {
  if (check.kind === "parity") return addressesOf(check).length > 0;
  const run = ("run" in check && check.run) || "";
  return (
    (check.kind === "command" && IN_A_NAME.test(name.replace(/(?=[A-Z][a-z])/g, " "))) ||
    IN_A_COMMAND.some((pattern) => pattern.test(run))
  );
}

/** The checks named and what they need, with the steps that those without "needs" would wait for in a gate. */
export function withSteps(checks: NamedCheck[], names: string[]): NamedCheck[] {
  const needed = new Set(withNeeds(checks, names).map(([name]) => name));
  const last = checks.findLastIndex(([name, { needs }]) => needed.has(name) && !needs);
  const steps = checks.slice(0, Math.max(0, last)).filter(hasEffects);
  return withNeeds(checks, [...needed, ...steps.map(([name]) => name)]);
}

export function mustNotOverlap(one: CheckConfig, other: CheckConfig): boolean {
  return shareAnAddress(one, other) || mayWriteReportsOf(one, other) || mayWriteReportsOf(other, one);
}

/** A file does not tell who wrote it, so one check's report could pass for another's. */
function mayWriteReportsOf(reader: CheckConfig, writer: CheckConfig): boolean {
  return (
    reader.kind === "tests" && reader.reports !== undefined && "run" in writer && writer.run !== undefined
  );
}

function shareAnAddress(one: CheckConfig, other: CheckConfig): boolean {
  if (one.kind !== "parity" || other.kind !== "parity") return false;
  return addressesOf(one).some((address) => addressesOf(other).includes(address));
}

/** Ports alone, since one host has many names. A wrong match only costs time. */
function addressesOf({ target, webhook, nats }: CheckConfigOf<"parity">): string[] {
  const portIn = (url: string): string => (URL.canParse(url) ? new URL(url).port : url);
  return [
    ...(target === undefined ? [] : [`target ${portIn(target)}`]),
    ...(webhook === undefined ? [] : [`webhook ${Number(String(webhook).split(":").at(-1))}`]),
    ...(nats === undefined ? [] : ["nats"]),
  ];
}
