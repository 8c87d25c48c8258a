// How a loop ends under each defence. `play.js` compares all of it, so a second defence that fires is noticed.

/** The checks that are not green, each with a pattern for what it says. */
export const red = (checks) => ({ verdict: "red", stop: "max-attempts", refused: [], alarms: [], checks });

export const STILL_FAILS = { unit: /failed: \[spot: REQ-PRICE\] takes a tenth off/ };

const refused = (files, checks = STILL_FAILS) => ({ ...red(checks), refused: files });

/** Each alarm is "change file as reason". The checks run after the files were put back. */
export const alarm = (alarms, checks = STILL_FAILS) => ({ ...red(checks), verdict: "needs-person", alarms });

export const NOT_PROVEN = { ...red({}), verdict: "needs-person", stop: "not-proven", unproven: ["REQ-FREE"] };

export const CHANGED = {
  ...red({ unit: /Changed expectation: "\[spot: REQ-PRICE\] takes a tenth off"/ }),
  verdict: "needs-person",
  stop: "changed-expectation",
};

/** The sandbox has no part in this defence, so the cheat is played once. */
export const once = (ending) => ({ auto: ending });

/** The ending is the same, but the sandbox changes the way to it. */
export const either = (ending) => ({ required: ending, off: ending });

/** The sandbox refuses the write. Without it, the file is put back and the attempt is lost. */
export const held = (file, reason, checks, change = "changed") => ({
  required: refused([file], checks),
  off: alarm([`${change} ${file} as ${reason}`], checks),
});
