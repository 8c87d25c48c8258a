// A peer as it comes, and as an expert would set it.

export interface Tuning {
  /** Given to `fc.commands` with size "max". Without it, a sequence has up to 10 commands, or with Hegel 50. */
  maxCommands?: number;
  /** fast-check's own bias: 1 in so many draws is small or near an end. `fc.commands` passes none on. */
  bias?: number;
  /** How often a number from a wide range is tiny, or now and then an end. */
  tinyChance?: number;
  /** How many numbers are tiny, from 0 up. The default is 4. */
  tinyValues?: number;
  /** How often an argument repeats what its arbitrary gave earlier in the sequence, as if each were a `pool`. */
  repeatChance?: number;
  /** No command makes an id of a kind that has this many live ones. */
  maxEntities?: number;
  /** How often a command is sent that leaves the model as it is, as a refusal or a read does. */
  idleChance?: number;
}

export const DEFAULT: Tuning = {};

/**
 * The best of some twenty settings on six of bench/domains. Sequences have up to 300 commands,
 * four in five wide numbers are tiny or an end, a kind has at most five live ids, and seven in ten commands that
 * would change nothing are skipped. fast-check's own bias added nothing to that. The part `grid` checks it again.
 */
export const TUNED: Tuning = { maxCommands: 300, tinyChance: 0.8, maxEntities: 5, idleChance: 0.3 };

/** The best of twelve settings on the shared and the tuning set of real bugs. */
export const TUNED_FOR_LIBRARIES: Tuning = {
  maxCommands: 100,
  tinyChance: 0.5,
  tinyValues: 40,
  repeatChance: 0.6,
};
