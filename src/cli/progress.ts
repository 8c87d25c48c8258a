// One line on a terminal that shows how far a run is. Anywhere else it shows nothing.

import type { TwinProgress } from "../checks/twin/job.js";
import { writeText } from "../output/streams.js";
import { count, duration, oneLine, shorten } from "../support/text.js";
import { logLines } from "./result.js";

const CLEAR_LINE = "\r\x1b[2K";
const REDRAW_MS = 250;

export class ProgressLine {
  readonly #began = performance.now();
  #progress: TwinProgress | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isShown = false;

  update(progress: TwinProgress): void {
    if (!process.stderr.isTTY || process.env.TERM === "dumb") return;
    this.#progress = progress;
    this.#timer ??= setInterval(() => this.#draw(), REDRAW_MS).unref();
    this.#draw();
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
    writeText("stderr", CLEAR_LINE + shorten(line, (process.stderr.columns || 80) - 1));
    this.#isShown = true;
  }

  #clear(): void {
    if (this.#isShown) writeText("stderr", CLEAR_LINE);
    this.#isShown = false;
  }
}
