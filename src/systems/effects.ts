// What a service does beside answering: the rows that it changes, and the calls that it makes.

export const TAKE_EFFECTS = Symbol.for("lackmus.takeEffects");

/** One write. Each side is the row as JSON, or null if there is none. */
export interface RowChange {
  /** With its schema, unless that is "public". */
  table: string;
  /** The columns of the primary key. */
  key: string[];
  was: string | null;
  now: string | null;
}

export interface OutboundCall {
  /** Its variable. */
  dependency: string;
  method: string;
  url: string;
  /** Names and values in turn. */
  rawHeaders: string[];
  body: Uint8Array;
}

export interface Effects {
  /** Absent without a database. */
  changes: RowChange[] | undefined;
  /** Absent without a dependency that speaks HTTP. */
  calls: OutboundCall[] | undefined;
}

export interface WithEffects<Handle> {
  [TAKE_EFFECTS]?(handle: Handle): Promise<Effects>;
}

/** Those since the last call, if the system was started with `watchesEffects`. Nothing if it is none of ours. */
export async function takeEffects(system: object, handle: unknown): Promise<Effects | undefined> {
  return (system as WithEffects<unknown>)[TAKE_EFFECTS]?.(handle);
}
