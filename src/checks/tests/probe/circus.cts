// Wraps the function of jest-circus that runs one test file in its own realm.

const Module: { _load(request: string, ...rest: unknown[]): unknown } = require("node:module");

export interface Block {
  name: string;
  /** The outermost block stands for the file, and has none. */
  parent?: Block;
}

export interface CircusEvent {
  name: string;
  test?: Block & { errors: unknown[]; failing?: boolean; invocations: number };
  runtimeGlobals?: { expect: unknown };
}

export interface JestEnvironment {
  global: typeof globalThis;
  handleTestEvent?(event: CircusEvent, state: unknown): unknown;
}

export type RunFile = (
  globalConfig: unknown,
  config: { setupFiles?: string[]; setupFilesAfterEnv?: string[] },
  environment: JestEnvironment,
  runtime: unknown,
  file: string,
  ...rest: unknown[]
) => Promise<{ numFailingTests: number }>;

const CIRCUS = /\/jest-circus\/(build\/)?runner\.js$/;

/** The wrapper that is given last is called first. */
export function wrapCircus(wrap: (runFile: RunFile) => RunFile): void {
  const load = Module._load;
  let wrapped: RunFile | undefined;
  Module._load = function (request, ...rest) {
    const loaded = load.call(this, request, ...rest);
    if (!CIRCUS.test(request)) return loaded;
    wrapped ??= wrap(Object(loaded).default ?? loaded);
    return wrapped;
  };
}

//# sourceURL=lackmus-probe
