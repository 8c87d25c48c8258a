// No temporary file stays beside a user's file, however the run ends.

import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { createFile, writeWhole } from "../../src/support/files.js";
import { COMMAND, project, REPOSITORY, run } from "../support/project.js";

const NODES = 20;
const cddSpec = (id) => ({
  Id: id,
  Payload: {
    Case: "SpecNode",
    Fields: { Item: { Title: "t", Intent: "i", Criteria: [{ Given: "a", When: "b", Then: "c" }] } },
  },
  Convergence: "Pending",
});
const draftsIn = (folder) => readdirSync(folder).filter((name) => name.endsWith(".tmp"));

/** The signal comes when the third draft is whole, and has not yet taken its place. */
async function signalled(signal, ...args) {
  const ids = Array.from({ length: NODES }, (_, index) => `spec-${index}`);
  const user = project({
    ...Object.fromEntries(ids.map((id) => [`.spot/${id}.json`, cddSpec(id)])),
    "signal.cjs": `
      const fs = require("node:fs");
      const { writeFileSync } = fs;
      let drafts = 0;
      fs.writeFileSync = (path, ...rest) => {
        writeFileSync(path, ...rest);
        if (/\\.tmp$/.test(path) && ++drafts === 3) process.kill(process.pid, "${signal}");
      };
      require("node:module").syncBuiltinESMExports();`,
  });
  const ended = await run(process.execPath, ["-r", "./signal.cjs", COMMAND, ...args], { cwd: user.root });
  expect(ended.signal).toBe(signal);
  return { user, converted: ids.filter((id) => !user.read(`.spot/${id}.json`).includes("Payload")).length };
}

test.each(["SIGTERM", "SIGHUP"])("%s ends a migration after the file at hand", async (signal) => {
  const { user, converted } = await signalled(signal, "migrate", "--write");
  expect([draftsIn(user.path(".spot")), converted]).toEqual([[], 3]);
});

test("so it does with new nodes", async () => {
  const { user } = await signalled("SIGINT", "derive-tests", "--write");
  expect(readdirSync(user.path(".spot"))).toHaveLength(NODES + 3);
});

test("after kill -9 the draft goes by itself", async () => {
  const { user, converted } = await signalled("SIGKILL", "migrate", "--write");
  await vi.waitUntil(() => draftsIn(user.path(".spot")).length === 0, { timeout: 60_000 });
  expect(converted).toBe(2);
});

test("a file that is written while a run is interrupted does not keep the process alive", async () => {
  const built = (file) => JSON.stringify(join(REPOSITORY, "dist", file));
  const user = project({
    "script.cjs": `
      require(${built("systems/cleanup.js")}).onInterrupt(() => require(${built("support/files.js")}).createFile("saved", "x"));
      process.kill(process.pid, "SIGTERM");
      setTimeout(() => {}, 20_000);`,
  });
  const { signal } = await run(process.execPath, ["script.cjs"], { cwd: user.root });
  expect([signal, readdirSync(user.root)]).toEqual(["SIGTERM", ["saved", "script.cjs"]]);
});

test("the next write removes the drafts of dead runs, and nothing else", async () => {
  const { stdout: dead } = await run("/bin/sh", ["-c", "printf $$"]);
  const id = "0b1f6f0e-8f0a-4c57-9d7e-3f1c2a4b5c6d";
  const others = [`.lackmus-${process.ppid}-${id}.tmp`, ".lackmus-notes.tmp"];
  const names = [...others, `.lackmus-${dead}-${id}.tmp`, `.lackmus-${id}.tmp`];
  const user = project(Object.fromEntries(names.map((name) => [name, "half"])));
  createFile(user.path("new"), "");
  expect(draftsIn(user.root).sort()).toEqual(others);
});

test("a private file is replaced by a private one", () => {
  const user = project({ private: "old" });
  writeWhole(user.path("private"), "new", 0o600);
  expect([user.read("private"), statSync(user.path("private")).mode & 0o777]).toEqual(["new", 0o600]);
});
