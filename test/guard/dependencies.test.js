// A service's dependencies under guard.

import { expect, test } from "vitest";
import { httpFake, httpService } from "../../src/index.js";
import { checkProtected } from "../../src/twin/live/protection.js";
import { mathProject } from "../support/guarded.js";
import { need } from "../support/needs.js";
import { project } from "../support/project.js";

const SERVER = `
  import { appendFileSync } from "node:fs";
  import { createServer } from "node:http";
  import { connect } from "node:net";
  const { PORT, DATA, CACHE, BUS, FAKE } = process.env;
  const [cache, bus] = [CACHE, BUS].map((url) => connect(new URL(url).port, "127.0.0.1").resume());
  bus.write('CONNECT {"verbose":false}\\r\\n');
  createServer(async (request, response) => {
    if (request.method === "POST") {
      appendFileSync(DATA + "/log", "x");
      cache.write("APPEND log x\\r\\n");
      bus.write("PUB log 1\\r\\nx\\r\\n");
      await fetch(FAKE, { method: "POST", body: "x" });
    }
    response.end();
  }).listen(PORT, "127.0.0.1");`;

const TWIN = `
  import { readFileSync, writeFileSync } from "node:fs";
  import { dataFolder, httpFake, httpService, nats, redis, twin } from "lackmus";
  const dependencies = {
    DATA: dataFolder({ prepare: (path) => writeFileSync(path + "/log", "") }),
    CACHE: redis(),
    BUS: nats({ subjects: ["log"] }),
    FAKE: httpFake({ state: () => [], answer: (log, { body }) => ({ body: log.push(body) }) }),
  };
  export default twin("log", { model: () => ({ count: 0 }), system: httpService({ command: "node src/server.js", dependencies }) })
    .operation("write", { model: (model) => ++model.count && { status: 200 }, real: (api) => api.post("/"), onFailure: "skip" })
    .observe("copies", {
      eventually: { timeoutMs: 30000 },
      model: ({ count }) => [count, count, count, count],
      real: async ({ dependencies: { DATA, CACHE, BUS, FAKE } }) =>
        [readFileSync(DATA.path + "/log").length, await CACHE.command("STRLEN", "log"), (await BUS.messages()).length, FAKE.length],
    });`;

test("a service in the sandbox reaches every kind of dependency", async (context) => {
  for (const program of ["bwrap", "git", "redis", "nats"]) need(context, program);
  const twin = { kind: "twin", files: ["twin/*.twin.js"], runs: 2, concurrency: 1 };
  const user = mathProject({
    "lackmus.json": { specs: [], checks: { twin } },
    "src/server.js": SERVER,
    "twin/log.twin.js": TWIN,
  }).commit();
  const result = await user.json("gate", "--base", "HEAD", "--sandbox", "required");
  expect(result, result.text).toMatchObject({ code: 0, guard: { level: "sandbox", alarms: [] } });
});

test("a service that an old system depends on is part of the oracle", async () => {
  const { root } = project({
    "old/shop.js": "",
    "rates/server.js": 'import "./table.js";',
    "rates/table.js": "",
  });
  const RATES = httpService({ command: "node server.js", cwd: "rates" });
  const FAKE = httpFake({ state: () => ({}), answer: () => ({}) });
  const oracle = httpService({ command: "node old/shop.js", dependencies: { FAKE, RATES } });
  await expect(
    checkProtected({ name: "shop", oracle }, { root }, (path) => !path.includes("/old/")),
  ).rejects.toThrow("not protected: rates/server.js, rates/table.js.");
});
