import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { conceal } from "../../src/output/conceal.js";
import { startWorker } from "../../src/systems/worker.js";
import { project, REPOSITORY } from "../support/project.js";

const built = (file) => JSON.stringify(pathToFileURL(join(REPOSITORY, "dist", file)));

/** `body` is that of the worker's function, which has `job` and a promise of the first `command`. */
function start(body, options) {
  const { root, path } = project({
    "worker.mjs": `import { execSync } from "node:child_process";
      import { learnSecret } from ${built("output/conceal.js")};
      import { mistake } from ${built("support/errors.js")};
      import { tellParent } from ${built("support/parent.js")};
      import { serveJob } from ${built("systems/worker.js")};
      let onCommand;
      const command = new Promise((resolve) => (onCommand = resolve));
      await serveJob(async (job) => { ${body} }, onCommand);`,
  });
  const updates = [];
  const worker = startWorker({
    script: pathToFileURL(path("worker.mjs")),
    job: { seed: 918273645 },
    cwd: root,
    timeoutMs: 200_000,
    onUpdate: (update) => updates.push(update),
    describeCrash: (what) => ({ message: `It ${what}`, fix: "Mend it." }),
    ...options,
  });
  return { ...worker, updates };
}

test("a worker gets its job and commands, and sends updates of any size and a result", async () => {
  const worker = start(`setInterval(() => {}, 1000);
    tellParent({ update: "é\\n".repeat(1e6) });
    return [job.seed, await command];`);
  worker.send("stop");
  expect(await worker.reply).toEqual({ result: [918273645, "stop"] });
  expect(worker.updates).toEqual(["é\n".repeat(1e6)]);
});

test("a user's mistake comes back as problems", async () => {
  expect(await start('throw mistake("No.", "Do.");').reply).toEqual({
    problems: [{ message: "No.", fix: "Do." }],
  });
});

test("what was sent just before a kill arrives, and a secret is concealed from then on", async () => {
  const worker = start(`learnSecret("KEY", "k3y-0f-7he-w0rker");
    tellParent({ update: 1 });
    process.kill(process.pid, "SIGKILL");`);
  expect((await worker.reply).problems[0].message).toBe("It was ended by SIGKILL before it had a result.");
  expect([worker.updates, conceal("k3y-0f-7he-w0rker")]).toEqual([[1], "{{KEY}}"]);
});

test("a result counts only if the worker then exits with 0", async () => {
  const { reply } = start("tellParent({ result: 1 }); process.exit(3);");
  expect((await reply).problems[0].message).toMatch(/^It exited with code 3/);
});

test("a worker whose time has run out has no reply", async () => {
  expect(await start("for (;;);", { timeoutMs: 300 }).reply).toBeUndefined();
});

test("a child of the worker has no channel to the parent, and the job is in no argument or variable", async () => {
  const { reply, updates } = start(`
    const written = execSync(\`(echo '{"update":1}' >&4) 2>/dev/null || echo closed\`, { encoding: "utf8" });
    return [written.trim(), JSON.stringify([process.argv, process.env]).includes(job.seed)];`);
  expect([await reply, updates]).toEqual([{ result: ["closed", false] }, []]);
});
