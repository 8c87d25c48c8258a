// Reads and checks what a client sends.

import type { IncomingMessage } from "node:http";
import { Refusal } from "./refusal.ts";

const MAX_BODY_BYTES = 16_384;
const LABEL = /^[^\0]{1,200}$/;

export async function readOpening(request: IncomingMessage): Promise<{ owner: string; key: string }> {
  const { owner } = await readJson(request);
  const key = request.headers["idempotency-key"];
  if (typeof owner !== "string" || !LABEL.test(owner))
    throw new Refusal(400, "owner must be 1 to 200 characters");
  if (typeof key !== "string" || !LABEL.test(key))
    throw new Refusal(400, "Idempotency-Key must be 1 to 200 characters");
  return { owner, key };
}

export async function readAmount(request: IncomingMessage): Promise<number> {
  const { amount } = await readJson(request);
  if (typeof amount === "number" && Number.isSafeInteger(amount) && amount >= 1) return amount;
  throw new Refusal(400, "amount must be a whole number of at least 1");
}

async function readJson(request: IncomingMessage): Promise<Record<string, unknown>> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request) {
    bytes += chunk.length;
    if (bytes <= MAX_BODY_BYTES) chunks.push(chunk);
  }
  if (bytes > MAX_BODY_BYTES) throw new Refusal(400, "the body is too large");
  try {
    return Object(JSON.parse(Buffer.concat(chunks).toString()));
  } catch {
    throw new Refusal(400, "the body must be JSON");
  }
}
