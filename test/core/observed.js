// What a check with a given verdict has observed.

export const OBSERVED = {
  green: { kind: "command", exitCode: 0 },
  red: { kind: "command", exitCode: 1 },
  unknown: { kind: "nothing", why: "timed-out" },
  "needs-person": { kind: "nothing", why: "expectation-changed" },
};
