// Notes false passes in Jest. jest-junit shows neither `test.failing` nor a retry.

import { type Block, type RunFile, wrapCircus } from "./circus.cjs";
import { removeProbeFromEnv, writeEvent } from "./notes-file.cjs";

export function observeJest(): void {
  wrapCircus(observing);
}

function observing(runFile: RunFile): RunFile {
  removeProbeFromEnv();
  return (globalConfig, config, environment, runtime, file, ...rest) => {
    const own = environment.handleTestEvent?.bind(environment);
    environment.handleTestEvent = (event, state) => {
      const { name, test } = event;
      if (name === "test_done" && test?.errors.length === 0 && (test.failing || test.invocations > 1))
        writeEvent({
          kind: "false-pass",
          file,
          path: pathOf(test),
          reason: test.failing ? "expected-failure" : "retried",
        });
      if (name === "run_finish") writeEvent({ kind: "observed", file });
      return own?.(event, state);
    };
    return runFile(globalConfig, config, environment, runtime, file, ...rest);
  };
}

function pathOf({ name, parent }: Block): string[] {
  return parent ? [...pathOf(parent), name] : [];
}

//# sourceURL=lackmus-probe
