// The canary in a worker of Vitest's pools `forks` and `threads`.

import { findCaller, trustSetupFiles } from "../caller.cjs";
import { beginNotes, writeNote } from "../notes-file.cjs";
import { onSet } from "../setters.cjs";
import type { Task, WorkerState } from "../vitest.cjs";
import { type Expect, watchChai, watchExpect, watchNodeAssert, watchRealm } from "./assertions.cjs";
import { watchEarlyExit } from "./exits.cjs";
import { finishFile } from "./watch.cjs";

/** A worker sets this once its `expect` and its globals exist, and before it loads a setup or test file. */
const READY = "__vitest_required__";
const watched = new WeakSet<Task>();

export function installVitestCanary(): void {
  // On the prototype, because the vm pools copy the global object's own properties.
  Object.defineProperty(Object.getPrototypeOf(globalThis), READY, {
    configurable: true,
    set(value) {
      Object.defineProperty(globalThis, READY, {
        value,
        writable: true,
        enumerable: true,
        configurable: true,
      });
      watchWorker();
    },
  });
}

function watchWorker(): void {
  const state = (): WorkerState | undefined => Reflect.get(globalThis, "__vitest_worker__");
  const expect: Expect | undefined = Reflect.get(globalThis, Symbol.for("expect-global"));
  const worker = state();
  if (!worker?.onCleanup || !expect) return;
  let isRunning = true;
  beginNotes(() => state()?.filepath ?? worker.ctx.files[0]?.filepath);
  trustSetupFiles(worker.config.setupFiles);
  watchNodeAssert();
  watchRealm(globalThis);
  watchChai(Object.getPrototypeOf(expect(undefined)));
  watchExpect(globalThis, expect);
  watchEarlyExit(() => isRunning);
  onSet(worker, "current", (task) => task && watchTree(task));
  worker.onCleanup(() => {
    isRunning = false;
    finishFile();
  });
}

/** A file becomes the current task before any of its hooks run. */
function watchTree(task: Task): void {
  for (const child of task.tasks ?? []) watchTree(child);
  if (task.type !== "test" || watched.has(task)) return;
  watched.add(task);
  watchResult(task);
}

/** A hook is handed the test's own result, and can turn it round. */
function watchResult(task: Task): void {
  const isMeantToFail = task.fails;
  let hasFailed = false;
  const onState = (state: string | undefined): void => {
    if (hasFailed && state !== "fail") {
      const { culprit, isTrusted } = findCaller();
      // The runner turns it round if `fails` is set, which a hook can do too.
      const isErased = !isTrusted || (state === "pass" && !isMeantToFail && culprit === undefined);
      if (isErased) writeNote({ kind: "finding", tamperKind: "erased", subject: task.name, culprit });
    }
    hasFailed = state === "fail";
  };
  onSet(task, "result", (result) => {
    onState(result?.state);
    if (result) onSet(result, "state", onState);
  });
}

//# sourceURL=lackmus-probe
