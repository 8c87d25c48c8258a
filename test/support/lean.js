// Small Lean projects. Starting Lean takes seconds, so one project holds many theorems.

import { mathProject } from "./guarded.js";

export const MODEL = `
inductive Op | up (amount : Nat) | down (amount : Nat)

def step (balance : Int) : Op → Int
  | .up amount => balance + amount
  | .down amount => if amount ≤ balance then balance - amount else balance
`;

export const STATEMENT = "(balance : Int) (op : Op) (h : 0 ≤ balance) : 0 ≤ step balance op";
const PROOF = "by cases op <;> simp only [step] <;> (try split) <;> omega";
export const safe = (proof = PROOF, statement = STATEMENT) => `theorem safe ${statement} := ${proof}\n`;

export const LAKEFILE = 'name = "bank"\n[[lean_lib]]\nname = "Bank"\n';
export const manifestOf = (...packages) => ({
  version: "1.1.0",
  name: "bank",
  lakeDir: ".lake",
  packagesDir: ".lake/packages",
  packages,
});

/** Each theorem is evidence for an invariant with the id `inv-<its position>`. */
export function leanProject(files, theorems = ["safe"], check = {}) {
  const ids = theorems.map((_, index) => `inv-${index}`);
  const proofs = {
    kind: "lean",
    files: ["proofs"],
    theorems: Object.fromEntries(theorems.map((name, index) => [name, [ids[index]]])),
    ...check,
  };
  return mathProject({
    "lackmus.json": { specs: ["truths"], checks: { proofs } },
    ...Object.fromEntries(ids.map((id) => [`truths/${id}.json`, { id, kind: "invariant", description: id }])),
    ...files,
  });
}

export const faultsOf = ({ checks }) =>
  Object.fromEntries(checks[0].theorems.map(({ name, fault }) => [name, fault]));
