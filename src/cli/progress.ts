// One line on a terminal that shows how far a run is. Anywhere else it shows nothing.

import type { TwinProgress } from "../checks/twin-job.js";
import { count, duration, oneLine, shorten } from "../support/text.js";

const CLEAR_LINE = "\r\x1b[2K";
const REDRAW_MS = 250;

export class ProgressLine {
  readonly #began = performance.now();
  #progress: TwinProgress | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isShown = false;
  /** Output that has not ended its line would be wiped out. */
  #isMidLine = false;

  update(progress: TwinProgress): void {
    if (!process.stderr.isTTY || process.env.TERM === "dumb") return;
    this.#progress = progress;
    this.#timer ??= setInterval(() => this.#draw(), REDRAW_MS).unref();
    this.#draw();
  }

  /** Prints above the line. */
  write(text: string): void {
    this.#clear();
    process.stderr.write(text);
    if (text !== "") this.#isMidLine = !text.endsWith("\n");
  }

  end(): void {
    clearInterval(this.#timer);
    this.#clear();
  }

  #draw(): void {
    if (!this.#progress || this.#isMidLine) return;
    const { twin, runs, steps, isShrinking } = this.#progress;
    const state = isShrinking
      ? "found a failure, shrinking"
      : `${count(runs, "sequence")}, ${count(steps, "step")}`;
    const line = `${oneLine(twin)}: ${state} (${duration(performance.now() - this.#began)})`;
    process.stderr.write(CLEAR_LINE + shorten(line, (process.stderr.columns || 80) - 1));
    this.#isShown = true;
  }

  #clear(): void {
    if (this.#isShown) process.stderr.write(CLEAR_LINE);
    this.#isShown = false;
  }
}
