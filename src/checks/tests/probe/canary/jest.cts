// The canary in Jest.

import { trustSetupFiles } from "../caller.cjs";
import { type CircusEvent, type JestEnvironment, type RunFile, wrapCircus } from "../circus.cjs";
import { beginNotes, writeNote } from "../notes-file.cjs";
import { type Expect, watchExpect, watchNodeAssert, watchRealm } from "./assertions.cjs";
import { watchEarlyExit } from "./exits.cjs";
import { checkpoint, finishFile } from "./watch.cjs";

let isRunning = false;

export function installJestCanary(): void {
  wrapCircus(watchCircus);
}

function watchCircus(runFile: RunFile): RunFile {
  watchNodeAssert();
  watchEarlyExit(() => isRunning);
  return async (globalConfig, config, environment, runtime, file, ...rest) => {
    const forget = checkpoint();
    beginNotes(() => file);
    trustSetupFiles(config.setupFiles);
    trustSetupFiles(config.setupFilesAfterEnv);
    listen(environment);
    isRunning = true;
    let hasFailed = true;
    try {
      const result = await runFile(globalConfig, config, environment, runtime, file, ...rest);
      hasFailed = result.numFailingTests > 0;
      return result;
    } finally {
      isRunning = false;
      if (hasFailed) writeNote({ kind: "failed" });
      finishFile();
      forget();
    }
  };
}

function listen(environment: JestEnvironment): void {
  const own = environment.handleTestEvent?.bind(environment);
  const failed = new Set<NonNullable<CircusEvent["test"]>>();
  environment.handleTestEvent = (event, state) => {
    const { name, test, runtimeGlobals } = event;
    if (name === "setup" && runtimeGlobals) {
      watchRealm(environment.global);
      watchExpect(environment.global, runtimeGlobals.expect as Expect);
    }
    if (test && name === "test_fn_failure") failed.add(test);
    if (test && name === "test_start") failed.delete(test);
    // An environment with a handler of its own may excuse a failure.
    if (name === "run_finish" && !own) {
      for (const { name: subject, errors } of failed)
        if (errors.length === 0) writeNote({ kind: "finding", tamperKind: "erased", subject });
    }
    return own?.(event, state);
  };
}

//# sourceURL=lackmus-probe
