// The search for an order, held against known verdicts.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { endingsOf } from "../core/step/register.js";
import { needSampleData, SAMPLE_DATA } from "../support/needs.js";

function parseJepsenLog(text) {
  const [calls, open] = [[], new Map()];
  const events = text.matchAll(/ - (\d+)\s+:(\w+)\s+:(\w+)\s+\[?([\w:-]+) ?(\d*)/g);
  for (const [time, [, client, event, kind, value, to]] of [...events].entries()) {
    if (event === "invoke") open.set(client, calls[calls.push({ kind, value, to, began: time }) - 1]);
    else if (value !== ":timed-out")
      Object.assign(open.get(client), { value, succeeded: event === "ok", ended: time });
  }
  return calls;
}

test("gives the known verdict on each of Jepsen's histories of etcd", (context) => {
  needSampleData(context);
  const read = (file) => readFileSync(join(SAMPLE_DATA, "histories", file), "utf8");
  const rows = read("expected.tsv").trim().split("\n").slice(1);
  const verdicts = rows
    .map((row) => row.split("\t")[0])
    .map((file) => `${file}\t${!endingsOf(parseJepsenLog(read(file))).next().done}`);
  expect(verdicts).toHaveLength(102);
  expect(verdicts).toEqual(rows);
});
