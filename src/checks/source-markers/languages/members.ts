// How runners for .NET, Java and Python name a test: its class or module, its method, and perhaps its arguments.

import type { TestCase } from "../../reports/report.js";
import type { Naming } from "../outline.js";

const MAX_CUTS = 8;
/** Any other comma is part of an F# name, which TRX has split at a dot of its own. */
const WITH_ASSEMBLY = /^([^\s,]+), [^\s,]+(, \w+=.*)?$/s;

export const MEMBER_NAMING: Naming = {
  keysOfPath: (path) => [dotted(path.join("."))],
  keysOfCase: memberKeysOf,
};

/** The whole name, then the name up to each bracket that may open arguments. An F# name may hold brackets itself. */
export function memberKeysOf({ className = "", method, name }: TestCase): string[] {
  const owner = className.replace(WITH_ASSEMBLY, "$1");
  const member = method ?? name;
  const whole = dotted(owner === "" || member.startsWith(`${owner}.`) ? member : `${owner}.${member}`);
  const cuts = [...whole.matchAll(/(?<=\S)[([<{]/g)].slice(0, MAX_CUTS);
  return [whole, ...cuts.reverse().map(({ index }) => whole.slice(0, index))];
}

/** A nested class follows a plus in .NET, and a dollar sign in Java. */
function dotted(name: string): string {
  return name.replace(/[+$]/g, ".");
}
