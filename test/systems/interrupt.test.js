// However a run ends, it leaves no process and no temporary folder.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { postgres } from "../../src/index.js";
import { need } from "../support/needs.js";
import { isRunning } from "../support/processes.js";
import { COMMAND, project, REPOSITORY, run, start, tempFolder } from "../support/project.js";
import { fixtureCommand, started } from "../support/systems.js";

const WAIT = { timeout: 120_000, interval: 50 };

const TWIN = `
  import { appendFileSync } from "node:fs";
  import { httpService, postgres, twin } from "lackmus";
  export default twin("endless", {
    model: () => ({}),
    system: httpService({ command: ${JSON.stringify(fixtureCommand("service.js"))}, env: { PID_FILE: "pids" }, database: postgres() }),
  }).operation("get", {
    model: () => ({ status: 200 }),
    real: (api) => appendFileSync("pids", process.pid + "\\n") ?? appendFileSync("running", "") ?? api.get("/"),
  });`;

const FILES = {
  "endless.twin.mjs": TWIN,
  "script.mjs":
    'import { runTwin } from "lackmus"; import twin from "./endless.twin.mjs"; console.log((await runTwin(twin, { runs: 1e9 })).verdict);',
  "lackmus.json": { specs: [], checks: { twin: { kind: "twin", files: ["*.twin.mjs"], runs: 1e9 } } },
};

async function running(args, { files = FILES, env } = {}) {
  const user = project(files).withPackages();
  const temp = tempFolder();
  const { child, ended } = start(process.execPath, args, { cwd: user.root, env: { TMPDIR: temp, ...env } });
  await expect.poll(() => user.has("running"), WAIT).toBe(true);
  const folders = readdirSync(temp);
  const postmasters = folders.flatMap((folder) =>
    existsSync(join(temp, folder, "data"))
      ? [readFileSync(join(temp, folder, "data", "postmaster.pid"), "utf8").split("\n")[0]]
      : [],
  );
  const leftovers = () => [
    ...readdirSync(temp),
    ...[...postmasters, ...user.read("pids").trim().split("\n")].filter(isRunning),
  ];
  return { child, ended, folders, leftovers };
}

const CALLERS = {
  "lackmus twin": [COMMAND, "twin"],
  "lackmus gate": [COMMAND, "gate"],
  runTwin: ["script.mjs"],
};

test.for([
  ["lackmus twin", "SIGINT"],
  ["lackmus gate", "SIGTERM"],
  ["runTwin", "SIGINT"],
])(
  "%s has cleaned up by the time that %s ends it, and gives no verdict",
  async ([caller, signal], context) => {
    need(context, "postgres");
    const { child, ended, folders, leftovers } = await running(CALLERS[caller]);
    expect(folders).toHaveLength(1);
    child.kill(signal);
    expect(await ended).toMatchObject({ signal, text: "" });
    expect(leftovers()).toEqual([]);
  },
);

test("the instances and the dependencies of a service are cleaned up too", async (context) => {
  for (const program of ["redis", "nats"]) need(context, program);
  const twin = TWIN.replace("httpService, postgres", "dataFolder, httpService, nats, redis")
    .replace(
      "database: postgres()",
      "instances: 2, dependencies: { DATA: dataFolder(), CACHE: redis(), BUS: nats() }",
    )
    .replace("real: (api) => ", "real: async (api) => (await noteRedis(api)) ?? ");
  const noteRedis = `const noteRedis = async (api) =>
    appendFileSync("pids", /process_id:(\\d+)/.exec(await api.dependencies.CACHE.command("INFO"))[1] + "\\n");`;
  const files = { ...FILES, "endless.twin.mjs": twin + noteRedis };
  const { child, ended, leftovers } = await running(CALLERS.runTwin, { files });
  child.kill("SIGINT");
  expect(await ended).toMatchObject({ signal: "SIGINT", text: "" });
  expect(leftovers()).toEqual([]);
});

test.for(["lackmus twin", "runTwin"])(
  "%s is cleaned up after, even if it is killed outright",
  async (caller, context) => {
    need(context, "postgres");
    const { child, leftovers } = await running(CALLERS[caller]);
    child.kill("SIGKILL");
    await expect.poll(leftovers, WAIT).toEqual([]);
  },
);

test("Ctrl-C drops the run's database from a named server", async (context) => {
  need(context, "postgres");
  const { handle: admin } = await started(postgres({ server: "local" }));
  const databases = () => admin.query("select from pg_database where datname like 'lackmus%'");
  const { child, ended } = await running(CALLERS["lackmus twin"], { env: { LACKMUS_POSTGRES: admin.url } });
  expect(await databases()).toHaveLength(1);
  child.kill("SIGINT");
  await ended;
  expect(await databases()).toHaveLength(0);
});

test("Ctrl-C stops a check's command with its children, and removes the report's folder", async () => {
  const suite = ": {report}; sleep 600 & echo $! > pids; touch running; wait";
  const { child, ended, folders, leftovers } = await running([COMMAND, "gate"], {
    files: { "lackmus.json": { specs: [], checks: { unit: { kind: "tests", run: suite } } } },
  });
  expect(folders).toHaveLength(1);
  child.kill("SIGINT");
  expect(await ended).toMatchObject({ signal: "SIGINT", text: "" });
  expect(leftovers()).toEqual([]);
});

test.each([
  ["child_process", "spawn", "process.js", 'startShell("sleep 600", { cwd: "." })'],
  ["fs", "mkdtempSync", "temp-folder.js", "createTempFolder()"],
])("a signal in the instant after %s.%s leaves nothing behind", async (builtin, name, file, call) => {
  const user = project({
    "script.cjs": `
      const builtin = require("node:${builtin}");
      const real = builtin.${name};
      builtin.${name} = (...args) => {
        const made = real(...args);
        require("node:fs").appendFileSync("pids", made.pid ? made.pid + "\\n" : "");
        if (!globalThis.wasSent) globalThis.wasSent = process.kill(process.pid, "SIGTERM");
        return made;
      };
      require(${JSON.stringify(join(REPOSITORY, "dist", "systems", file))}).${call};
      setInterval(() => {}, 1000);`,
  });
  const temp = tempFolder();
  const { signal } = await run(process.execPath, ["script.cjs"], { cwd: user.root, env: { TMPDIR: temp } });
  // The first process is the command; a second is the shell that cleans up after a crash.
  const commands = user.read("pids").split("\n", 1).filter(Boolean).filter(isRunning);
  for (const pid of commands) process.kill(-pid, "SIGKILL");
  expect([signal, commands, readdirSync(temp)]).toEqual(["SIGTERM", [], []]);
});
