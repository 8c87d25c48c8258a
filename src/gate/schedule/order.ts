// Which check waits for which, and which must not run beside another. lackmus.json alone tells.

import { readsNamedFiles } from "../../checks/named-files.js";
import type { NamedCheck } from "../../config/needs.js";
import type { CheckConfig, CheckConfigOf } from "../../config/schema.js";

/** The order of the file. Only a check that one above it needs comes before its turn. */
export function inRunOrder(checks: NamedCheck[]): NamedCheck[] {
  const left = new Map(checks);
  return checks.map(() => {
    const waiting = [...left];
    const isReady = ([, { needs }]: NamedCheck, index: number): boolean =>
      needs ? !needs.some((need) => left.has(need)) : index === 0;
    const firstFor = (check: NamedCheck): NamedCheck => {
      const need = waiting.find(([name]) => check[1].needs?.includes(name));
      return need ? firstFor(need) : check;
    };
    const next = waiting.find(isReady) ?? firstFor(waiting[0] as NamedCheck);
    left.delete(next[0]);
    return next;
  });
}

/** The checks named and all that they need. `withAwaited` adds the commands and suites that one without "needs" waits for. */
export function withNeeds(checks: NamedCheck[], names: string[], withAwaited = false): NamedCheck[] {
  const wanted = new Set(names);
  let isAwaited = false;
  for (const [name, { kind, needs }] of inRunOrder(checks).toReversed()) {
    if (isAwaited && (kind === "command" || kind === "tests")) wanted.add(name);
    if (!wanted.has(name)) continue;
    for (const need of needs ?? []) wanted.add(need);
    isAwaited ||= withAwaited && !needs;
  }
  return checks.filter(([name]) => wanted.has(name));
}

/** A file does not tell who wrote it, so no other check may run while one writes a report to a known place. */
export function runsAlone([name, check]: NamedCheck, all: NamedCheck[]): boolean {
  return readsNamedFiles(check) || ratchetsFedBy(name, all).length > 0;
}

/** The ratchets that run nothing, and read what this check may write. */
export function ratchetsFedBy(need: string, all: NamedCheck[]): [string, CheckConfigOf<"ratchet">][] {
  return all.flatMap(([name, check]) =>
    check.kind === "ratchet" && !check.run && check.needs?.includes(need) ? [[name, check]] : [],
  );
}

export function shareAnAddress(one: CheckConfig, other: CheckConfig): boolean {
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
