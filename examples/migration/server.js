// Serves an empty Verdaccio on loopback. Usage: PORT=4873 node server.js 5|6
// It has no uplink, so it reaches no other host. "POST /-/reset" empties it, which is quicker than a restart.

import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";

const [release] = process.argv.slice(2);
const { runServer } = createRequire(import.meta.url)(`verdaccio-${release}`);
const root = mkdtempSync(join(tmpdir(), "registry-"));
process.on("exit", () => rmSync(root, { recursive: true, force: true }));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit());

function emptyRegistry() {
  const folder = mkdtempSync(join(root, "run-"));
  return runServer({
    self_path: join(folder, "config.yaml"),
    configPath: join(folder, "config.yaml"),
    storage: join(folder, "storage"),
    auth: { htpasswd: { file: join(folder, "htpasswd"), algorithm: "bcrypt", rounds: 4 } },
    uplinks: {},
    packages: {
      "@acme/*": { access: "$authenticated", publish: "$authenticated", unpublish: "$authenticated" },
      "**": { access: "$all", publish: "$authenticated", unpublish: "$authenticated" },
    },
    web: { enable: false },
    [release === "5" ? "logs" : "log"]: { type: "stdout", format: "json", level: "fatal" },
  });
}

let registry = await emptyRegistry();
createServer(async (request, response) => {
  if (request.url !== "/-/reset") return registry.emit("request", request, response);
  registry = await emptyRegistry();
  response.writeHead(204).end();
}).listen(Number(process.env.PORT), "127.0.0.1");
