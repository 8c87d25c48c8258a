// The traffic that the replay's benchmark sends, a system that answers it, and the bare loop that is its peer.
// Run with "serve", or with "send PORT COUNT".

import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Client } from "undici";

export const HEADERS = { accept: "application/json", "content-type": "application/json" };

const STARTED = new Date().toISOString();

export interface Call {
  method: string;
  path: string;
  body?: string;
}

/** `old` and `new` choose other ids. */
function idOf(side: string, n: number): string {
  return `${side}_${n.toString(36).padStart(12, "0")}`;
}

/** One in four makes an order, and the next three read it. */
export function callNumber(n: number, side: string): Call {
  if (n % 4 > 0)
    return { method: "GET", path: `/${side === "same" ? "v1/" : ""}orders/${idOf(side, n >> 2)}` };
  const body = JSON.stringify({ number: n >> 2, items: [{ sku: "sku-1", quantity: 2 }] });
  return { method: "POST", path: side === "same" ? "/v1/orders" : "/orders", body };
}

/** About 450 bytes, with 21 fields. Beneath /v1 both systems have the same ids and one clock. */
export function orderFor({ path, body }: Call, side: string): { id: string } & Record<string, unknown> {
  const isSame = path.startsWith("/v1");
  const id = body
    ? idOf(isSame ? "same" : side, JSON.parse(body).number)
    : path.slice(path.lastIndexOf("/") + 1);
  return {
    id,
    createdAt: isSame || side === "old" ? "2026-01-02T03:04:05.678Z" : STARTED,
    state: "open",
    customer: { name: "A customer", city: "A city", since: 2019 },
    items: [1, 2, 3].map((n) => ({
      sku: `sku-${n}`,
      title: `The product number ${n}`,
      quantity: n,
      cents: 1999 * n,
      isGift: false,
    })),
  };
}

async function main([role, port, count]: string[]): Promise<void> {
  if (role === "serve") {
    let served = 0;
    const server = createServer((request, response) => {
      served = request.url === "/reset" ? 0 : served + 1;
      if (request.url === "/reset" || request.url?.startsWith("/health")) {
        response.writeHead(served > Number(request.url.split("=")[1]) ? 503 : 200).end();
        return;
      }
      let body = "";
      request.on("data", (part) => {
        body += part;
      });
      request.on("end", () => {
        const order = orderFor({ method: "", path: request.url as string, body }, "new");
        response.setHeader("content-type", "application/json").end(JSON.stringify(order));
      });
    });
    server.listen(0, "127.0.0.1", () =>
      console.log(`Listening on ${(server.address() as AddressInfo).port}`),
    );
    return;
  }
  const client = new Client(`http://127.0.0.1:${port}`);
  const calls = Array.from({ length: Number(count) }, (_, n) => callNumber(n, "new"));
  const startMs = performance.now();
  for (const call of calls) await (await client.request({ ...call, headers: HEADERS })).body.text();
  console.log(`Took ${performance.now() - startMs}`);
  await client.close();
}

if (process.argv[1]?.endsWith("order-traffic.ts")) await main(process.argv.slice(2));
