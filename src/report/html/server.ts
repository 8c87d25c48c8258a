// Serves the page of the last verdict on loopback, and nothing else. The page asks for itself again to follow a run.

import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { Workspace } from "../../guard/base.js";
import { concealData } from "../../output/conceal.js";
import { listenAt } from "../../parity/listen.js";
import { messageOf, problemsIn } from "../../support/errors.js";
import { LOOPBACK } from "../../systems/ports.js";
import { documentOf } from "./document.js";
import { emptyReport, lastReport } from "./read.js";
import type { Report } from "./schema.js";
import { verdictFileOf } from "./verdict-file.js";

const HEADERS = {
  "cache-control": "no-store",
  "content-security-policy": "frame-ancestors 'none'",
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
};
/** With any port, since a tunnel changes that. Another name is a site that has pointed its own at this machine. */
const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i;
/** Even if the file stays as it is, its process may have died, or the project may have changed. */
const MAX_AGE_MS = 5000;

export interface ReportServer {
  url: string;
  close(): void;
}

export async function serveReport(workspace: Workspace, port: number): Promise<ReportServer> {
  const cache = new ReportCache(workspace);
  const server = createServer((request, response) => {
    try {
      answer(request, response, cache);
    } catch (error) {
      refuse(response, 500, messageOf(error));
    }
  });
  const origin = await listenAt(server, { host: LOOPBACK, port }, "the report");
  return { url: `${origin}/`, close: () => server.close().closeAllConnections() };
}

function answer(
  { method, url, headers }: IncomingMessage,
  response: ServerResponse,
  cache: ReportCache,
): void {
  if (!OWN_HOST.test(headers.host ?? "")) refuse(response, 403, "Open the report at 127.0.0.1 or localhost.");
  else if (url?.split("?")[0] !== "/")
    refuse(response, 404, "The report is at /, and there is nothing else.");
  else if (method !== "GET" && method !== "HEAD")
    refuse(response.setHeader("allow", "GET, HEAD"), 405, "Use GET.");
  else {
    const { etag, report } = cache.latest();
    if (headers["if-none-match"] === etag) response.writeHead(304, { ...HEADERS, etag }).end();
    else
      response
        .writeHead(200, { ...HEADERS, etag, "content-type": "text/html; charset=utf-8" })
        .end(documentOf(report, etag));
  }
}

function refuse(response: ServerResponse, status: number, why: string): void {
  response.writeHead(status, { ...HEADERS, "content-type": "text/plain; charset=utf-8" }).end(`${why}\n`);
}

class ReportCache {
  readonly #workspace: Workspace;
  #last: { stamp: string; readAt: number; etag: string; report: Report } | undefined;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  latest(): { etag: string; report: Report } {
    const file = verdictFileOf(this.#workspace);
    const stats = file === undefined ? undefined : statSync(file, { throwIfNoEntry: false });
    const stamp = `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
    if (this.#last?.stamp === stamp && Date.now() - this.#last.readAt < MAX_AGE_MS) return this.#last;
    const report = concealData(this.#read());
    const etag = `"${createHash("sha256").update(JSON.stringify(report)).digest("hex").slice(0, 32)}"`;
    this.#last = { stamp, readAt: Date.now(), etag, report };
    return this.#last;
  }

  #read(): Report {
    try {
      const report = lastReport(this.#workspace);
      const { state, command, startedAt, measuredAt } = report;
      // A page that went blank for each run would lose its reader's place.
      if (state === "running" && measuredAt === undefined && this.#last)
        return {
          ...this.#last.report,
          state,
          command,
          startedAt,
          verdict: "unknown",
          laterChanges: undefined,
        };
      return report;
    } catch (error) {
      return { ...emptyReport(this.#workspace), problems: problemsIn(error) };
    }
  }
}
