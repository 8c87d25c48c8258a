// Runs correct systems for a long time. Any verdict but green is a false alarm.

import { runTwin, type TwinResult } from "lackmus";
import type { Definition } from "../../dist/twin/definition.js";
import type { Domain } from "../domain.ts";
import type { Settings } from "../settings.ts";
import { alert, printTable, sum } from "../support/figures.ts";
import { withPostgres, withWallet } from "../support/real-wallet.ts";
import { define, twinOf } from "../support/twins.ts";

const STEPS = 100_000;
/** Each line gets all the steps, shared evenly among its systems and concurrencies. */
const MODES = [[1], [2, 4, 8]];

type Row = (string | number)[];

export async function measureAlarms(domains: Domain[], settings: Settings): Promise<void> {
  const inMemory = domains.filter(({ name }) => settings.only.test(name)).map((domain) => define(domain));
  const rows = await rowsFor(`${inMemory.length} in memory`, inMemory, settings);
  if (settings.realWallet) {
    const real = (): Promise<Row[]> =>
      withWallet(undefined, ({ definition, root }) =>
        rowsFor("The real wallet", [definition], settings, root),
      );
    rows.push(...(await withPostgres(real)));
  }
  printTable(["Systems", "Concurrency", "Runs", "Steps", "Overlapping groups", "Not green"], rows);
}

async function rowsFor(
  label: string,
  twins: Definition[],
  settings: Settings,
  root?: string,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (const concurrencies of MODES) {
    const steps = Math.ceil((settings.steps ?? STEPS) / twins.length / concurrencies.length);
    for (const concurrency of concurrencies) {
      const options = { seed: settings.firstSeed, steps, concurrency, root };
      const results: TwinResult[] = [];
      for (const twin of twins) results.push(await runTwin(twinOf(twin), options));
      const alarms = results.filter(({ verdict }) => verdict !== "green");
      for (const { verdict, report } of alarms) alert(`A correct system is ${verdict}.\n${report}`);
      const [sent, groups] = [results.map((each) => each.steps), results.map(({ reach }) => reach.groups)];
      rows.push([label, concurrency, results.length, sum(sent), sum(groups), alarms.length]);
    }
  }
  return rows;
}
