// The machine's own Chromium, for the report's tests, its benchmark and its picture.

import type { Browser } from "playwright-core";
import { findProgram } from "../../dist/support/programs.js";

export function findChromium(): string | undefined {
  return ["chromium", "chromium-browser", "google-chrome"].map((name) => findProgram(name)).find(Boolean);
}

export async function launchChromium(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("Chromium is not installed. On Debian: apt-get install chromium.");
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath, args: ["--disable-gpu"] });
}
