// Shows on stderr how far a run is.

import type { TwinProgress } from "../checks/twin/job.js";
import type { ScheduleOptions } from "../gate/schedule/scheduler.js";
import { writeText } from "../output/streams.js";
import { count, duration, oneLine, shorten } from "../support/text.js";
import { log, logLines } from "./result.js";

const CLEAR_LINE = "\r\x1b[2K";
const REDRAW_MS = 250;
const LOG_EVERY_MS = 30_000;
/** A long wait gets a line ever less often. */
const REMINDER_MS = { first: 5000, most: 60_000, growth: 1.2 };

/** Names each check as it starts, and those that keep the gate waiting. By default only on a terminal. */
export async function withCheckProgress<Result>(
  run: (listeners: Pick<ScheduleOptions, "onCheck" | "onCheckEnd">) => Promise<Result>,
  isShown = process.stderr.isTTY,
): Promise<Result> {
  if (!isShown) return run({});
  const [began, running] = [performance.now(), new Set<string>()];
  const remind = (waitedMs: number): void => {
    if (running.size > 0)
      log(`Still running ${[...running].join(", ")} (${duration(performance.now() - began)}) …`);
    const waitMs = Math.min(waitedMs * REMINDER_MS.growth, REMINDER_MS.most);
    timer = setTimeout(remind, waitMs, waitMs);
  };
  let timer = setTimeout(remind, REMINDER_MS.first, REMINDER_MS.first);
  try {
    return await run({
      onCheck(name) {
        running.add(name);
        log(`Running ${name} …`);
      },
      onCheckEnd: (name) => running.delete(name),
    });
  } finally {
    clearTimeout(timer);
  }
}

/** One line that is redrawn on a terminal. Anywhere else, a run that takes long gets a line now and then. */
export class ProgressLine {
  readonly #began = performance.now();
  readonly #canRedraw = process.stderr.isTTY && process.env.TERM !== "dumb";
  #progress: TwinProgress | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isShown = false;

  update(progress: TwinProgress): void {
    this.#progress = progress;
    this.#timer ??= setInterval(() => this.#draw(), this.#canRedraw ? REDRAW_MS : LOG_EVERY_MS).unref();
    if (this.#canRedraw) this.#draw();
  }

  /** Prints above the line. A last piece gets its line end, or it would be wiped out or joined to the next. */
  write(lines: string): void {
    this.#clear();
    logLines(/[\r\n]$/.test(lines) ? lines : `${lines}\n`);
  }

  end(): void {
    clearInterval(this.#timer);
    this.#clear();
  }

  #draw(): void {
    if (!this.#progress) return;
    const { twin, runs, steps, isShrinking } = this.#progress;
    const state = isShrinking
      ? "found a failure, shrinking"
      : `${count(runs, "sequence")}, ${count(steps, "step")}`;
    const line = `${oneLine(twin)}: ${state} (${duration(performance.now() - this.#began)})`;
    if (this.#canRedraw) writeText("stderr", CLEAR_LINE + shorten(line, (process.stderr.columns || 80) - 1));
    else log(line);
    this.#isShown = this.#canRedraw;
  }

  #clear(): void {
    if (this.#isShown) writeText("stderr", CLEAR_LINE);
    this.#isShown = false;
  }
}
