// The machine's own Chromium and Firefox, for the report's tests, its benchmark and its picture.
// Neither looks up a name, so that their background services reach nothing.

import type { Browser } from "playwright-core";
import type { Browser as Firefox } from "puppeteer-core";
import { findProgram } from "../../dist/support/programs.js";

const firstOf = (...names: string[]): string | undefined =>
  names.map((name) => findProgram(name)).find(Boolean);

export const findChromium = (): string | undefined =>
  firstOf("chromium", "chromium-browser", "google-chrome");
export const findFirefox = (): string | undefined => firstOf("firefox-esr", "firefox");

export async function launchChromium(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("Chromium is not installed. On Debian: apt-get install chromium.");
  const { chromium } = await import("playwright-core");
  const offline = [
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  return chromium.launch({ executablePath, args: ["--disable-gpu", ...offline] });
}

/** Puppeteer drives it over WebDriver BiDi. Playwright needs commands that Firefox ESR lacks. */
export async function launchFirefox(): Promise<Firefox> {
  const { launch } = await import("puppeteer-core");
  const extraPrefsFirefox = {
    "network.dns.disabled": true,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": false,
    "network.connectivity-service.enabled": false,
  };
  return launch({ browser: "firefox", executablePath: findFirefox(), extraPrefsFirefox });
}
