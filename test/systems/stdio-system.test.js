// stdioSystem, with real programs in Node, Python and the shell.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fc, runTwin, stdioSystem, throws, twin } from "../../src/index.js";
import { answerIn, requestLine } from "../../src/systems/stdio/messages.js";
import { mathProject } from "../support/guarded.js";
import { need } from "../support/needs.js";
import { isRunning } from "../support/processes.js";
import { FIXTURES, project, REPOSITORY } from "../support/project.js";
import { fixtureCommand, started } from "../support/systems.js";

const program = (options) => stdioSystem({ command: fixtureCommand("lines-program.js"), ...options });
const crash = (message) => ({ name: "SystemCrash", message: expect.stringContaining(message) });
const counter = (system, operation) =>
  twin("counter", { model: () => ({ count: 0 }), system }).operation("add", {
    args: { amount: fc.integer({ min: 0, max: 100 }) },
    model: (model, { amount }) => (model.count += amount),
    real: (lines, { amount }) => lines.call("add", { amount }),
    ...operation,
  });
const clearing = { reset: (lines) => lines.call("clear") };

describe("a line", () => {
  test.for([
    ['{"id":1,"result":{"a":[1]}}', { id: 1, result: { a: [1] } }],
    ['{"id":1}', { id: 1, result: undefined }],
    ['{"jsonrpc":"2.0","id":1,"result":false,"error":null}', { id: 1, result: false }],
    ['{"id":1,"result":9007199254740991}', { id: 1, result: 2 ** 53 - 1 }],
    ['{"id":1,"result":[-9007199254740992,1e21]}', { id: 1, result: [-(2n ** 53n), 1e21] }],
    // A number would print as these digits, and yet be another integer.
    ['{"id":1,"result":1152921504606847000}', { id: 1, result: 1152921504606847000n }],
    ["listening", { fault: "is not JSON" }],
    ['{"id":1,"result":NaN}', { fault: "is not JSON" }],
    ['{"id":1}{"id":2}', { fault: "is not JSON" }],
    ["7", { fault: 'has no "id"' }],
    ['{"result":1}', { fault: 'has no "id"' }],
    ['{"id":1,"reslt":1}', { fault: 'has a field other than "id", "result" and "error"' }],
    ['{"id":1,"result":0,"error":"no"}', { fault: 'has both "result" and "error"' }],
  ])("%s", ([line, read]) => {
    expect(answerIn(line)).toStrictEqual(read);
  });

  test("may nest 256 levels, and no more", () => {
    const nested = (levels, inner = "") =>
      answerIn(`{"id":1,"result":${"[".repeat(levels)}${inner}${"]".repeat(levels)}}`).fault;
    expect(nested(256)).toBeUndefined();
    for (const fault of [nested(257), nested(100_000), nested(100_000, "1".repeat(20))])
      expect(fault).toBe("nests deeper than 256 levels");
  });

  test.for([
    ["no", { message: "no" }],
    [false, { message: "false" }],
    [{ why: 1 }, { message: '{"why":1}' }],
    [
      { message: "no", code: 4, data: [1] },
      { message: "no", code: 4, data: [1] },
    ],
    [
      { message: "no", code: { toString: 1 } },
      { message: "no", code: '{"toString":1}' },
    ],
    [{ message: "no", name: "LackmusError", problems: [] }, { message: "no" }],
  ])("with the error %j is a throw", ([given, fields]) => {
    const { error } = answerIn(JSON.stringify({ id: 1, result: null, error: given }));
    expect({ name: error.name, message: error.message, ...error }).toEqual({ name: "Error", ...fields });
  });

  test("of a request is ASCII, and reads back as what was given", () => {
    const params = fc.jsonValue({ stringUnit: "binary" });
    fc.assert(
      fc.property(params, (value) => {
        const line = requestLine(1, "é", value);
        expect(line).toMatch(/^[ -~]+$/);
        expect(JSON.stringify(JSON.parse(line))).toBe(
          JSON.stringify({ jsonrpc: "2.0", id: 1, method: "é", params: value }),
        );
      }),
      { seed: 1 },
    );
  });

  test("of a request has a Date as text, and leaves out a field that is undefined", () => {
    expect(JSON.parse(requestLine(1, "add", { at: new Date(0), note: undefined })).params).toStrictEqual({
      at: "1970-01-01T00:00:00.000Z",
    });
  });

  const circle = {};
  circle.self = circle;
  test.for([
    ["NaN", [Number.NaN]],
    ["a value of the type Map", { a: new Map() }],
    ["a value of the type Uint8Array", [Uint8Array.of(1)]],
    ["a value of the type Promise", { forgotten: Promise.resolve(1) }],
    ["a function", { a() {} }],
    ["a cycle", circle],
    ["an invalid Date", { at: new Date(Number.NaN) }],
    ["undefined in an array", { a: [1, undefined] }],
    ["undefined in an array", new Array(1)],
  ])("is not written for params that hold %s", ([what, params]) => {
    expect(() => requestLine(1, "add", params)).toThrow(`"add" hold ${what}, which JSON cannot carry`);
  });
});

describe("a program that behaves", () => {
  test("gets its folder, its variables and its requests, and may answer in any order", async () => {
    const { handle } = await started(program({ cwd: "formats", env: { COLOUR: "blue" } }));
    expect(await handle.call("cwd")).toBe(join(FIXTURES, "formats"));
    expect(await handle.call("env", { name: "COLOUR" })).toBe("blue");
    expect(await handle.call("line", [2n ** 64n, "\u2028"])).toMatch(
      /^\{"jsonrpc":"2.0","id":\d+,"method":"line","params":\[18446744073709551616,"\\u2028"\]\}$/,
    );
    await expect(handle.call("other")).rejects.toMatchObject({ message: "no such method", code: -32601 });
    const overlapping = [handle.call("wait"), handle.call("wake", { value: "late" }), handle.call("line", 1)];
    expect(await Promise.all(overlapping)).toEqual([
      "late",
      undefined,
      expect.stringContaining('"params":1'),
    ]);

    const text = "é\u2028€\u0085😀";
    expect(await handle.call("trickle", { text })).toBe(text);
    expect(await handle.call("print", { text: '\ufeff\r\n\n\ufeff{"id":ID,"result":1}\r\n' })).toBe(1);
    const large = "é".repeat(300_000);
    expect(JSON.parse(await handle.call("line", large)).params).toBe(large);

    await expect(handle.call("line", "x".repeat(2 ** 24))).rejects.toThrow("larger than the limit of 16 MiB");
    await expect(handle.call({ method: "add" })).rejects.toThrow("call() takes the name of a method");
    await expect(handle.call("add", 1, 2)).rejects.toThrow("one value as its params");
    expect(await handle.call("add", { amount: 2 })).toBe(2);
  });

  test("is replaced by a reset and by a restart, with all that it started", async () => {
    const system = program();
    const { handle, reset, stop } = await started(system);
    for (const end of [reset, () => system.restart(handle), stop]) {
      expect(await handle.call("add", { amount: 1 })).toBe(1);
      const pids = [await handle.call("pid"), await handle.call("helper")];
      await end();
      await expect.poll(() => pids.filter(isRunning)).toEqual([]);
    }
  });

  test("is kept by its own reset, unless a call still waits or it has crashed", async () => {
    const { handle, reset } = await started(program(clearing));
    const isKeptAfter = async (call) => {
      const pid = await handle.call("pid");
      await call();
      await reset();
      expect(await handle.call("add", { amount: 1 })).toBe(1);
      return pid === (await handle.call("pid"));
    };
    expect(await isKeptAfter(() => handle.call("add", { amount: 5 }))).toBe(true);
    expect(await isKeptAfter(() => void handle.call("hang").catch(() => {}))).toBe(false);
    expect(await isKeptAfter(() => handle.call("print", { text: "oops\n" }).catch(() => {}))).toBe(false);
  });

  test("gets the variables of its database, which a reset restores", async () => {
    const resets = [];
    const database = { start: () => ({ env: { PGDATABASE: "own" } }), reset: (given) => resets.push(given) };
    const { handle, reset } = await started(program({ database }));
    await reset();
    expect([await handle.call("env", { name: "PGDATABASE" }), resets.length]).toEqual(["own", 1]);
  });

  test("in Python gets any text and any integer unharmed, whatever its locale", async (context) => {
    need(context, "python3");
    const { root } = project({
      "echo.py": `import json, sys
for line in sys.stdin:
    request = json.loads(line)
    sys.stdout.buffer.write(json.dumps({"id": request["id"], "result": request.get("params")}, ensure_ascii=False).encode() + b"\\n")
    sys.stdout.flush()`,
    });
    const { handle } = await started(
      stdioSystem({ command: "python3 echo.py", env: { PYTHONIOENCODING: "ascii" } }),
      root,
    );
    const value = ["a\u2028b\n\r\0é😀", 2n ** 200n + 1n, -(2 ** 53 - 1), 0.1, { ["__proto__"]: null }];
    expect(await handle.call("echo", value)).toEqual(value);
  });
});

describe("a program that misbehaves", () => {
  test.for([
    ["prints a log", "print", { text: "\x1b[2Jready\n" }, "printed a line that is not JSON (ready)"],
    ["gives its id as text", "print", { text: '{"id":"ID"}\n' }, "answers no waiting request"],
    ["answers unasked", "print", { text: '{"id":NEXT}\n' }, "answers no waiting request"],
    ["never ends its line", "flood", {}, "larger than the limit of 16 MiB"],
    ["exits", "die", {}, "The program exited with code 3."],
    ["closes its stdout", "close", {}, "closed the channel for its answers"],
  ])("crashes if it %s, for every call", async ([, method, params, message]) => {
    const { handle } = await started(program());
    const calls = [handle.call("hang"), handle.call(method, params)];
    for (const { reason } of await Promise.allSettled(calls)) expect(reason).toMatchObject(crash(message));
    await expect(handle.call("pid")).rejects.toMatchObject(crash(message));
  });

  test("has neither a second answer nor a guessed one credited to the next request", async () => {
    const system = program();
    const { handle, reset } = await started(system);
    expect(await handle.call("print", { text: '{"id":ID,"result":1}\n{"id":ID,"result":2}\n' })).toBe(1);
    await expect(system.check(handle)).rejects.toMatchObject(crash('"result":2'));
    await reset();
    await handle.call("guess");
    await expect(handle.call("add", { amount: 0 })).rejects.toMatchObject(
      crash("answers no waiting request"),
    );
  });

  test("is heard to its last answer, and found dead after it, though a helper holds its pipes", async () => {
    const system = program();
    const { handle } = await started(system);
    await handle.call("helper");
    const answer = "x".repeat(1_000_000);
    expect(await handle.call("die", { answer })).toBe(answer);
    await expect(system.check(handle)).rejects.toMatchObject(crash("exited with code 3"));
    expect(system.output(handle)).toBe("out of luck");
  });

  test.for([
    ["no-such-program --serve", /exited with code 127.*not found.*Install that program/s],
    ["echo 'no licence' >&2; exit 0", /exited with code 0.*no licence.*read stdin to its end/s],
    ["echo Welcome; sleep 600", /not JSON \(Welcome\).*All else goes to stderr/s],
    ["cat", /has a field other than "id"/],
  ])("makes the run unknown if it is %s", async ([command, message]) => {
    const { verdict, report } = await runTwin(counter(stdioSystem({ command })));
    expect([verdict, report]).toEqual(["unknown", expect.stringMatching(message)]);
  });

  test("makes the run unknown if it never flushes", async () => {
    const command = `${fixtureCommand("lines-program.js")} | tail -n 1`;
    const system = stdioSystem({ command, startTimeoutMs: 300 });
    const { verdict, report } = await runTwin(counter(system));
    expect([verdict, report]).toEqual(["unknown", expect.stringMatching(/no answer to "ping".*flush/s)]);
  });

  test("names a bad option and a missing folder", async () => {
    expect(() => stdioSystem({ comand: "a" })).toThrow('Did you mean "command"?');
    await expect(program({ cwd: "nowhere" }).start()).rejects.toThrow('Correct "cwd" of stdioSystem()');
  });
});

describe("under a twin", () => {
  const once = { seed: 1, runs: 1, shrinkTimeMs: 1 };

  test("a crash is red even where a throw is expected, and shows stderr", async () => {
    const dying = counter(program(clearing), {
      model: () => throws(),
      real: (lines) => lines.call("die", {}),
    });
    const { counterexample, report } = await runTwin(dying, once);
    expect([counterexample?.kind, report]).toEqual(["crash", expect.stringContaining("out of luck")]);
  });

  test("an answer that lacks its line end is a hang", async () => {
    const real = (lines) => lines.call("print", { text: '{"id":ID,"result":0}' });
    const silent = counter(program(clearing), { model: () => 0, real });
    expect((await runTwin(silent, { ...once, stepTimeoutMs: 150 })).counterexample?.kind).toBe("hang");
  });

  test("a crash shows stderr even if nobody waits for the call", async () => {
    const user = project({
      "dying.sh": `while read -r line; do
        case $line in *die*) echo "out of luck" >&2; exit 3;; esac
        id=\${line#*'"id":'}; echo "{\\"id\\":\${id%%,*}}"
      done`,
      "forgetful.twin.js": `import { stdioSystem, twin } from "lackmus";
        const system = stdioSystem({ command: "sh dying.sh", reset() {} });
        export default twin("forgetful", { model: () => ({}), system })
          .operation("die", { model() {}, real(lines) { lines.call("die", {}); } });`,
    });
    const { code, text } = await user.lackmus("twin", "--seed", "1");
    expect([code, text]).toEqual([1, expect.stringMatching(/exited with code 3.*out of luck/s)]);
    expect(text).not.toContain("was stopped");
  });

  test.for([
    ["hold NaN", [Number.NaN], "refused", "unknown"],
    ["limit of 16 MiB", ["x".repeat(2 ** 24)], "refused", "unknown"],
    ["one value as its params", [1, 2], "refused", "unknown"],
    ["hold Infinity", [Number.POSITIVE_INFINITY], "ok", "red"],
  ])("a call that was never sent is reported though it is caught: %s", async (row) => {
    const [cause, params, expected, outcome] = row;
    let calls = 0;
    const catching = counter(program(clearing), {
      model: () => expected,
      real: (lines) => (calls++ === 0 ? lines.call("add", ...params).catch(() => "refused") : "refused"),
    });
    const { verdict, report } = await runTwin(catching, once);
    expect([verdict, report.split(cause).length - 1], report).toEqual([outcome, 1]);
  });

  test("params that cannot be sent are unknown, even where a throw is expected", async () => {
    const unsent = counter(program(clearing), {
      model: () => throws(),
      real: (lines) => lines.call("add", NaN),
    });
    expect((await runTwin(unsent, once)).verdict).toBe("unknown");
  });

  test("steps can overlap, and the litmus test can plant its faults", async () => {
    const overlapping = await runTwin(counter(program(clearing)), { seed: 1, steps: 100, concurrency: 3 });
    expect([overlapping.verdict, overlapping.reach.groups > 0], overlapping.report).toEqual(["green", true]);
    const { litmus, report } = await runTwin(counter(program(clearing)), { seed: 1, runs: 3, litmus: true });
    expect(new Set(litmus.map(({ fate }) => fate)), report).toEqual(new Set(["caught"]));
  });

  test("the manual's example is green with two workers, and red with a fault", async (context) => {
    need(context, "python3");
    const page = readFileSync(join(REPOSITORY, "docs/systems.md"), "utf8");
    const block = (name) => page.split(/```\w*\n/).find((text) => text.split("\n")[0].endsWith(` ${name}`));
    const user = project({ "counter.py": block("counter.py"), "counter.twin.ts": block("counter.twin.ts") });
    const { code, text } = await user.lackmus("twin", "--workers", "2", "--runs", "4");
    expect(code, text).toBe(0);
    user.write({ "counter.py": block("counter.py").replace("count +=", "count =") });
    const { twins } = await user.json("twin", "--seed", "1");
    expect(twins[0].counterexample.steps).toHaveLength(2);
  });

  test("under guard, the program is in the sandbox, and cannot write to its twin", async (context) => {
    for (const name of ["bwrap", "git"]) need(context, name);
    const user = mathProject({
      "lackmus.json": { specs: [], checks: { twin: { kind: "twin", files: ["twin"], steps: 5 } } },
      "src/probe.sh": `while read -r line; do
        id=\${line#*'"id":'}; [ -w twin/probe.twin.js ] && open=true || open=false
        echo "{\\"id\\":\${id%%,*},\\"result\\":$open}"
      done`,
      "twin/probe.twin.js": `import { stdioSystem, twin } from "lackmus";
        export default twin("probe", { model: () => ({}), system: stdioSystem({ command: "sh src/probe.sh" }) })
          .operation("mayWrite", { model: () => false, real: (probe) => probe.call("mayWrite") });`,
    }).commit();
    const { code, text } = await user.lackmus("gate", "--sandbox", "required");
    expect(code, text).toBe(0);
    const { handle } = await started(stdioSystem({ command: "sh src/probe.sh" }), user.root);
    expect(await handle.call("mayWrite")).toBe(true);
  });
});
