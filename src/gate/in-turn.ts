// Runs checks in a private copy, one at a time and in their order.

import type { NamedCheck } from "../config/needs.js";
import type { CheckResult } from "../core/results/check.js";
import type { Checkout } from "./checkout.js";
import { withPredecessors } from "./schedule/order.js";
import { runScheduled } from "./schedule/scheduler.js";

export function inTurn({ run }: Checkout, checks: NamedCheck[]): Promise<CheckResult[]> {
  return runScheduled({ checks, run, jobs: 1 });
}

/**
 * The tests checks, each after the commands that it needs or waits for. Those run for what they make,
 * and may end as they like: a test that is not run here would not be missed later.
 */
export async function testsWithNeeds(checkout: Checkout, checks: NamedCheck[]): Promise<CheckResult[]> {
  const tests = checks.filter(([, { kind }]) => kind === "tests").map(([name]) => name);
  const results: CheckResult[] = [];
  for (const [name, check] of withPredecessors(checks, tests)) {
    if (check.kind === "command") await checkout.run(name, check);
    if (check.kind === "tests") results.push(await checkout.run(name, check));
  }
  return results;
}
