// One line on a terminal that shows how far a run is. Anywhere else it shows nothing.

import type { TwinProgress } from "../checks/twin-job.js";
import { count, duration, oneLine, printable, shorten } from "../support/text.js";
import { isLogGuarded, tell } from "./outcome.js";

const CLEAR_LINE = "\r\x1b[2K";
const REDRAW_MS = 250;
const MAX_HELD_CHARS = 65_536;

export class ProgressLine {
  readonly #began = performance.now();
  #progress: TwinProgress | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isShown = false;
  /** Output that has not ended its line would be wiped out. */
  #isMidLine = false;
  #held = "";

  update(progress: TwinProgress): void {
    if (!process.stderr.isTTY || process.env.TERM === "dumb") return;
    this.#progress = progress;
    this.#timer ??= setInterval(() => this.#draw(), REDRAW_MS).unref();
    this.#draw();
  }

  /** Prints above the line. */
  write(text: string): void {
    this.#clear();
    if (isLogGuarded()) {
      this.#tellWholeLines(text);
      return;
    }
    const plain = printable(text);
    process.stderr.write(plain);
    if (plain !== "") this.#isMidLine = !plain.endsWith("\n");
  }

  end(): void {
    clearInterval(this.#timer);
    this.#clear();
    if (this.#held !== "") this.#tellWholeLines("\n");
  }

  /** A workflow command may come in two pieces, each of which looks harmless. */
  #tellWholeLines(text: string): void {
    const all = this.#held + text;
    const end = all.length > MAX_HELD_CHARS ? all.length : all.lastIndexOf("\n") + 1;
    this.#held = all.slice(end);
    if (end > 0) tell(all.slice(0, end).replace(/\r?\n$/, ""));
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
