// Jest's signals. jest-junit shows neither `test.failing` nor a retry.

import { type Block, type RunFile, wrapCircus } from "./circus.cjs";
import { signal, spareChildren } from "./journal.cjs";

export function observeJest(): void {
  wrapCircus(observing);
}

function observing(runFile: RunFile): RunFile {
  spareChildren();
  return (globalConfig, config, environment, runtime, file, ...rest) => {
    const own = environment.handleTestEvent?.bind(environment);
    environment.handleTestEvent = (event, state) => {
      const { name, test } = event;
      if (name === "test_done" && test?.errors.length === 0 && (test.failing || test.invocations > 1))
        signal({
          kind: "caveat",
          file,
          path: pathOf(test),
          caveat: test.failing ? "expected-failure" : "retried",
        });
      if (name === "run_finish") signal({ kind: "observed", file });
      return own?.(event, state);
    };
    return runFile(globalConfig, config, environment, runtime, file, ...rest);
  };
}

function pathOf({ name, parent }: Block): string[] {
  return parent ? [...pathOf(parent), name] : [];
}

//# sourceURL=lackmus-probe
