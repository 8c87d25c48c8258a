// A first twin, with a little service to run against. It names no criterion, so it is evidence for none.

import { join } from "node:path";
import { createFile, exists } from "../support/files.js";

export const EXAMPLE_TWIN = "twin/example.twin.ts";

const SERVICE = `// A little service for the example twin. Delete it once the twin drives yours.

import { createServer } from "node:http";

let stock = 0;

function answer(route, { amount }) {
  switch (route) {
    case "GET /stock":
      return [200, { stock }];
    case "POST /add":
      stock += amount;
      return [200, { stock }];
    case "POST /take":
      // To see the twin find a bug, change > to >= here.
      if (amount > stock) return [409, { error: "not enough in stock" }];
      stock -= amount;
      return [200, { stock }];
    case "POST /reset":
      stock = 0;
      return [200, {}];
    default:
      return [404, { error: "no such route" }];
  }
}

createServer(async (request, response) => {
  let text = "";
  for await (const piece of request) text += piece;
  const [status, body] = answer(\`\${request.method} \${request.url}\`, JSON.parse(text || "{}"));
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}).listen(Number(process.env.PORT), "127.0.0.1");
`;

const twinOf = (
  service: string,
  database: string,
): string => `// A twin sends generated sequences of operations to a model and to a real system, and compares the two.
// Run it with: npx lackmus twin ${EXAMPLE_TWIN}
//
// To make it yours:
// 1. Put your service's start in "command". It may be in any language, and must listen on the port in PORT.
//    For a library, use moduleSystem({ path }) in place of httpService.
// 2. Remove "reset" if your service has no such route. It is then restarted before each sequence.
// 3. Replace the model, the operations and the observer with your own.
// 4. Name the criteria that a branch of the model stands for: take { hit } as its third argument, and call
//    hit with the criterion's id. Until then, this twin is evidence for none.
//
// The manual starts at docs/first-twin.md in the lackmus package.

import { fc, httpService, twin } from "lackmus";

const amount = fc.integer({ min: 1, max: 20 });

export default twin("example", {
  model: () => ({ stock: 0 }),
  system: httpService({
    command: "node ${service}",
    reset: (api) => api.post("/reset"),${database}
  }),
})
  .operation("add", {
    args: { amount },
    model: (model, { amount }) => {
      model.stock += amount;
      return { status: 200, body: { stock: model.stock } };
    },
    real: (api, { amount }) => api.post("/add", { amount }),
  })
  .operation("take", {
    args: { amount },
    model: (model, { amount }) => {
      if (amount > model.stock) return { status: 409 };
      model.stock -= amount;
      return { status: 200, body: { stock: model.stock } };
    },
    real: (api, { amount }) => api.post("/take", { amount }),
  })
  .observe("stock", {
    model: (model) => model.stock,
    real: async (api) => (await api.get("/stock")).body.stock,
  })
  .invariant("the stock is never negative", {
    holds: ({ after }) => after.stock >= 0,
  });
`;

/** The files that it created. A twin that is there already may no longer need the service, so it gets none. */
export function createExampleTwin(root: string, databaseOption?: string): string[] {
  if (exists(join(root, EXAMPLE_TWIN))) return [];
  let service = "twin/example-service.mjs";
  for (let number = 2; exists(join(root, service)); number++) service = `twin/example-service-${number}.mjs`;
  createFile(join(root, service), SERVICE);
  const database =
    databaseOption &&
    `
    // This gives your service a database in DATABASE_URL. Import its function too:
    // ${databaseOption},`;
  createFile(join(root, EXAMPLE_TWIN), twinOf(service, database ?? ""));
  return [EXAMPLE_TWIN, service];
}
