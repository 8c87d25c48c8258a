// Hands the calls of a recorded system on to their real receiver.

import * as http from "node:http";
import * as https from "node:https";
import { messageOf } from "../../support/errors.js";
import { replacingOrigins } from "../comparison/origins.js";
import { type Answerer, BAD_GATEWAY, type Reply } from "../events/calls.js";
import { basePathOf, pathAndQueryOf } from "../listen.js";
import { looksRandom } from "../recording/issued.js";
import { decompress, HOP_BY_HOP, headersOf, utf8TextOf } from "../wire.js";

/** The path that the system is told in place of the receiver's, which may hold a key, as that of a chat's hook does. */
export function shownPathOf({ pathname }: URL): string {
  return pathname.replace(/[^/]+/g, (segment) => (looksRandom(segment) ? "hidden" : segment));
}

export class Forwarder {
  /** Where the system reaches it. From then on the receiver's links lead back here, so that no call goes unheard. */
  origin: string | undefined;
  readonly #receiver: URL;
  readonly #warn: (warning: string) => void;
  readonly #shownPath: string;
  readonly #relays = new Set<http.ClientRequest>();

  /** Below `shownPath` stands what is below the receiver's path. */
  constructor(receiver: URL, warn: (warning: string) => void, shownPath = "") {
    this.#warn = warn;
    this.#receiver = receiver;
    this.#shownPath = shownPath.replace(/\/$/, "");
  }

  /** The status is 502 if the receiver gives no whole answer. */
  readonly answer: Answerer = async (request) => {
    try {
      const answer = await this.#relay(request);
      const body = Buffer.concat(await answer.toArray());
      const status = answer.statusCode as number;
      const length = request.method === "HEAD" ? Number(answer.headers["content-length"] ?? 0) : undefined;
      return { ...this.#withOwnLinks(status, without(answer.rawHeaders, "content-length"), body), length };
    } catch (error) {
      if (!request.socket.destroyed)
        this.#warn(`A call got 502, since ${this.#receiver.origin} gave no answer (${messageOf(error)})`);
      return { status: BAD_GATEWAY };
    }
  };

  close(): void {
    for (const relay of this.#relays) relay.destroy();
  }

  #relay(request: http.IncomingMessage): Promise<http.IncomingMessage> {
    const receiver = this.#receiver;
    const url = pathAndQueryOf(request.url as string);
    const rest = url.slice(this.#shownPath.length);
    const isBelow = url.startsWith(this.#shownPath) && /^([/?]|$)/.test(rest);
    const framing = request.headers["transfer-encoding"] ? ["Transfer-Encoding", "chunked"] : [];
    const relay = (receiver.protocol === "https:" ? https : http).request(receiver, {
      method: request.method,
      path: isBelow ? basePathOf(receiver) + rest : url,
      headers: ["Host", receiver.host, ...without(request.rawHeaders, "host"), ...framing],
      agent: false,
    });
    this.#relays.add(relay);
    request.pipe(relay);
    // The rest of the body is heard even if the receiver is gone.
    relay.on("unpipe", () => request.resume());
    request.on("error", () => relay.destroy());
    return new Promise((resolve, reject) => {
      relay.on("response", resolve).on("error", reject);
      relay.on("close", () => {
        this.#relays.delete(relay);
        reject(new Error("the connection was closed"));
      });
    });
  }

  #withOwnLinks(status: number, headers: string[], body: Buffer): Reply {
    const { origin } = this;
    if (origin === undefined) return { status, headers, body };
    const real = this.#receiver.origin;
    const moved = replacingOrigins([
      [real + basePathOf(this.#receiver), origin + this.#shownPath],
      [real, origin],
    ]);
    const plain = decompress({ headers: headersOf(headers), body });
    const text = Buffer.isBuffer(plain) ? utf8TextOf(plain) : undefined;
    const changed = text && moved(text);
    return changed === undefined || changed === text
      ? { status, headers: headers.map(moved), body }
      : { status, headers: without(headers, "content-encoding").map(moved), body: Buffer.from(changed) };
  }
}

/** Also without those of the connection. */
function without(raw: string[], dropped: string): string[] {
  return raw.filter((_, at) => {
    const name = (raw[at - (at % 2)] as string).toLowerCase();
    return name !== dropped && !HOP_BY_HOP.has(name);
  });
}
