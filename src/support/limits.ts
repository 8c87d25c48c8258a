// Upper bounds that the config, the command line and the library share.

/** The longest delay that a Node timer can hold; a longer one fires at once. */
export const MAX_TIMEOUT_MS = 2 ** 31 - 1;

/** Each is a process with a service and a database, so a slip of the finger must not start thousands. */
export const MAX_WORKERS = 256;
