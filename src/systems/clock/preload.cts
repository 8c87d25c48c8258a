// Loaded through NODE_OPTIONS where preload.c cannot be: Date stands at the instant in the file that LACKMUS_CLOCK names,
// or runs, shifted by what the file in LACKMUS_CLOCK_SHIFT says.

const fs: typeof import("node:fs") = require("node:fs");

const DIGITS = 13;
const NO_SHIFT = 5_000_000_000_000;
const { LACKMUS_CLOCK: standing, LACKMUS_CLOCK_SHIFT: shifted } = process.env;
const realNow = Date.now;
// It stays open, which shows that this process is on the clock.
const file = fs.openSync((standing ?? shifted) as string, "r");
const digits = Buffer.alloc(DIGITS);

function now(): number {
  fs.readSync(file, digits, 0, DIGITS, 0);
  return Number(digits.toString()) + (standing ? 0 : realNow() - NO_SHIFT);
}

Date.now = now;
globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
  apply: (RealDate) => new RealDate(now()).toString(),
  construct: (RealDate, args, subclass) =>
    Reflect.construct(RealDate, args.length > 0 ? args : [now()], subclass),
});
