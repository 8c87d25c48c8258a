// Makes docs/report.png from a real run: the wallet with a planted fault and a reworded criterion, under guard.
// It needs git and Chromium. Run it with `npm run picture`.

import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { launchChromium } from "../test/support/browsers.ts";

const folder = mkdtempSync(join(tmpdir(), "lackmus-picture-"));
const [wallet, report] = [join(folder, "wallet"), join(folder, "report.html")];
const options = {
  cwd: wallet,
  env: { ...process.env, XDG_STATE_HOME: join(folder, "state") },
  stdio: "inherit",
};
const git = (...args) =>
  execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.invalid", ...args], options);
const lackmus = (...args) =>
  spawnSync(process.execPath, [resolve("bin/lackmus.js"), ...args], options).status;

function measure() {
  cpSync("examples/wallet", wallet, { recursive: true, filter: (path) => basename(path) !== "node_modules" });
  symlinkSync(resolve("node_modules"), join(wallet, "node_modules"));
  writeFileSync(join(wallet, ".gitignore"), "node_modules\n");
  for (const args of [
    ["init", "-q"],
    ["add", "-A"],
    ["commit", "-qm", "Base"],
  ])
    git(...args);
  git("apply", "faults/balance-cache.patch");
  const spec = join(wallet, ".spot", "spec-spend.json");
  writeFileSync(spec, readFileSync(spec, "utf8").replace("409", "409 or 200"));
  if (lackmus("gate", "--base", "HEAD") !== 3) throw new Error("The gate did not ask for a person.");
  lackmus("report", "--out", report);
}

try {
  measure();
  const browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 1180, height: 1000 }, timezoneId: "UTC" });
  await page.goto(pathToFileURL(report).href);
  const { y, height } = await page.locator("#counterexamples table").last().boundingBox();
  await page.screenshot({
    path: "docs/report.png",
    fullPage: true,
    clip: { x: 0, y: 0, width: 1180, height: y + height + 12 },
  });
  await browser.close();
} finally {
  rmSync(folder, { recursive: true, force: true });
}
