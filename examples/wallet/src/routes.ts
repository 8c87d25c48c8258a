// The wallet's HTTP interface.

import { createServer, type IncomingMessage, type Server } from "node:http";
import type { Ledger } from "./ledger.ts";
import { Refusal } from "./refusal.ts";
import { readAmount, readOpening } from "./requests.ts";

interface Answer {
  status: number;
  body: object;
}

export function serverFor(ledger: Ledger): Server {
  return createServer(async (request, response) => {
    const { status, body } = await answer(ledger, request);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
}

async function answer(ledger: Ledger, request: IncomingMessage): Promise<Answer> {
  try {
    return await route(ledger, request);
  } catch (error) {
    if (error instanceof Refusal) return { status: error.status, body: { error: error.message } };
    console.error(error);
    return { status: 500, body: { error: "internal error" } };
  }
}

async function route(ledger: Ledger, request: IncomingMessage): Promise<Answer> {
  const [path = ""] = (request.url ?? "").split("?");
  if (request.method === "POST" && path === "/accounts") {
    const { owner, key } = await readOpening(request);
    const { id, created } = await ledger.open(owner, key);
    return { status: created ? 201 : 200, body: { id } };
  }
  const [, account = "", action] = /^\/accounts\/([^/]+)\/(\w+)$/.exec(path) ?? [];
  switch (`${request.method} ${action}`) {
    case "POST credit":
      return { status: 200, body: { balance: await ledger.topUp(account, await readAmount(request)) } };
    case "POST debit":
      return { status: 200, body: { balance: await ledger.spend(account, await readAmount(request)) } };
    case "GET balance":
      return { status: 200, body: { balance: await ledger.balance(account) } };
    case "GET entries":
      return { status: 200, body: { entries: await ledger.entries(account) } };
    default:
      throw new Refusal(404, "no such route");
  }
}
