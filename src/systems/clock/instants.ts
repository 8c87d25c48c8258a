// The instants that a clock can stand at, in ms since 1970.

/** Where each sequence begins. It is fixed, so that a seed or a saved counterexample runs alike on any day. */
export const START = Date.UTC(2030, 0, 1);

/** Every instant has 13 digits, and fits 64 bits in nanoseconds. */
export const END = Date.UTC(2250, 0, 1);
