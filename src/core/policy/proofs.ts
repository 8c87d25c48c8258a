// When a theorem is evidence: the kernel accepts it, and it rests on Lean's three axioms alone.

import { type Fault, faultsWhere } from "../results/faults.js";
import type { Theorem } from "../results/proofs.js";

export function faultsOfProofs(theorems: Theorem[], compileErrors: number): Fault[] {
  return faultsWhere({ "proof-broken": compileErrors > 0 || !theorems.every(isProved) });
}

export function isProved({ fault, axioms }: Theorem): boolean {
  return fault === undefined && axioms !== undefined && axioms.every(isStandardAxiom);
}

/** `sorry` and `native_decide` show as further axioms. */
export function isStandardAxiom(name: string): boolean {
  return ["propext", "Quot.sound", "Classical.choice"].includes(name);
}
