// `derive-twin`: a live twin from a recording, and from what an OpenAPI file adds.

import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { stringify as toYaml } from "yaml";
import * as library from "../../src/index.js";
import { NO_RULES } from "../../src/parity/rules/rules.js";
import { draftOf } from "../../src/scaffold/live-twin/draft.js";
import { readOpenApi } from "../../src/scaffold/live-twin/openapi/document.js";
import { renderTwin } from "../../src/scaffold/live-twin/render.js";
import { createHttpApi } from "../../src/systems/http-api.js";
import { LAUNCH } from "../../src/systems/system.js";
import { conclude } from "../../src/twin/conclude.js";
import { loadTwins } from "../../src/twin/load.js";
import { runDefinition } from "../../src/twin/run.js";
import { SECRETS, shop } from "../fixtures/legacy-shop.js";
import { exchange, opened, raw, recorded, recordingText, serve } from "../support/parity.js";
import { callInProcess, FIXTURES, project, run } from "../support/project.js";

callInProcess();

async function shopping({ origin }) {
  const send = async (call, body, headers) => {
    const [method, path] = call.split(" ");
    const isJson = body && !(body instanceof URLSearchParams);
    return fetch(origin + path, {
      method,
      headers: { ...headers, ...(isJson && { "content-type": "application/json" }) },
      body: isJson ? JSON.stringify(body) : body,
    });
  };
  const json = async (...call) => (await send(...call)).json();
  await json("GET /products");
  const users = { ada: SECRETS.LACKMUS_SECRET_PASSWORD, bob: SECRETS.LACKMUS_SECRET_PASSWORD_2 };
  for (const [at, [user, password]] of Object.entries(users).entries()) {
    const headers = { authorization: `Bearer ${(await json("POST /login", { user, password })).token}` };
    const order = { items: [{ productId: 7 + at, quantity: 1 + at }], address: "1 Main Street" };
    const { id } = await json("POST /orders", order, headers);
    await json(`GET /orders/${id}`, undefined, headers);
    await json(at === 0 ? "GET /orders" : "GET /orders?limit=5", undefined, headers);
    await send(`DELETE /orders/${id}`, undefined, headers);
  }
  await json("GET /stats", undefined, { "x-api-key": SECRETS.LACKMUS_SECRET_X_API_KEY });
  const page = await send("GET /contact");
  const form = new URLSearchParams({
    csrf_token: /value="(.*?)"/.exec(await page.text())[1],
    subject: "Hello",
  });
  await json("POST /contact", form, { cookie: page.headers.get("set-cookie").split(";")[0] });
  const query = "mutation Write($text: String) { createNote(text: $text) { id text } }";
  const { data } = await json("POST /graphql", { query, variables: { text: "Buy milk" } });
  await json("POST /graphql", { query: `{ note(id: ${data.createNote.id}) { id text } }` });
  const { result } = await json("POST /rpc", {
    jsonrpc: "2.0",
    id: 1,
    method: "notes.create",
    params: ["Call Bob"],
  });
  await json("POST /rpc", { jsonrpc: "2.0", id: 2, method: "notes.delete", params: [result] });
}

const REFUND = {
  openapi: "3.1.0",
  security: [{ bearer: [] }],
  components: { securitySchemes: { bearer: { type: "http", scheme: "bearer" } } },
  paths: {
    "/orders/{id}": { get: {} },
    "/reset": { post: {} },
    "/admin/{task}": { post: {} },
    "/orders/{id}/refund": {
      post: {
        parameters: [{ name: "id", in: "path", schema: { type: "integer" } }],
        requestBody: { content: { "application/json": { schema: { $ref: "parts.yaml#/Refund" } } } },
      },
    },
  },
};
const PARTS = {
  Refund: { required: ["amount"], properties: { amount: { type: "integer", minimum: 1, maximum: 50 } } },
};
const SHOP = join(FIXTURES, "legacy-shop.js");
const FLAGS = ["--oracle", "node shop.mjs", "--start", "node shop.mjs", "--out", "twin/shop.twin.ts"];

/** The systems of a twin, in this process. */
function serviceOf(make) {
  const own = new WeakMap();
  return {
    // Else the run would measure the coverage of this whole process.
    [LAUNCH]: [],
    start() {
      const url = `http://127.0.0.1:${serviceOf.ports++}`;
      const send = async ({ method, path, headers, body = "" }) => {
        const answer = own.get(api)({ method, url: path, headers, text: String(Buffer.from(body)) });
        const bytes = Buffer.from(answer.bytes ?? JSON.stringify(answer.body) ?? "");
        return {
          status: answer.status ?? 200,
          headers: { "content-type": "application/json", ...answer.headers },
          body: bytes,
        };
      };
      const api = createHttpApi(() => ({ url, send }));
      return api;
    },
    reset: (api) => void own.set(api, make()),
  };
}
serviceOf.ports = 1000;

async function runOn(definition, old, now, steps, seed = 1) {
  const twin = { ...definition, oracle: serviceOf(old), system: serviceOf(now) };
  return conclude(await runDefinition(twin, { budget: { seed, steps, shrinkTimeMs: 1 }, repeat: () => "" }));
}

async function expectNoTypeError(source) {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: "nodenext",
    types: ["node"],
    skipLibCheck: true,
  };
  const files = {
    "package.json": { type: "module" },
    "tsconfig.json": { compilerOptions },
    "a.twin.ts": source,
  };
  const user = project(files).withPackages();
  expect((await run(user.path("node_modules/.bin/tsc"), [], { cwd: user.root })).text).toBe("");
}

describe("from the recording of a shop", () => {
  let derived;
  const derive = async () => {
    const { text } = await recorded(await serve(shop()), shopping);
    const user = project({ "shop.jsonl": text, "api.yaml": toYaml(REFUND), "parts.yaml": toYaml(PARTS) });
    copyFileSync(SHOP, user.path("shop.mjs"));
    user.env = SECRETS;
    const more = [
      "--openapi",
      "api.yaml",
      "--reset",
      "POST /reset",
      "--steps",
      "200",
      "--exclude",
      "/admin/*",
    ];
    const result = await user.json("derive-twin", "shop.jsonl", ...FLAGS, ...more);
    expect(result.code, result.text).toBe(0);
    Object.assign(process.env, SECRETS);
    const [definition] = await loadTwins(user.path("twin/shop.twin.ts"), library);
    return { result, definition, source: user.read("twin/shop.twin.ts") };
  };
  const once = () => {
    derived ??= derive();
    return derived;
  };

  test("it has each operation once, masks for what varies, no secret, and no type error", async () => {
    const { result, source } = await once();
    expect(result.operations).toEqual([
      ...["GET /products", "POST /login", "POST /orders", "GET /orders/{order}", "GET /orders"],
      ...["DELETE /orders/{order}", "GET /stats", "GET /contact", "POST /contact"],
      ...["Write", "note", "notes.create", "notes.delete", "POST /orders/{order}/refund"],
    ]);
    expect(result.unseen).toEqual(["POST /orders/{id}/refund"]);
    expect(result.leftOut.map(({ what }) => what)).toEqual(["POST /login with no body.user"]);
    expect(result.variables).toEqual(Object.keys(SECRETS));
    expect(new Set(result.masks.map(({ as }) => as))).toEqual(new Set(["id", "timestamp", "unordered"]));
    for (const secret of Object.values(SECRETS)) expect(source).not.toContain(secret);
    await expectNoTypeError(source);
  });

  test("a rewrite with other ids is green, and is asked what the recording never asked", async () => {
    const exposed = new Set();
    const rewrite = () => shop({ idsFrom: 500, has: (fault) => void exposed.add(fault) });
    const faults = [...readFileSync(SHOP, "utf8").matchAll(/has\("(.*?)"\)/g)].map(([, fault]) => fault);
    for (let seed = 1; seed <= 10 && exposed.size < faults.length; seed++) {
      const { verdict, report } = await runOn((await once()).definition, shop, rewrite, 400, seed);
      expect(verdict, report).toBe("green");
    }
    expect([faults.length, exposed]).toEqual([9, new Set(faults)]);
  });

  test("its masks hide no regression", async () => {
    const rewrite = () => shop({ has: (fault) => fault === "a deleted order is read" });
    const { counterexample, report } = await runOn((await once()).definition, shop, rewrite, 4000);
    expect(counterexample?.differences[0], report).toMatchObject({ expected: "404" });
  });
});

function sourceFor(lines, openapi) {
  const options = { name: "api", commands: { oracle: "old", system: "new" }, rules: NO_RULES, openapi };
  return renderTwin(draftOf([opened(recordingText(lines))], options).draft);
}

/** The requests that the twin sends to the old system. */
async function sentBy(source, answer = () => ({ body: {} }), steps = 60) {
  const [definition] = await loadTwins(project({ "api.twin.ts": source }).path("api.twin.ts"), library);
  const sent = [];
  const old = (request) => sent.push(request) && answer(request);
  const { verdict, report } = await runOn(
    definition,
    () => old,
    () => answer,
    steps,
  );
  expect(verdict, `${report}\n${source}`).toBe("green");
  return sent;
}

test("any text stays text, and a body keeps its form", async () => {
  const text = `\`\${process.exit(1)}\` */ \\ " \u2028 $`;
  const body = JSON.parse(
    `{"__proto__":{"class":true},"a b":${JSON.stringify(text)},"send":[null,1.5],"big":"x"}`,
  );
  const multipart = '--b0undary\r\nContent-Disposition: form-data; name="f"\r\n\r\n\xff\r\n--b0undary--\r\n';
  const sent = await sentBy(
    sourceFor([
      exchange(`POST /${encodeURIComponent(text)}/12?a=1&a=2`, {}, { body }),
      exchange("PUT /tag", {}, { body: "1.0" }),
      exchange("PUT /xml", {}, raw("<a>`1`</a>", "text/xml")),
      exchange(
        "PUT /file",
        {},
        raw(Buffer.from(multipart, "latin1"), "multipart/form-data; boundary=b0undary"),
      ),
      exchange("GET /events", raw("data: 1\n\n", "text/event-stream")),
      exchange("GET /app.css", raw("a {}", "text/css")),
    ]),
  );
  const texts = sent.map(({ url, text }) => `${decodeURIComponent(url.split("?")[0])} ${text}`);
  expect(texts).toContain(`/${text}/12 ${JSON.stringify(body)}`);
  expect(texts).toEqual(expect.arrayContaining(['/tag "1.0"', "/xml <a>`1`</a>"]));
  expect(sent.find(({ url }) => url === "/file").text).toMatch(/^--lackmus-boundary\r\n.*\r\n\r\n\ufffd\r\n/);
  expect(texts.join()).not.toMatch(/events|app\.css/);
});

test("a dependency answers as it was recorded, and a webhook goes to the twin's own receiver", async () => {
  const heading = {
    version: 2,
    webhooks: "http://127.0.0.1:2",
    dependencies: { RATES_URL: "http://127.0.0.1:3/v1" },
  };
  const rate = (currency, rate) => {
    const answer = { headers: {}, body: { json: { rate, token: "{{LACKMUS_SECRET_TOKEN}}" } } };
    return {
      event: {
        dependency: "RATES_URL",
        method: "GET",
        url: `/v1/rates/${currency}`,
        headers: {},
        status: 200,
        answer,
      },
    };
  };
  const quote = (currency) =>
    exchange("POST /quotes", {}, { body: { currency, callback: `${heading.webhooks}/done` } });
  const server = `
    import { createServer } from "node:http";
    createServer(async (request, response) => {
      const { currency, callback } = JSON.parse(String(Buffer.concat(await request.toArray())) || "{}");
      if (!currency || !callback) return response.writeHead(request.url === "/quotes" ? 400 : 200).end();
      const { rate } = await (await fetch(\`\${process.env.RATES_URL}/rates/\${currency}\`)).json();
      const isRight = rate === { EUR: 2, JPY: 3 }[currency] && callback === \`\${process.env.WEBHOOK_URL}/done\`;
      if (!isRight) process.exit(1);
      response.end(String((await fetch(callback, { method: "POST" })).status));
    }).listen(process.env.PORT, "127.0.0.1");`;
  const lines = [quote("EUR"), rate("EUR", 2), quote("JPY"), rate("JPY", 3)];
  const user = project({ "shop.jsonl": recordingText(lines, heading), "shop.mjs": server });
  const result = await user.json("derive-twin", "shop.jsonl", ...FLAGS, "--reset", "true", "--steps", "12");
  expect(result, result.text).toMatchObject({
    code: 0,
    operations: ["POST /quotes"],
    leftOut: [],
    notes: [],
  });
  await expectNoTypeError(user.read("twin/shop.twin.ts"));
});

test("an operation that crashes the old system is left out, and a status that varies is not masked", async () => {
  const server = `
    import { createServer } from "node:http";
    createServer(({ url }, response) => {
      if (url === "/crash" || url === "/posts/999999") process.exit(1);
      response.writeHead(url === "/dice" && Math.random() < 0.5 ? 500 : 200).end();
    }).listen(process.env.PORT, "127.0.0.1");`;
  const derive = (...calls) => {
    const user = project({
      "shop.jsonl": recordingText(calls.map((call) => exchange(call))),
      "shop.mjs": server,
    });
    return user.json("derive-twin", "shop.jsonl", ...FLAGS, "--reset", "GET /", "--steps", "200");
  };
  expect(await derive("GET /crash", "GET /a", "GET /posts/1")).toMatchObject({
    code: 0,
    operations: ["GET /a", "GET /posts/{post}"],
    leftOut: expect.arrayContaining([
      expect.objectContaining({ what: "GET /posts/{post} with an id that does not exist" }),
    ]),
  });
  expect(await derive("GET /dice")).toMatchObject({ code: 2, masks: [], file: "twin/shop.twin.ts" });
});

test("a name that a client gives goes into paths, keys and texts alike", () => {
  const publishing = (name, version) =>
    exchange(`PUT /${name}`, {}, { body: { name, files: { [`${name}-${version}.tgz`]: { version } } } });
  const source = sourceFor([
    publishing("widget", "1.0.0"),
    publishing("gadget", "2.0.0"),
    exchange("GET /widget/1.0.0"),
  ]);
  expect(source).toContain(
    'const name = pool(mostly(fc.constantFrom("widget", "gadget"), fc.constant("unknown")));',
  );
  expect(source).toMatch(/files: \{ \[`\$\{name\}-\$\{version\}\.tgz`\]: \{ version \} \}/);
  expect(source).toContain('.operation("GET /{name}/{version}"');
});

describe("an OpenAPI file", () => {
  const pet = {
    allOf: [
      { type: "object", required: ["kind"], properties: { kind: { enum: ["cat", "dog"] } } },
      {
        properties: {
          id: { type: "integer", readOnly: true },
          password: { type: "string", example: "hunter2-real" },
          friends: { type: "array", items: { $ref: "#/x-parts/a~1pet" } },
        },
      },
    ],
  };
  const schema = { $ref: "#/x-parts/a~1pet" };
  const id = { name: "petId", in: "path" };
  const tags = { type: "array", items: { type: "string", pattern: "^t[0-9]$" } };
  const content = { "application/json": { schema } };
  const version3 = (openapi) => ({
    openapi,
    "x-parts": { "a/pet": pet },
    servers: [{ url: "https://api.invalid/{version}/", variables: { version: { default: "v1" } } }],
    paths: {
      "/pets/mine": { get: {} },
      "/pets": { post: { requestBody: { content }, responses: { 201: { content } } } },
      "/pets/{petId}": {
        parameters: [{ ...id, schema: { type: "integer" } }],
        get: { parameters: [{ name: "tags", in: "query", required: true, schema: tags }] },
      },
    },
  });
  const version2 = {
    swagger: "2.0",
    "x-parts": { "a/pet": pet },
    basePath: "/v1",
    paths: {
      "/pets/mine": { get: {} },
      "/pets": {
        post: { parameters: [{ name: "pet", in: "body", schema }], responses: { 201: { schema } } },
      },
      "/pets/{petId}": {
        get: {
          parameters: [
            { ...id, type: "integer" },
            { name: "tags", in: "query", required: true, ...tags },
          ],
        },
      },
    },
  };
  const read = (content) => readOpenApi(project({ api: content }).path("api"), "api");

  test.each([
    ["3.0 in JSON, with tabs and a BOM", `\ufeff${JSON.stringify(version3("3.0.3"), null, "\t")}`],
    [
      "3.1 in YAML, as UTF-16 with CRLF",
      Buffer.from(`\ufeff${toYaml(version3("3.1.0")).replaceAll("\n", "\r\n")}`, "utf16le"),
    ],
    ["Swagger 2", toYaml(version2)],
  ])("in %s adds its operations, with their ids", async (_, content) => {
    const source = sourceFor([exchange("GET /v1/pets/mine")], read(content));
    expect(source).not.toContain("hunter2");
    const sent = await sentBy(source, ({ method }) => ({ body: method === "POST" ? { id: 41 } : {} }));
    expect(sent.map(({ url }) => url).join("\n")).toMatch(/^\/v1\/pets\/41\?tags=t\d$/m);
    const pets = sent.flatMap(({ text }) => (text ? JSON.parse(text) : []));
    expect(pets.map(({ kind }) => kind)).toEqual(expect.arrayContaining(["cat", "dog"]));
    expect(pets.filter((each) => "id" in each)).toEqual([]);
  });

  test.each([
    ["openapi: 3.0.0\npaths: [", /^api:2:\d+: Broken YAML or JSON/],
    ["title: Notes", /neither "openapi: 3.x" nor "swagger: 2.0"/],
    ["openapi: 3.0.0\npaths: { /a: { $ref: '#/none' } }", /"#\/none" leads nowhere/],
    [
      "openapi: 3.0.0\npaths: { /a: { $ref: 'https://api.invalid/a' } }",
      /is a URL, and Lackmus fetches nothing/,
    ],
  ])("%j is refused", (content, message) => expect(() => read(content)).toThrow(message));
});

test("nothing is written over a file, with a secret, without a credential, or for a system that does not start", async () => {
  const login = exchange("POST /login", {}, { body: { password: "{{LACKMUS_SECRET_PIN}}" } });
  const user = project({ "shop.jsonl": recordingText([login]), "taken.twin.ts": "mine" });
  const refusal = async (...flags) => {
    const before = user.snapshot();
    const { code, stderr } = await user.lackmus("derive-twin", "shop.jsonl", ...FLAGS, ...flags);
    expect([code, user.snapshot()]).toEqual([2, before]);
    return stderr;
  };
  expect(await refusal("--out", "taken.twin.ts")).toContain("exists already");
  expect(await refusal()).toContain("no answer gives: LACKMUS_SECRET_PIN");
  user.env = { LACKMUS_SECRET_PIN: "4711-0815" };
  const leak = await refusal("--start", "DB_PASSWORD=s3cr3t-pa55word node shop.mjs");
  expect([leak.includes("would hold a secret"), leak.includes("s3cr3t")]).toEqual([true, false]);
  expect(await refusal("--oracle", "exit 3")).toContain("Old system:");
});
