// Sends commands to Redis, in its protocol RESP2.

import { connect } from "node:net";
import { LOOPBACK } from "../ports.js";

export type Word = string | number | Uint8Array;
type Reply = Buffer | number | null | Error | Reply[];

const CRLF = "\r\n";

/** On a connection of their own, so that a SELECT or MULTI reaches no later call. Throws the first error among the replies. */
export async function sendToRedis(port: number, commands: Word[][]): Promise<Reply[]> {
  const socket = connect({ host: LOOPBACK, port, noDelay: true });
  socket.write(Buffer.concat(commands.flatMap(encoded)));
  const replies: Reply[] = [];
  let unread: Buffer = Buffer.alloc(0);
  for await (const chunk of socket) {
    unread = Buffer.concat([unread, chunk]);
    for (let next = replyAt(unread, 0); next; next = replyAt(unread, 0)) {
      replies.push(next.reply);
      unread = unread.subarray(next.end);
    }
    if (replies.length < commands.length) continue;
    // Unlike a close, this frees the port at once, and observers make thousands of connections.
    socket.resetAndDestroy();
    const error = replies.flat().find((reply) => reply instanceof Error);
    if (error) throw error;
    return replies;
  }
  throw new Error("Redis closed the connection.");
}

function encoded(command: Word[]): Uint8Array[] {
  const words = command.map((word) => (word instanceof Uint8Array ? word : Buffer.from(String(word))));
  const parts = [
    `*${words.length}${CRLF}`,
    ...words.flatMap((word) => [`$${word.length}${CRLF}`, word, CRLF]),
  ];
  return parts.map((part) => (typeof part === "string" ? Buffer.from(part) : part));
}

/** Absent if not all of it has arrived. */
export function replyAt(bytes: Buffer, start: number): { reply: Reply; end: number } | undefined {
  const lineEnd = bytes.indexOf(CRLF, start);
  if (lineEnd < 0) return undefined;
  const [type, line] = [bytes.toString("latin1", start, start + 1), bytes.subarray(start + 1, lineEnd)];
  const number = Number(String(line));
  let end = lineEnd + CRLF.length;
  if (type === "+") return { reply: line, end };
  if (type === "-") return { reply: new Error(String(line)), end };
  if (type === ":") return { reply: number, end };
  if (number < 0) return { reply: null, end };
  if (type === "$") {
    const after = end + number + CRLF.length;
    return after > bytes.length ? undefined : { reply: bytes.subarray(end, end + number), end: after };
  }
  const items: Reply[] = [];
  while (items.length < number) {
    const item = replyAt(bytes, end);
    if (!item) return undefined;
    items.push(item.reply);
    end = item.end;
  }
  return { reply: items, end };
}
