// A real Redis server that a service depends on.

import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { messageOf, mistake, misuse } from "../../support/errors.js";
import { findProgram } from "../../support/programs.js";
import type { Clock } from "../clock/clock.js";
import { freePort, LOOPBACK, portWasTaken } from "../ports.js";
import { type ServerProgram, startServerProgram } from "../server-program.js";
import { type Restore, type StandaloneSystem, TAKE_PROBLEM, withDefaults } from "../system.js";
import type { Dependency } from "./dependency.js";
import { sendToRedis, type Word } from "./redis-protocol.js";

const PORT_ATTEMPTS = 3;
const READY = /Ready to accept connections/i;
const WORDS = z.array(z.union([z.string(), z.number(), z.instanceof(Uint8Array)])).min(1);

export interface Redis {
  readonly url: string;
  /** As in `command("GET", key)`. Gives text, bytes that are no text, a number, null or an array of those. */
  // biome-ignore lint/suspicious/noExplicitAny: a reply is whatever the command gives
  command<Reply = any>(...words: (string | number | Uint8Array)[]): Promise<Reply>;
}

export function redis(): StandaloneSystem<Redis> & Dependency<Redis> {
  const own = (handle: Redis): StartedRedis => handle as StartedRedis;
  return {
    async start(context) {
      const { clock } = withDefaults(context);
      const started = await startRedis((await clock?.share())?.env);
      if (clock) await started.confirmOnClock(clock);
      return started;
    },
    // It has been on the run's clock since its start.
    setTime: () => {},
    reset: (handle) => own(handle).reset(),
    checkpoint: (handle) => own(handle).checkpoint(),
    stop: (handle) => own(handle).server.stop(),
    [TAKE_PROBLEM]: (handle) => own(handle).server.problem(),
  };
}

async function startRedis(env: Record<string, string> | undefined): Promise<StartedRedis> {
  const program = findProgram("redis-server");
  if (!program)
    throw mistake(
      "redis-server is not on the PATH.",
      "Install it, such as with `apt-get install redis-server` or `brew install redis`.",
    );
  for (let attempt = 1; ; attempt++) {
    const port = await freePort();
    const args = ["--bind", LOOPBACK, "--port", String(port), "--save", ""];
    try {
      return new StartedRedis(await startServerProgram(program, args, READY, env), port);
    } catch (error) {
      if (attempt === PORT_ATTEMPTS || !portWasTaken(messageOf(error))) throw error;
    }
  }
}

class StartedRedis implements Redis {
  readonly url: string;
  readonly server: ServerProgram;
  readonly #port: number;

  constructor(server: ServerProgram, port: number) {
    this.url = `redis://${LOOPBACK}:${port}`;
    this.server = server;
    this.#port = port;
  }

  async command<Reply>(...words: Word[]): Promise<Reply> {
    if (!WORDS.safeParse(words).success)
      throw misuse(
        "command() of redis() takes strings, numbers and bytes.",
        'Write it as in command("GET", "key").',
      );
    const [reply] = await sendToRedis(this.#port, [words]);
    return readable(reply) as Reply;
  }

  async confirmOnClock(clock: Clock): Promise<void> {
    const [seconds] = await this.command<string[]>("TIME");
    if (Number(seconds) === Math.floor(clock.now / 1000)) return;
    await this.server.stop();
    throw await clock.notFollowedBy("Redis");
  }

  async reset(): Promise<void> {
    // Redis may not yet have read all that a killed service sent.
    await sendToRedis(this.#port, [["CLIENT", "KILL", "TYPE", "normal"], ["FLUSHALL"], ["SCRIPT", "FLUSH"]]);
  }

  async checkpoint(): Promise<Restore> {
    const databases = (await this.command<string>("INFO", "keyspace")).match(/(?<=^db)\d+/gm) ?? [];
    const commands: Word[][] = [];
    for (const database of databases) commands.push(...(await this.#commandsToRefill(database)));
    return async () => {
      // As one transaction, so that a worker which waits on a stream never finds it gone.
      await sendToRedis(this.#port, [["MULTI"], ["FLUSHALL"], ...commands, ["EXEC"]]);
      return true;
    };
  }

  async #commandsToRefill(database: string): Promise<Word[][]> {
    const select = ["SELECT", database];
    const [, keys] = (await sendToRedis(this.#port, [select, ["KEYS", "*"]])) as [unknown, Buffer[]];
    const reads = keys.flatMap((key) => [
      ["PTTL", key],
      ["DUMP", key],
    ]);
    const [, ...replies] = await sendToRedis(this.#port, [select, ...reads]);
    const writes = keys.flatMap((key, index) => {
      const [lifeMs, dump] = replies.slice(2 * index, 2 * index + 2) as [number, Buffer | null];
      // PTTL says "for ever" with -1, and RESTORE with 0.
      return dump && lifeMs !== 0 ? [["RESTORE", key, Math.max(lifeMs, 0), dump]] : [];
    });
    return [select, ...writes];
  }
}

function readable(reply: unknown): unknown {
  if (Array.isArray(reply)) return reply.map(readable);
  return Buffer.isBuffer(reply) && isUtf8(reply) ? String(reply) : reply;
}
