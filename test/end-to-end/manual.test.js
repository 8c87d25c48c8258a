// The manual's examples, run as they stand.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { configSchema } from "../../src/config/schema.js";
import { TEST_COMMANDS } from "../../src/scaffold/runners.js";
import { nodeSchema } from "../../src/spec/nodes.js";
import { project, REPOSITORY, run } from "../support/project.js";

const page = (name) => readFileSync(join(REPOSITORY, "docs", name), "utf8");
const firstBlock = (name, language) => page(name).split(`\`\`\`${language}\n`)[1].split("```")[0];

const SERVER = `
  import { createServer } from "node:http";
  const balances = [];
  createServer(async (request, response) => {
    const [, , id, action] = request.url.split("/");
    const answer = (status, body) => response.writeHead(status).end(JSON.stringify(body));
    if (request.url === "/accounts") return answer(201, { id: balances.push(0) - 1 });
    if (balances[id] === undefined) return answer(404, {});
    if (action === "credit") balances[id] += JSON.parse(Buffer.concat(await request.toArray())).amount;
    answer(200, { balance: balances[id] });
  }).listen(process.env.PORT, "127.0.0.1");`;

test("the first twin is green on a service that fits it, and has no type error", async () => {
  const user = project({
    "package.json": { type: "module" },
    "server.js": SERVER,
    "twin/wallet.twin.ts": firstBlock("twins.md", "ts"),
  }).withPackages();
  const { code, text } = await user.lackmus("twin", "--runs", "5");
  expect(code, text).toBe(0);
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--types", "node", "--skipLibCheck"];
  expect(
    await run(user.path("node_modules/.bin/tsc"), [...flags, "twin/wallet.twin.ts"], { cwd: user.root }),
  ).toMatchObject({ code: 0, text: "" });
});

test("the example node and config are valid, and the runners' commands are those of init", () => {
  expect(nodeSchema.safeParse(JSON.parse(firstBlock("specs.md", "json"))).error).toBeUndefined();
  expect(configSchema.safeParse(JSON.parse(firstBlock("gate.md", "json"))).error).toBeUndefined();
  for (const command of Object.values(TEST_COMMANDS)) expect(page("adopting.md")).toContain(command);
});
