// The report at 10,000 nodes in Chromium, beside a plain HTML table of the same nodes with the plainest search.

import { spawnSync } from "node:child_process";
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { createTempFolder } from "../../dist/systems/temp-folder.js";
import { findChromium, launchChromium } from "../../test/support/browsers.ts";
import type { Settings } from "../settings.ts";
import { alert, median, printTable } from "../support/figures.ts";
import { COMMAND } from "../support/places.ts";

const [SPECS, CRITERIA_EACH] = [500, 19];
const PAINTED =
  "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))";
const TYPE = (text: string): string => `{
  const [field, began] = [document.querySelector("input"), performance.now()];
  field.value = ${JSON.stringify(text)};
  field.dispatchEvent(new Event("input"));
  ${PAINTED}.then((ended) => ended - began);
}`;
const MEASURES = ["Open, until it is drawn", "A search that leaves one spec", "Clearing the search"];

interface Row {
  id: string;
  convergence: string;
  title: string;
}

export async function measureReportPage({ seeds: repeats = 5 }: Settings): Promise<void> {
  if (!findChromium()) return console.log("Skipped: Chromium is not installed.\n");
  const { path: folder, remove } = createTempFolder();
  const browser = await launchChromium();
  try {
    const [report, table] = [join(folder, "report.html"), join(folder, "table.html")];
    const nodes = writeReport(folder, report);
    writeFileSync(table, tableOf(nodes));
    const [ours, theirs]: [number[][], number[][]] = [[], []];
    for (let round = 0; round < repeats; round++) {
      ours.push(await timesOf(browser, report, ".overview"));
      theirs.push(await timesOf(browser, table, "tr"));
    }
    printTable(
      [`${nodes.length.toLocaleString("en-US")} nodes`, "Report, ms", "Plain table, ms", "Ratio"],
      MEASURES.map((name, index) => {
        const [own = 0, peer = 0] = [ours, theirs].map((rounds) =>
          median(rounds.map((times) => times[index] ?? Number.NaN)),
        );
        return [name, Math.round(own), Math.round(peer), (own / peer).toFixed(2)];
      }),
    );
    console.log(`The report has ${(statSync(report).size / 1e6).toFixed(1)} MB.\n`);
  } finally {
    await browser.close();
    await remove();
  }
}

/** From a real gate, in which one test in 200 fails. */
function writeReport(folder: string, file: string): Row[] {
  const root = join(folder, "project");
  mkdirSync(join(root, ".spot"), { recursive: true });
  const cases: string[] = [];
  for (let spec = 0; spec < SPECS; spec++) {
    const criteria = Array.from({ length: CRITERIA_EACH }, (_, index) => {
      const id = `REQ-${spec}-${index}`;
      cases.push(
        `<testcase name="[spot: ${id}] holds">${cases.length % 200 === 0 ? "<failure/>" : ""}</testcase>`,
      );
      return { id, given: `an order in area ${spec}`, when: "it is paid", then: `rule ${index} holds` };
    });
    const node = { id: `spec-${spec}`, kind: "spec", title: `Area ${spec}`, criteria };
    writeFileSync(join(root, ".spot", `${node.id}.json`), JSON.stringify(node));
  }
  writeFileSync(join(root, "cases.xml"), `<testsuite>${cases.join("\n")}</testsuite>`);
  writeFileSync(
    join(root, "lackmus.json"),
    JSON.stringify({ checks: { unit: { kind: "tests", run: "cp cases.xml {report}" } } }),
  );
  const options = {
    cwd: root,
    env: { ...process.env, XDG_STATE_HOME: join(folder, "state") },
    maxBuffer: 2 ** 28,
  };
  const { stdout } = spawnSync(process.execPath, [COMMAND, "gate", "--json"], options);
  const { status, stderr } = spawnSync(process.execPath, [COMMAND, "report", "--out", file], options);
  if (status !== 0) alert(`No report was written: ${stderr}`);
  return JSON.parse(String(stdout)).nodes;
}

function tableOf(nodes: Row[]): string {
  const rows = nodes.map(({ id, convergence, title }) => `<tr><td>${convergence}<td>${id}<td>${title}`);
  const search =
    "for (const row of document.querySelectorAll('tr')) row.hidden = !row.textContent.includes(this.value)";
  return `<!doctype html><input oninput="${search}"><table>${rows.join("\n")}</table>`;
}

async function timesOf(browser: Browser, file: string, drawn: string): Promise<number[]> {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(file).href);
  const times: number[] = [];
  for (const script of [PAINTED, TYPE("REQ-123-"), TYPE("")]) times.push(await page.evaluate<number>(script));
  if ((await page.locator(drawn).count()) === 0) alert(`${file} did not draw its nodes.`);
  await page.close();
  return times;
}
