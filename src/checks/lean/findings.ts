// Says of one theorem whether it is evidence, and why not.

import { isStandardAxiom } from "../../core/policy/proofs.js";
import type { Theorem } from "../../core/results/proofs.js";
import { unique } from "../../support/lists.js";
import { didYouMean, oneLine, quote, shorten } from "../../support/text.js";
import type { Audited, Constant } from "./audit.js";
import { statementFingerprints } from "./statement.js";

/** All that Lean has said of a check's files. */
export interface LeanOutput {
  found: Audited[];
  theorems: string[];
  errors: string[];
  /** From leanchecker. */
  recheckErrors: string[];
}

export function findingFor(name: string, output: LeanOutput): Theorem {
  const found = output.found.filter((each) => plain(each.name) === plain(name));
  const [theorem] = found;
  if (!theorem) return { name, fault: whyMissing(name, output) };
  const files = unique(found.map(({ file }) => file));
  if (files.length > 1)
    return { name, fault: `It is declared in both ${files[0]} and ${files[1]}. Rename one.` };
  // A file may be part of two builds, and has to be right in both.
  const findings = found.map((each) => ({ name, ...findingOn(each) }));
  return findings.find(({ fault }) => fault) ?? (findings[0] as Theorem);
}

function findingOn(theorem: Audited): Omit<Theorem, "name"> {
  if ("rejection" in theorem)
    return { fault: `Lean's kernel rejects it: ${shorten(oneLine(theorem.rejection), 400)}` };
  const { kind, axioms, statement, file } = theorem;
  if (kind !== "theorem")
    return { fault: `It is ${/^[ao]/.test(kind) ? "an" : "a"} ${kind}, not a theorem.` };
  const faults = axioms.filter(({ name }) => !isStandardAxiom(name)).map(describeAxiom);
  return {
    ...(faults.length > 0 && { fault: shorten(faults.join(" "), 600) }),
    file: file ?? undefined,
    axioms: axioms.map(({ name }) => name).sort(),
    statement: statementFingerprints(statement),
  };
}

function describeAxiom({ name, user }: { name: string; user: Constant }): string {
  const place = `in ${user.name}${user.file ? ` (${user.file})` : ""}`;
  if (name === "sorryAx") return `It rests on a sorry or admit ${place}.`;
  if (/\._native\.|^Lean\.(ofReduce(Bool|Nat)|trustCompiler)$/.test(name))
    return `It trusts compiled code, as native_decide and bv_decide do, ${place}.`;
  return `It rests on the axiom ${name}, ${place}.`;
}

function whyMissing(name: string, { theorems, errors }: LeanOutput): string {
  if (errors[0]) return `It is in no file that compiles. ${shorten(oneLine(errors[0]), 300)}`;
  if (theorems.includes(name)) return "It is private. Remove that word, or make it public in its module.";
  const longer = theorems.find((each) => each.endsWith(`.${name}`));
  const hint = longer ? `Did you mean ${quote(longer)}? ` : didYouMean(name, theorems);
  return `No listed file declares or imports it. ${hint}Its name has to include its namespace.`;
}

/** Lean prints «» only where a name needs them. */
function plain(name: string): string {
  return name.replace(/«([^».]*)»/g, "$1");
}
