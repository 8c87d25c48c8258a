// Records the old release anew: starts it behind the proxy, and sends traffic.js through.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const [out = "parity/npm.jsonl"] = process.argv.slice(2);
const flags = ["--start", "node server.js 5", "--listen", "0", "--out", out, "--force"];
const recorder = spawn(process.execPath, ["../../bin/lackmus.js", "record", ...flags], {
  stdio: ["ignore", "inherit", "pipe"],
});
const ended = once(recorder, "exit");
createInterface(recorder.stderr).on("line", (line) => {
  console.error(line);
  const [, proxy] = /^Listening on (\S+)/.exec(line) ?? [];
  if (!proxy) return;
  try {
    execFileSync(process.execPath, ["traffic.js", proxy], { stdio: "inherit" });
  } finally {
    recorder.kill("SIGINT");
  }
});
process.exit((await ended)[0]);
