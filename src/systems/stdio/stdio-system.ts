// A system that is any command, in any language, which answers JSON lines on stdin with JSON lines on stdout.

import { z } from "zod";
import { isMisuse, misuse } from "../../support/errors.js";
import { aName, checkOptions } from "../../support/schema.js";
import { haltIfInterrupted } from "../cleanup.js";
import { folderFor, servedBy } from "../command.js";
import type { Untyped } from "../module/types.js";
import type { Database } from "../postgres/database.js";
import { SERVICE_OPTIONS, Service } from "../service.js";
import { type FullSystem, isSystemCrash, type System } from "../system.js";
import { ProgramProcess } from "./program-process.js";
import { UnsentCalls } from "./unsent-calls.js";

type AnyMethods = Record<string, (params?: unknown) => Untyped>;
type ParamsOf<Method> = Method extends (...params: infer Params) => unknown ? Params : never;
type ResultOf<Method> = Method extends (...params: never[]) => infer Result ? Awaited<Result> : never;

/** `Methods` describes the program, as in `{ add(params: { amount: number }): number }`. */
export interface StdioProgram<Methods = AnyMethods> {
  /** Gives the answer's `result`, or throws its `error`. */
  call<Name extends keyof Methods & string>(
    method: Name,
    ...params: ParamsOf<Methods[Name]>
  ): Promise<ResultOf<Methods[Name]>>;
}

export interface StdioSystemOptions<Methods = AnyMethods> {
  /** A shell command that stays in the foreground. */
  command: string;
  /** Relative to the project's folder. */
  cwd?: string;
  env?: Record<string, string>;
  database?: System<Database>;
  /** Clears what the program keeps in memory, in place of a restart. The database is restored before it runs. */
  reset?(program: StdioProgram<Methods>): unknown;
  startTimeoutMs?: number;
}

const OPTIONS = z.strictObject({ command: aName, cwd: aName.optional(), ...SERVICE_OPTIONS });

export function stdioSystem<Methods = AnyMethods>(
  options: StdioSystemOptions<Methods>,
): FullSystem<StdioProgram<Methods>> {
  checkOptions("stdioSystem()", options, OPTIONS);
  const { command, database, reset, startTimeoutMs = 30_000 } = options;
  const unsent = new UnsentCalls<StdioProgram<Methods>>();
  const system = servedBy(options, (root) => {
    const cwd = folderFor("stdioSystem()", root, options.cwd);
    const service = new Service<ProgramProcess>({
      database,
      keepsProcess: reset !== undefined,
      async launch(env, adopt) {
        await haltIfInterrupted();
        const process = new ProgramProcess(command, cwd, { ...env, ...options.env });
        adopt(process);
        await process.waitUntilReady(startTimeoutMs);
      },
    });
    const send = async (method: string, params?: unknown, ...more: unknown[]): Promise<unknown> => {
      if (aName.safeParse(method).success && more.length === 0) return service.next().call(method, params);
      throw misuse(
        "call() takes the name of a method, and one value as its params.",
        'Write it as in call("add", { amount: 1 }).',
      );
    };
    const call: typeof send = (...args) => {
      const process = service.next();
      const answer = send(...args).catch((error) => {
        if (isMisuse(error)) unsent.remember(handle, error);
        // Both are raised later. As unhandled rejections they would spill into the next sequence, and hide the cause.
        if (isMisuse(error) || (isSystemCrash(error) && !process.wasStopped)) answer.catch(() => {});
        throw error;
      });
      return answer;
    };
    const handle = { call } as StdioProgram<Methods>;
    return { service, handle };
  });
  return unsent.raisedBy(system);
}
