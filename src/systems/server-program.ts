// An installed server, such as Redis or NATS, that runs on loopback with a temporary folder of its own.

import { within } from "../support/deadline.js";
import { type LackmusError, mistake } from "../support/errors.js";
import { haltIfInterrupted } from "./cleanup.js";
import { describeExit, type Exit, lastOutput, startProcess } from "./process.js";
import { createTempFolder } from "./temp-folder.js";

const START_TIMEOUT_MS = 30_000;

export interface ServerProgram {
  /** What `ready` matched. */
  announcement: RegExpExecArray;
  /** Present once it has exited. */
  problem(): LackmusError | undefined;
  stop(): Promise<void>;
}

/** Waits for `ready` in its output. An open port would not do, since another server may have taken it. */
export async function startServerProgram(
  program: string,
  args: string[],
  ready: RegExp,
  env?: Record<string, string>,
): Promise<ServerProgram> {
  await haltIfInterrupted();
  const folder = createTempFolder();
  let output = "";
  let onReady: ((announcement: RegExpExecArray) => void) | undefined;
  const announced = new Promise<RegExpExecArray>((resolve) => {
    onReady = resolve;
  });
  const running = startProcess(program, args, {
    cwd: folder.path,
    env,
    onOutput(text) {
      if (!onReady) return;
      output += text;
      const announcement = ready.exec(output);
      if (announcement) onReady(announcement);
    },
  });
  let exit: Exit | undefined;
  const exited = running.exited.then((ending) => {
    exit = ending;
  });
  const stop = (): Promise<void> => running.stop().finally(folder.remove);
  const failure = (what: string): LackmusError =>
    mistake(
      `${program} ${what}.${lastOutput(running.output())}`,
      `Check that \`${program}\` runs by itself.`,
    );
  const announcement = await within(START_TIMEOUT_MS, Promise.race([announced, exited]));
  onReady = undefined;
  if (Array.isArray(announcement))
    return { announcement, problem: () => exit && failure(describeExit(exit)), stop };
  await stop();
  throw failure("did not start");
}
