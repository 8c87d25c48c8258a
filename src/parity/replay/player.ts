// Plays turns of one recording against a freshly reset system.

import { setImmediate as nextTurnOfLoop } from "node:timers/promises";
import { allEnded } from "../../support/deadline.js";
import { mistake } from "../../support/errors.js";
import { haltIfInterrupted } from "../../systems/cleanup.js";
import { Comparer } from "../comparison/comparer.js";
import { Origins } from "../comparison/origins.js";
import { placed, type Recording, type Turn } from "../recording/reader.js";
import type { Rules } from "../rules/rules.js";
import { Client } from "./client.js";
import type { Waits } from "./event-collector.js";
import type { Harness } from "./harness.js";
import { compared, comparedLate, type Fetched, type Played } from "./played.js";
import { Sender } from "./sender.js";

export interface PlayOptions extends Waits {
  rules: Rules;
  /** Where credentials come from. */
  env: Record<string, string | undefined>;
  /** How far ahead of the recorded time a started system's clock is set. */
  clockLeadMs?: number;
}

/** Before anything is sent. */
export function checkCredentials({ file, needs }: Recording, { env, rules }: PlayOptions): void {
  const keyless = rules.masks.find(({ data: { key } }) => key !== undefined && !env[key]);
  if (keyless)
    throw mistake(
      "The environment variable that this mask names is not set, so no signature can be verified.",
      'Set it to the key with which the system signs. "key" is the name of that variable, not the key itself.',
      keyless.place(),
    );
  const missing = [...needs].filter(([variable, { wasRefused }]) => !wasRefused && !env[variable]);
  const [first] = missing;
  if (!first) return;
  const names = missing.slice(0, 20).map(([variable, { line }]) => `${variable} (line ${line})`);
  const more = missing.length > names.length ? `, and ${missing.length - names.length} more` : "";
  throw mistake(
    `The recording sends credentials that no answer in it gives: ${names.join(", ")}${more}.`,
    "Set each as an environment variable, to the value that the target knows.",
    { file, line: first[1].line },
  );
}

export class Player {
  readonly comparer: Comparer;
  readonly #file: string;
  readonly #sender: Sender;

  /** What the system did as it started, until that is compared with the first turn. */
  #startup: Fetched["startup"];

  private constructor(recording: Recording, harness: Harness, options: PlayOptions, client: Client) {
    const moves = [
      { from: recording.heading.origins, to: harness.target.url.origin },
      ...harness.movesOfCalls(recording),
    ];
    const given = (variable: string): string | undefined => options.env[variable] || undefined;
    const secrets = { given, factsOf: (variable: string) => recording.credentials.factsOf(variable) };
    this.comparer = new Comparer(options.rules, new Origins(moves), {
      secrets,
      file: recording.file,
      startedMs: harness.startedMs,
    });
    harness.standIn.begin(this.comparer, recording.startup);
    harness.collector.renamed = options.rules.tables;
    this.#file = recording.file;
    const { clockLeadMs } = options;
    this.#sender = new Sender({
      recording,
      harness,
      client,
      comparer: this.comparer,
      waits: options,
      clockLeadMs,
    });
  }

  static async start(recording: Recording, harness: Harness, options: PlayOptions): Promise<Player> {
    const heard = await harness.reset(recording, options);
    const player = new Player(recording, harness, options, await Client.to(harness.target));
    player.#startup = heard && { recorded: recording.startup, heard };
    return player;
  }

  /**
   * `streams` are those among `turns` that opened before their own turn. `onTurn` ends the play by returning true.
   * With `runsAhead`, an answer that binds nothing is compared while the next request is under way.
   * Without it, a promise from `onTurn` holds back the next request. The player cannot be used again.
   */
  async play(
    turns: Iterable<Turn>,
    streams: Turn[],
    onTurn: (played: Played) => unknown,
    runsAhead = false,
  ): Promise<void> {
    const opensAt = ({ index, during = 0 }: Turn): number => index - during;
    const waiting = [...streams].sort((a, b) => opensAt(b) - opensAt(a));
    const remaining = turns[Symbol.iterator]();
    let next = remaining.next();
    let uncompared: Fetched | undefined;
    let last: Played | undefined;
    let reaction: unknown;
    let [isOver, line] = [false, 0];
    const compareLast = (): void => {
      if (!uncompared) return;
      last = compared(this.comparer, uncompared);
      uncompared = undefined;
      reaction = onTurn(last);
      isOver = reaction === true;
    };
    // The request goes out in the next turn of the event loop. Work after that overlaps the wait for its answer.
    const whileSending = async (): Promise<void> => {
      await nextTurnOfLoop();
      compareLast();
      next = remaining.next();
    };
    try {
      while (!next.done && !isOver) {
        const turn: Turn = next.value;
        line = turn.line;
        while (waiting.length > 0 && opensAt(waiting.at(-1) as Turn) <= turn.index)
          await this.#sender.openStream(waiting.pop() as Turn);
        const fetching = this.#sender.fetch(turn);
        await allEnded([whileSending(), fetching]);
        uncompared = await fetching;
        [uncompared.startup, this.#startup] = [this.#startup, undefined];
        if (!runsAhead || next.done || mayBind(uncompared)) compareLast();
        if (reaction instanceof Promise) await reaction;
      }
      const late = !isOver && last?.turn.events && (await this.#sender.lateEvents());
      if (last && late && late.length > 0) await onTurn(comparedLate(this.comparer, last, late));
    } catch (error) {
      await haltIfInterrupted();
      throw placed(error, this.#file, uncompared?.turn.line ?? line);
    } finally {
      remaining.return?.();
      this.comparer.close();
      await this.#sender.close();
    }
  }
}

function mayBind({ turn, context }: Fetched): boolean {
  return turn.mayHoldSecrets || context.masks.some(({ data }) => data.as === "id");
}
