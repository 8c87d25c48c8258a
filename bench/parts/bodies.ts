// The rate of `lackmus replay` on pages, and its memory on one body of 50 MB.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { listenOnLoopback } from "../../dist/systems/ports.js";
import { finish } from "../../dist/systems/process.js";
import type { Settings } from "../settings.ts";
import { percent, printTable } from "../support/figures.ts";
import { node, type Replayed, replayed } from "./replay.ts";

const PAGES = 2000;
const ROWS = 400_000;
const HOUR_MS = 3_600_000;

interface Case {
  type: string;
  old: string | Buffer;
  now?: string | Buffer;
  masks?: object[];
  exitCode?: number;
  coding?: string;
}

/** About 10 kB, with 290 elements. */
function page(took: number, indent = ""): string {
  const rows = Array.from(
    { length: 40 },
    (_, n) =>
      `<tr class="order">${indent}<td><input type="checkbox" name="picked" value="${n}"></td>${indent}` +
      `<td class="title"><a href="/orders/${n}/change/">The order number ${n}</a></td>${indent}` +
      `<td class="state">Waits for its payment</td><td class="total">${n}.99</td></tr>`,
  );
  const body = `<h1>Orders</h1><form method="post"><table id="orders">${rows.join(indent)}</table></form>`;
  return `<!doctype html><html><head><title>Orders</title></head><body>${body}<p id="took">${took} ms</p></body></html>`;
}

/** Each has about 125 bytes. */
function rows(took: number, wrong = -1): string[] {
  return Array.from({ length: ROWS }, (_, n) =>
    JSON.stringify({
      n,
      title: `The product number ${n}`,
      cents: n === wrong ? 0 : 1999,
      tags: ["new", "sale"],
      customer: { city: "Zürich" },
      took,
    }),
  );
}

const json = (lines: string[]): string => `{"total":${ROWS},"items":[${lines.join(",")}]}`;
const IGNORED = { as: "ignored", reason: "It varies" };

const PAGE_CASES: Record<string, Case> = {
  "The same bytes": { type: "text/html", old: page(1) },
  "Another layout, and a mask": {
    type: "text/html",
    old: page(1),
    now: page(2, "\n  "),
    masks: [{ path: "$.body.css(#took).text", ...IGNORED }],
  },
};

const LARGE_CASES: Record<string, () => Case> = {
  "JSON, equal": () => ({ type: "application/json", old: json(rows(1)) }),
  "JSON, equal, with gzip": () => {
    const old = json(rows(1));
    return { type: "application/json", old, now: gzipSync(old), coding: "gzip" };
  },
  "JSON, a mask in each row and one wrong value": () => ({
    type: "application/json",
    old: json(rows(1)),
    now: json(rows(2, ROWS / 2)),
    masks: [{ path: "$..took", ...IGNORED }],
    exitCode: 1,
  }),
  "JSON with one long string": () => ({
    type: "application/json",
    old: `{"data":"${"abcd".repeat(12.5e6)}"}`,
  }),
  "NDJSON with a line more": () => ({
    type: "application/x-ndjson",
    old: rows(1).join("\n"),
    now: rows(1).toSpliced(9, 0, "{}").join("\n"),
    exitCode: 1,
  }),
  Bytes: () => ({ type: "application/zip", old: Buffer.alloc(50e6, 0xff) }),
};

export async function measureBodies({ steps = PAGES, only }: Settings): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "lackmus-bench-"));
  let served: Case | undefined;
  const server = createServer((_, response) => {
    response.setHeader("content-encoding", served?.coding ?? "identity");
    response.setHeader("content-type", served?.type ?? "").end(served?.now ?? served?.old);
  });
  const origin = `http://127.0.0.1:${await listenOnLoopback(server)}`;
  const replay = (each: Case, exchanges: number): Promise<Replayed> => {
    const [file, rules] = ["recording.jsonl", "rules.json"].map((name) => join(folder, name)) as [
      string,
      string,
    ];
    writeFileSync(
      file,
      `{"lackmus":"recording","version":1,"origins":[]}\n${lineOf(each).repeat(exchanges)}`,
    );
    writeFileSync(rules, JSON.stringify({ masks: each.masks }));
    served = each;
    return replayed([file, "--target", origin, "--rules", rules], each.exitCode);
  };
  const chosen = <Value>(cases: Record<string, Value>): [string, Value][] =>
    Object.entries(cases).filter(([name]) => only.test(name));
  try {
    const rates: (string | number)[][] = [];
    const peaks: (string | number)[][] = [];
    for (const [name, each] of chosen(PAGE_CASES)) {
      const { ms, cpuMs } = await replay(each, steps);
      const rate = Math.round((1000 * steps) / ms);
      const bare = await bareRate(origin, steps);
      rates.push([name, bare, rate, percent(rate, bare), (cpuMs / steps).toFixed(1)]);
    }
    printTable(["Pages", "Bare loop, pages/s", "Replay, pages/s", "Share", "CPU ms a page"], rates);
    for (const [name, make] of chosen(LARGE_CASES)) {
      const each = make();
      const { mib, cpuMs } = await replay(each, 1);
      peaks.push([
        name,
        Math.round(Buffer.byteLength(each.old) / 1e6),
        Math.round((mib * 2 ** 20) / 1e6),
        (cpuMs / 1000).toFixed(1),
      ]);
    }
    printTable(["Body", "MB", "Peak resident memory, MB", "CPU s"], peaks);
  } finally {
    server.close();
    rmSync(folder, { recursive: true });
  }
}

function lineOf({ type, old }: Case): string {
  const stored = typeof old === "string" ? { text: old } : { base64: old.toString("base64") };
  const body = type === "application/json" ? `{"json":${old}}` : JSON.stringify(stored);
  const request = '{"method":"GET","url":"/","headers":{}}';
  return `{"request":${request},"response":{"status":200,"headers":{"content-type":"${type}"},"body":${body}}}\n`;
}

async function bareRate(origin: string, count: number): Promise<number> {
  const loop = `const client = new (await import("undici")).Client("${origin}");
    const startMs = performance.now();
    for (let n = 0; n < ${count}; n++) await (await client.request({ method: "GET", path: "/" })).body.text();
    console.log(performance.now() - startMs);
    await client.close();`;
  const { output } = await finish(node(["--input-type=module", "-e", loop]), HOUR_MS);
  return Math.round((1000 * count) / Number(output));
}
