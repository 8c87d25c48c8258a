// Temporary projects, and the built command run in them as a user would.

import { spawn } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { runInProcess } from "./in-process.js";

export const REPOSITORY = join(import.meta.dirname, "..", "..");
export const COMMAND = join(REPOSITORY, "bin", "lackmus.js");
export const FIXTURES = join(REPOSITORY, "test", "fixtures");

export function tempFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "lackmus test é ")));
  // Postgres runs as another user under root, and has to pass through.
  fs.chmodSync(folder, 0o755);
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

function environmentWith(env) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(VITEST|LACKMUS_POSTGRES|LACKMUS_ATTEMPT|NODE_ENV|npm_)/.test(name),
  );
  return { ...Object.fromEntries(inherited), ...env };
}

export function start(file, args, { cwd, env } = {}) {
  const child = spawn(file, args, { cwd, env: environmentWith(env), stdio: ["ignore", "pipe", "pipe"] });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const ended = new Promise((resolve, reject) => {
    child.on("error", reject);
    child.on("close", (code, signal) =>
      resolve({ code, signal, ...output, text: output.stdout + output.stderr }),
    );
  });
  return { child, ended };
}

export const run = (file, args, options) => start(file, args, options).ended;

let isInProcess = false;

/** From here on, this test file's `lackmus` and `json` start no process for the command. Checks still get theirs. */
export function callInProcess() {
  isInProcess = true;
}

function call(args, { root: cwd, env }) {
  return isInProcess
    ? runInProcess([process.execPath, COMMAND, ...args], { cwd, env: environmentWith(env) })
    : run(process.execPath, [COMMAND, ...args], { cwd, env });
}

/** `files` maps paths to text, bytes, or a value to write as JSON. */
export function project(files = {}) {
  const root = tempFolder();
  const self = {
    root,
    env: {},
    path: (file) => join(root, file),
    read: (file) => fs.readFileSync(join(root, file), "utf8"),
    has: (file) => fs.existsSync(join(root, file)),
    write(more) {
      for (const [file, content] of Object.entries(more)) {
        fs.mkdirSync(dirname(join(root, file)), { recursive: true });
        const isRaw = typeof content === "string" || Buffer.isBuffer(content);
        fs.writeFileSync(join(root, file), isRaw ? content : JSON.stringify(content, null, 2));
      }
      return self;
    },
    /** Lends the project this repository's packages. */
    withPackages() {
      fs.symlinkSync(join(REPOSITORY, "node_modules"), join(root, "node_modules"));
      return self;
    },
    /** Every file with its content, to show that nothing changed. */
    snapshot() {
      const all = fs
        .readdirSync(root, { recursive: true })
        .filter((file) => fs.statSync(join(root, file)).isFile());
      return Object.fromEntries(all.map((file) => [file, fs.readFileSync(join(root, file), "latin1")]));
    },
    lackmus: (...args) => call(args, self),
    async json(...args) {
      const result = await self.lackmus(...args, "--json");
      return { ...result, ...JSON.parse(result.stdout) };
    },
  };
  return self.write(files);
}

export function convergenceOf({ nodes }) {
  return Object.fromEntries(nodes.map(({ id, convergence }) => [id, convergence]));
}
