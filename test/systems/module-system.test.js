// moduleSystem, with real processes. The child runs from the build.

import { describe, expect, test } from "vitest";
import { copy } from "../../src/core/values/copy.js";
import { fc, moduleSystem, partial, runTwin, throws, twin } from "../../src/index.js";
import { isRunning } from "../support/processes.js";
import { project } from "../support/project.js";
import { started } from "../support/systems.js";

const LIBRARY = `import { closeSync, writeSync } from "node:fs";
  export class Ledger {
    #limit;
    balance = 0;
    constructor(limit) { this.#limit = limit; }
    get room() { return this.#limit - this.balance; }
    add(amount) {
      if (amount > this.room) throw Object.assign(new RangeError("too much", { cause: 1 }), { code: "LIMIT" });
      return (this.balance += amount);
    }
  }
  class Point { x = 1; }
  class Secret { #value = 1; }
  let count = 0;
  export const next = () => ++count;
  export const clear = () => { count = 0; };
  export const echo = (value) => value;
  export const same = (a, b) => a === b;
  export const math = { deep: { factor: 2, scale(n) { return n * this.factor; } } };
  export const counter = (n) => ({ name: "c", up: () => ++n });
  export const adder = (a) => (b) => a + b;
  export const open = () => ({ id: 7, ledger: new Ledger(9), point: new Point(), done: Promise.resolve(3) });
  export const secret = () => new Secret();
  export const leaky = () => Object.assign(new Ledger(1), { password: "x" });
  export const circle = () => { const a = { n: 1 }; a.self = a; return a; };
  export const env = (name) => process.env[name];
  export const pid = () => process.pid;
  let release;
  export const wait = () => new Promise((resolve) => { release = resolve; });
  export const wake = (value) => release(value);
  export const fail = (fields) => { throw Object.assign(new Error("no"), fields); };
  export const exit = () => { console.log("leaving"); process.exit(0); };
  export const stray = () => new Promise(() => setTimeout(() => { throw new Error("stray"); }));
  export const spin = () => { for (;;); };
  export const hangUp = () => { closeSync(3); for (;;); };
  /** Writes to the channel in place of an answer. */
  export function forge(text, times = 1) {
    const bytes = Buffer.from(text.repeat(times));
    for (let at = 0; at < bytes.length; ) try { at += writeSync(3, bytes, at); } catch {}
    return new Promise(() => {});
  }
  export default (name) => "hello " + name;`;

const start = (options, files = { "lib.mjs": LIBRARY }) =>
  started(moduleSystem({ path: Object.keys(files)[0], ...options }), project(files).root);
const CRASH = { name: "SystemCrash" };

function judge(operation, options, stepTimeoutMs) {
  const system = moduleSystem({ path: "lib.mjs", reset() {}, ...options });
  const subject = twin("lib", { model: () => ({ n: 0 }), system, stepTimeoutMs }).operation(
    "call",
    operation,
  );
  return runTwin(subject, { seed: 1, runs: 3, shrinkTimeMs: 1, root: project({ "lib.mjs": LIBRARY }).root });
}

describe("calls", () => {
  test("reach classes, factories, closures, namespaces, properties and the default export", async () => {
    const { handle: lib } = await start({ env: { MODE: "x" } });
    const ledger = await new lib.Ledger(10);
    expect([await ledger.add(3), await ledger.balance, await ledger.room]).toEqual([3, 3, 7]);
    const counter = await lib.counter(5);
    expect([await counter.up(), await counter.up(), await (await lib.adder(1))(2)]).toEqual([6, 7, 3]);
    expect([await lib.math.deep.scale(4), await lib.default("a"), await lib.env("MODE")]).toEqual([
      8,
      "hello a",
      "x",
    ]);
    const opened = await lib.open();
    expect([opened.id, opened.point, await opened.ledger.room, await opened.done]).toEqual([
      7,
      { x: 1 },
      9,
      3,
    ]);
    expect([await lib.same(ledger, ledger), await lib.same(ledger, opened.ledger)]).toEqual([true, false]);
    expect([lib.then, ledger.then]).toEqual([undefined, undefined]);
    expect(await Promise.all([lib.wait(), lib.wake("woken")])).toEqual(["woken", undefined]);
    await expect(lib.missing()).rejects.toThrow("missing is not a function");
  });

  test("copy data and errors", async () => {
    const { handle: lib } = await start();
    const data = [
      [
        undefined,
        null,
        -0,
        Number.NaN,
        -Infinity,
        -(2n ** 70n),
        0n,
        "\ud800\n",
        Symbol.for("s"),
        { a: undefined },
      ],
      [new Map([[{ a: 1 }, new Set([new Date(5)])]]), /a/gi, new URL("http://localhost/a"), /a/.exec("a")],
      [Buffer.from("ab"), new Float64Array([1, 2]).subarray(1), new ArrayBuffer(2), new TypeError("t")],
    ];
    expect(await lib.echo(data)).toStrictEqual(data);
    await fc.assert(
      fc.asyncProperty(
        fc.anything({ withBigInt: true, withMap: true, withSet: true, withTypedArray: true }),
        async (value) => {
          expect(await lib.echo(value)).toEqual(value);
        },
      ),
    );
    expect(await lib.same(data, data)).toBe(true);
    const error = await (await new lib.Ledger(1)).add(2).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(RangeError);
    expect([error.message, error.cause, { ...error }]).toEqual(["too much", 1, { code: "LIMIT" }]);
    expect((await lib.circle()).self.constructor.name).toBe("circular");
  });

  test("refuse what would lose something without a word", async () => {
    const { handle: lib } = await start();
    const ledger = await new lib.Ledger(1);
    expect(copy([ledger])).toMatchObject([{ balance: 0, room: 1 }]);
    await ledger.add(1);
    expect(() => copy(ledger)).toThrow("was used or kept since");
    expect(() => copy({ balance: ledger.balance })).toThrow("Await it first");
    expect(() => ({ ...ledger })).toThrow("cannot be listed");
    expect(() => JSON.stringify(ledger)).toThrow("cannot be listed");
    expect(() => ledger.balance + 1).toThrow("Await it first");
    expect(() => Object.assign(ledger, { balance: 1 })).toThrow("cannot be changed");
    await expect(lib.echo(new AbortController())).rejects.toThrow("an object with methods");
    await expect(lib.echo("x".repeat(2 ** 24))).rejects.toThrow("Send less at once");
  });

  test.each([
    [
      "lib.ts",
      'import { two } from "./two.js"; enum A { B = 1 } export const add = (a: number) => a + two + A.B - 1; export default add;',
    ],
    ["lib.cjs", "const add = (a) => a + 2; module.exports = Object.assign(add, { add });"],
    ["lib.js", "const add = (a) => a + 2; module.exports = Object.assign(add, { add });"],
  ])("load %s", async (path, text) => {
    const { handle: lib } = await start(
      { reset() {} },
      { [path]: text, "two.ts": "export const two: number = 2;" },
    );
    expect([await lib.add(1), await lib.default(1)]).toEqual([3, 3]);
  });
});

describe("a twin", () => {
  test("gets one instance for each sequence, and matches its errors", async () => {
    const result = await judge(
      {
        args: fc.nat(6),
        model: (model, amount) => {
          if (model.n + amount > 10) return throws({ name: "RangeError", code: "LIMIT" });
          model.n += amount;
          return model.n;
        },
        real: (ledger, amount) => ledger.add(amount),
      },
      { create: (lib) => new lib.Ledger(10) },
    );
    expect(result.verdict, result.report).toBe("green");
  });

  test.each([
    ["an instance's fields", "green", partial({ balance: 0 }), (lib) => lib.leaky(), ""],
    ["an extra field", "red", { balance: 0 }, (lib) => lib.leaky(), "password"],
    ["private state", "unknown", {}, (lib) => lib.secret(), "[Secret]"],
    [
      "a callback, even if any throw is expected,",
      "unknown",
      throws(),
      (lib) => lib.echo({ on() {} }),
      "wraps the library",
    ],
    ["an exit, even if any throw is expected,", "red", throws(), (lib) => lib.exit(), "exited with code 0"],
    [
      "an error that poses as ours",
      "red",
      1,
      (lib) => lib.fail({ name: "LackmusError", problems: 1 }),
      "throws",
    ],
  ])("with %s is %s", async (_, verdict, expected, real, text) => {
    const result = await judge({ model: () => expected, real });
    expect([result.verdict, result.report]).toEqual([verdict, expect.stringContaining(text)]);
  });

  test("reports an endless loop as a hang", async () => {
    const result = await judge({ model: () => 1, real: (lib) => lib.spin() }, {}, 200);
    expect([result.verdict, result.report]).toEqual(["red", expect.stringContaining("no answer within")]);
  });
});

describe("processes", () => {
  test("a reset ends the old one before the module loads again, and nothing is left", async () => {
    const {
      handle: lib,
      reset,
      stop,
    } = await start(
      {},
      {
        "lib.cjs": `const fs = require("node:fs");
        const before = fs.existsSync("pid") && fs.existsSync("/proc/" + fs.readFileSync("pid"));
        fs.writeFileSync("pid", String(process.pid));
        let count = 0;
        module.exports = { before, pid: process.pid, next: () => ++count };`,
      },
    );
    const [next, first] = [await lib.next, await lib.pid];
    await next();
    await reset();
    expect([await lib.next(), await lib.before, isRunning(first)]).toEqual([1, false, false]);
    await expect(next()).rejects.toThrow("before the last reset");
    await stop();
    await expect.poll(() => process.getActiveResourcesInfo()).not.toContain("ProcessWrap");
  });

  test("the reset option keeps it, unless it hangs; a restart does not", async () => {
    const system = moduleSystem({
      path: "lib.mjs",
      reset: (lib) => lib.clear(),
      create: async (lib) => ({ lib, ledger: await new lib.Ledger(1) }),
    });
    const { handle, reset } = await started(system, project({ "lib.mjs": LIBRARY }).root);
    const pids = [await handle.lib.pid()];
    await Promise.all([handle.lib.next(), handle.ledger.add(1)]);
    await reset();
    expect(() => copy(handle.ledger)).toThrow("was used or kept since");
    expect([await handle.lib.pid(), await handle.lib.next(), await handle.ledger.room]).toEqual([
      pids[0],
      1,
      1,
    ]);
    const hung = handle.lib.spin().catch((error) => error);
    await reset();
    pids.push(await handle.lib.pid());
    await system.restart(handle);
    expect([await hung, await handle.ledger.room]).toMatchObject([CRASH, 1]);
    expect(pids.map(isRunning)).toEqual([false, false]);
  });

  test("a crash shows in check and output", async () => {
    const system = moduleSystem({ path: "lib.mjs" });
    const { handle: lib, reset } = await started(system, project({ "lib.mjs": LIBRARY }).root);
    for (const [call, printed] of [
      ["stray", "Error: stray"],
      ["exit", "leaving"],
      ["hangUp", ""],
    ]) {
      await system.check(lib);
      await expect(lib[call]()).rejects.toMatchObject(CRASH);
      await expect(system.check(lib)).rejects.toMatchObject(CRASH);
      await expect.poll(() => system.output(lib)).toContain(printed);
      await reset();
    }
  });

  test("the database is handed on, and restored before the module loads", async () => {
    const events = [];
    const database = {
      start: () => ({ env: { DATABASE_URL: "url" } }),
      reset: () => events.push("reset"),
      stop: () => events.push("stop"),
    };
    const { handle: lib, reset, stop } = await start({ database });
    await reset();
    expect(await lib.env("DATABASE_URL")).toBe("url");
    await stop();
    expect(events).toEqual(["reset", "stop"]);
  });

  test.each([
    [{ path: "other.mjs" }, "", /There is no file .*other\.mjs.*Correct "path"/s],
    [{}, 'import "no-such-package";', /"lib.mjs" does not load: .*no-such-package.*install the package/s],
    [{}, 'console.log("usage"); process.exit(0);', /does not load: .*exited with code 0.*usage/s],
    [{ startTimeoutMs: 300 }, "for (;;);", /not ready within 300 ms/],
    [{ create() {} }, "", /"create" .* returned no object/],
  ])("%j with %j does not start", async (options, text, message) => {
    await expect(start(options, { "lib.mjs": text })).rejects.toThrow(message);
    await expect.poll(() => process.getActiveResourcesInfo()).not.toContain("ProcessWrap");
  });
});

describe("the channel", () => {
  // The load is call 1.
  const reply = (wire, ending = "returned") => `[2,"${ending}",${wire}]\n`;

  test.each([
    ["text that is not JSON", "garbage\n"],
    ["a reply to no call", '[99,"returned",1]\n'],
    ["an unknown value", reply('{"$code":"1"}')],
    ["a thenable", reply('{"then":{"$handle":[1]}}')],
    ["an array that is thenable", reply('{"$fields":[[],[["then",{"$handle":[1]}]]]}')],
    ["a cycle", reply('[{"$same":0}]')],
    ["an array with a far index", reply('{"$fields":[[],[["4000000000",1]]]}')],
    ["a date with another method", reply('{"$fields":[{"$value":"Date(invalid)"},[["getTime",1]]]}')],
    ["an error that is renamed", reply('{"$fields":[{"$error":[null,[],[]]},[["name","LackmusError"]]]}')],
    ["deep nesting", reply(`${"[".repeat(300)}${"]".repeat(300)}`)],
    ["a message that is no text", reply('{"message":{"toString":1}}', "threw")],
    ["a line without end", "x".repeat(1024), 17 * 1024],
  ])("%s is a crash", async (_, text, times) => {
    const { handle: lib } = await start({ reset() {} });
    await expect(lib.forge(text, times)).rejects.toMatchObject(CRASH);
  });

  test("a forged reply is an answer, __proto__ is a field, and a second reply is a crash", async () => {
    const { handle: lib } = await start({ reset() {} });
    const answer = await lib.forge(reply('{"__proto__":{"polluted":1}}'), 2);
    expect([Object.keys(answer), answer.polluted, {}.polluted]).toEqual([
      ["__proto__"],
      undefined,
      undefined,
    ]);
    await expect(lib.next()).rejects.toMatchObject(CRASH);
  });
});

test("the command runs it where lackmus is not installed, and warns of a model that imports the module", async () => {
  const user = project({
    "src/my fee.mjs": "export const fee = (amount) => amount % 7;",
    "twin/fee.twin.ts": `import { fc, moduleSystem, twin } from "lackmus";
      import { fee } from "../src/my fee.mjs";
      export default twin("fee", { model: () => ({}), system: moduleSystem({ path: "src/my fee.mjs" }) })
        .operation("fee", { args: fc.nat(), model: (_, amount) => fee(amount), real: (lib, amount) => lib.fee(amount) });`,
  });
  expect(await user.lackmus("twin", "--runs", "2")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("code that it judges (src/my fee.mjs)"),
  });
});
