// What pytest says only in the last lines that it prints.

import { count } from "../../../support/text.js";
import type { CheckContext } from "../../context.js";
import { MEND_FLAKY } from "../reports/outcome.js";
import { earlyExit, type HiddenFault } from "./hidden-fault.js";

const STOPPED = /^!+ (_pytest\.outcomes\.Exit|KeyboardInterrupt)\b/m;
/** From pytest-rerunfailures, as in "1 passed, 1 rerun in 0.60s". */
const RERUNS = /^(?:=+ )?(?:\d+ \w+, )+(\d+) reruns?(?:, \d+ \w+)* in \d/m;

export function pytestFaults(output: string, context: CheckContext): HiddenFault[] {
  const place = context.placeOf("run");
  const faults: HiddenFault[] = [];
  if (STOPPED.test(output)) {
    const message = "pytest was stopped, so the tests after that point did not run.";
    const fix = "Remove the pytest.exit or the KeyboardInterrupt. To leave tests out, call pytest.skip.";
    faults.push(earlyExit({ ...place, message, fix }));
  }
  const reruns = Number(RERUNS.exec(output)?.[1]);
  if (reruns > 0) {
    const message = `pytest made ${count(reruns, "rerun")} after a failure, which its report does not show.`;
    faults.push({
      fault: "tests-retried",
      summary: "tests were retried",
      problem: { ...place, message, fix: MEND_FLAKY },
    });
  }
  return faults;
}
