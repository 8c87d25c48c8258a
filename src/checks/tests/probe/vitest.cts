// Notes false passes in Vitest, from a worker of any pool. Its reports show `test.fails` as passed, and most hide a retry.

import { removeProbeFromEnv, writeEvent } from "./notes-file.cjs";
import { onSet } from "./setters.cjs";

export interface Task {
  type: string;
  tasks?: Task[];
  name: string;
  /** Only the task of a file has it. */
  filepath?: string;
  fails?: boolean;
  result?: { state: string; retryCount?: number };
}

export interface WorkerState {
  current?: Task;
  filepath?: string;
  config: { setupFiles?: string[] };
  ctx: { files: { filepath?: string }[] };
  onCleanup?(listener: () => void): void;
}

/** A worker defines this on the global object of the tests, which in the vm pools is not ours. */
const STATE = "__vitest_worker__";

export function observeVitest(): void {
  Object.defineProperty = new Proxy(Object.defineProperty, {
    apply(define, self, args) {
      if (args[1] === STATE && args[2]?.value) observeWorker(args[2].value);
      return Reflect.apply(define, self, args);
    },
  });
}

/** Each file becomes the current task in turn, and none is once they have run. */
function observeWorker(worker: WorkerState): void {
  const files = new Map<string, Task>();
  removeProbeFromEnv();
  onSet(worker, "current", (task) => {
    if (task?.filepath) files.set(task.filepath, task);
    if (task) return;
    for (const [file, { tasks }] of files) {
      writeEvents(tasks, file, []);
      writeEvent({ kind: "observed", file });
    }
    files.clear();
  });
}

function writeEvents(tasks: Task[] | undefined, file: string, parents: string[]): void {
  for (const { type, name, fails, result, tasks: children } of tasks ?? []) {
    const path = [...parents, name];
    writeEvents(children, file, path);
    if (type === "test" && result?.state === "pass" && (fails || result.retryCount))
      writeEvent({ kind: "false-pass", file, path, reason: fails ? "expected-failure" : "retried" });
  }
}

//# sourceURL=lackmus-probe
