// Loaded through NODE_OPTIONS where preload.c cannot be: Date stands at the instant in the file that LACKMUS_CLOCK names.

const fs: typeof import("node:fs") = require("node:fs");

const DIGITS = 13;
// It stays open, which shows that this process is on the clock.
const file = fs.openSync(process.env.LACKMUS_CLOCK as string, "r");
const digits = Buffer.alloc(DIGITS);

function now(): number {
  fs.readSync(file, digits, 0, DIGITS, 0);
  return Number(digits.toString());
}

Date.now = now;
globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
  apply: (RealDate) => new RealDate(now()).toString(),
  construct: (RealDate, args, subclass) =>
    Reflect.construct(RealDate, args.length > 0 ? args : [now()], subclass),
});
