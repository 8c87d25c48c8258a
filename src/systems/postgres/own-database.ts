// The library's declarations reach this file, so it imports nothing from pg, whose types users lack.

/** An empty database that this run created, and may therefore empty again. */
export interface OwnDatabase {
  url: string;
  engine: "server" | "local" | "pglite";
  /** Of PGlite: a connection has an open transaction, so every other has to wait. */
  isHeld?(): boolean;
  /** On a named server: drops it and creates it anew, which ends every connection to it. */
  recreate?(): Promise<void>;
  stop(): Promise<void>;
}
